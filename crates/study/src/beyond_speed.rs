//! Whether conductance adds anything beyond speed.
//!
//! Its derivatives divide by the time that the last few posts took, so a forest can read recent speed off
//! them. Here both sides are given that speed outright, and only one is given conductance.

use groundswell_core::{Error, Progress, Result, Unit};
use groundswell_dataset::Dataset;
use groundswell_features::Group;
use serde::{Deserialize, Serialize};

use crate::columns::{features_of, matrix};
use crate::{Estimate, Validation};

/// Posts a second, over the windows of conductance's first derivatives.
const RATE_COLUMNS: [&str; 4] = ["rate_20", "rate_50", "rate_100", "rate_250"];

/// The AUC of two forests on the same folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeyondSpeed {
    /// With group E and recent posting rates.
    pub speed: Estimate,
    /// With group C as well.
    pub with_conductance: Estimate,
    /// The second less the first, with its paired interval.
    pub gain: Estimate,
    /// The trees in each forest.
    pub trees: u32,
}

pub(crate) fn run(dataset: &Dataset, validation: &Validation, progress: &Progress) -> Result<BeyondSpeed> {
    let rates: Option<Vec<usize>> = RATE_COLUMNS.iter().map(|name| dataset.column(name)).collect();
    let rates = rates.ok_or_else(|| {
        Error::BadInput(format!("it needs the columns {}, which `extract` writes", RATE_COLUMNS.join(", ")))
    })?;
    let validation = Validation { trees: validation.repeat_trees, ..*validation };
    let (labels, features) = (validation.labels(dataset)?, features_of(dataset));
    progress.begin("weighing conductance against speed", Unit::Items, Some(2 * validation.trees_in_a_run()));
    let resampled_auc = |columns: &[usize]| -> Result<_> {
        let repeats = validation.run(&matrix(&features, columns), &labels, progress)?;
        Ok(validation.resample(&repeats, &labels))
    };

    let mut columns: Vec<usize> = Group::Evolution.columns().chain(rates).collect();
    let speed = resampled_auc(&columns)?;
    columns.extend(Group::Conductance.columns());
    let with_conductance = resampled_auc(&columns)?;
    Ok(BeyondSpeed {
        speed: speed.estimate(),
        with_conductance: with_conductance.estimate(),
        gain: with_conductance.gain_over(&speed),
        trees: validation.trees,
    })
}
