//! The kinds of model, and their names.

use std::fmt;
use std::str::FromStr;

use groundswell_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The kinds of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ModelKind {
    /// Pace and a learned correction, for the chance of reaching M within the horizon.
    Forecaster,
    /// The paper's random forest, for the chance of ever reaching M.
    Paper,
}

impl FromStr for ModelKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Forecaster, Self::Paper].into_iter().find(|kind| kind.to_string() == text).ok_or_else(|| {
            Error::BadInput(format!("there is no model called {text:?}; choose `forecaster` or `paper`"))
        })
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Forecaster => "forecaster",
            Self::Paper => "paper",
        })
    }
}
