//! What a user may ask of the study.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use groundswell_core::{Error, Result};
use groundswell_model::Undersample;
use serde::{Deserialize, Serialize};

/// The options of `evaluate`. The default is the paper's protocol.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The parts to run; all of them if empty.
    pub only: Vec<Part>,
    /// By default 4.5, or none for a dataset extracted under Weng et al.'s protocol.
    pub undersample: Option<Undersample>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The folds of cross-validation; 10 by default.
    pub folds: Option<u32>,
    /// How often cross-validation is repeated on new folds. Given this, every part uses the whole protocol.
    pub repeats: Option<u32>,
    /// The trees in a forest; 500 by default.
    pub trees: Option<u32>,
}

impl Options {
    /// Refuses numbers outside their limits.
    pub fn check(&self) -> Result<()> {
        check_range("--folds", self.folds, 2..=100)?;
        check_range("--repeats", self.repeats, 1..=100)?;
        check_range("--trees", self.trees, 1..=10_000)?;
        // A ratio is checked when it is parsed, but a caller may have built one directly.
        self.undersample
            .map_or(Ok(()), |undersample| undersample.to_string().parse::<Undersample>().map(drop))
    }

    pub(crate) fn wants(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }
}

fn check_range(option: &str, value: Option<u32>, limits: RangeInclusive<u32>) -> Result<()> {
    match value {
        Some(value) if !limits.contains(&value) => Err(Error::BadInput(format!(
            "{option} is {value}; give a number from {} to {}",
            limits.start(),
            limits.end()
        ))),
        _ => Ok(()),
    }
}

/// One experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// Forecasting forward in time.
    Backtest,
    /// Counts and distributions.
    Data,
    /// The paper's forest on each set of feature groups.
    FeatureSets,
    /// What each feature tells about the label.
    InformationGain,
    /// How each feature tracks final size as more posts are seen.
    Correlation,
    /// AUC as more posts are seen.
    Thresholds,
    /// Conductance against post number.
    Conductance,
    /// Whether conductance adds anything to recent posting rates.
    BeyondSpeed,
}

impl Part {
    /// Every part, in the order of the report.
    pub const ALL: [Self; 8] = [
        Self::Backtest,
        Self::Data,
        Self::FeatureSets,
        Self::InformationGain,
        Self::Correlation,
        Self::Thresholds,
        Self::Conductance,
        Self::BeyondSpeed,
    ];

    /// The name of each of [`Self::ALL`], as `--only` takes it.
    pub const NAMES: [&str; 8] = [
        "backtest",
        "data",
        "feature-sets",
        "information-gain",
        "correlation",
        "thresholds",
        "conductance",
        "beyond-speed",
    ];
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|&part| Self::NAMES[part as usize] == name).ok_or_else(|| {
            Error::BadInput(format!(
                "the study has no part {name:?}; choose among {}",
                Self::NAMES.join(", ")
            ))
        })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(Self::NAMES[*self as usize])
    }
}
