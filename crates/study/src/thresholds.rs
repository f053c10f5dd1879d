//! AUC against the prediction threshold: what waiting for more posts buys.

use groundswell_core::{Progress, Result, Unit};
use groundswell_dataset::{Dataset, Row};
use groundswell_model::average_precision;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::axis::Axis;
use crate::validation::matrix;
use crate::{Validation, sets};

/// This part grows the whole table's forests at every threshold, so it grows smaller ones.
const MAX_TREES: u32 = 100;

/// Each feature set's AUC at each threshold, on the same hashtags and with the same M.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// The posts seen, rising.
    pub thresholds: Vec<u32>,
    /// The hashtags that reached the last threshold.
    pub rows: usize,
    /// Those that are viral.
    pub viral: usize,
    /// The trees in each forest.
    pub trees: u32,
    /// By feature set, the AUC at each threshold.
    pub auc: IndexMap<String, Vec<f64>>,
}

pub(crate) fn run(dataset: &Dataset, validation: &Validation, progress: &Progress) -> Result<Thresholds> {
    let viral = |rows: &[&Row]| rows.iter().filter(|row| row.viral).count();
    let needs = format!("{} viral hashtags and as many others", validation.folds);
    let axis = Axis::longest(dataset, |rows| validation.suits(viral(rows), rows.len()), &needs)?;
    let labels: Vec<bool> = axis.rows.iter().map(|row| row.viral).collect();
    let validation = Validation { trees: validation.trees.min(MAX_TREES), ..*validation };
    let sets = sets::of_the_paper(dataset);
    let forests = (sets.len() * axis.thresholds.len()) as u64 * u64::from(validation.folds);
    progress.begin("comparing thresholds", Unit::Items, Some(forests));

    let mut auc: IndexMap<String, Vec<f64>> = IndexMap::new();
    for &threshold in &axis.thresholds {
        let features = axis.features_at(threshold);
        for sets::Set { name, columns, .. } in &sets {
            let pooled = validation.run(&matrix(&features, columns), &labels, progress)?;
            auc.entry(name.to_string()).or_default().push(average_precision(&pooled.scores, &labels));
        }
    }
    let (rows, viral) = (axis.rows.len(), viral(&axis.rows));
    Ok(Thresholds { thresholds: axis.thresholds, rows, viral, trees: validation.trees, auc })
}
