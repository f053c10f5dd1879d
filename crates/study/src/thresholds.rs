//! AUC against the prediction threshold: how much a forecast gains by waiting for more posts.

use groundswell_core::{Progress, Result, Unit};
use groundswell_dataset::{Dataset, Row};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::columns::matrix;
use crate::sweep::Sweep;
use crate::validation::mean_auc;
use crate::{Options, Validation, sets};

/// This part grows the whole table's forests at every threshold, so by default it grows fewer and smaller ones.
const MAX_TREES: u32 = 50;
const MAX_FOLDS: u32 = 5;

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
    /// The folds of cross-validation.
    pub folds: u32,
    /// By feature set, the AUC at each threshold.
    pub auc: IndexMap<String, Vec<f64>>,
}

pub(crate) fn run(
    dataset: &Dataset,
    validation: &Validation,
    options: &Options,
    progress: &Progress,
) -> Result<Thresholds> {
    let (trees, folds) = (validation.trees.min(MAX_TREES), validation.folds.min(MAX_FOLDS));
    let reduced = Validation { trees, folds, repeats: 1, ..*validation };
    let viral = |rows: &[&Row]| rows.iter().filter(|row| row.viral).count();
    let needs = format!("{} viral hashtags and as many others", validation.folds);
    let sweep = Sweep::longest(dataset, |rows| validation.suits(viral(rows), rows.len()), &needs)?;
    let labels: Vec<bool> = sweep.rows.iter().map(|row| row.viral).collect();
    let validation = if options.repeats.is_some() { *validation } else { reduced };
    let sets = sets::paper_sets(dataset);
    let trees = (sets.len() * sweep.thresholds.len()) as u64 * validation.trees_in_a_run();
    progress.begin("comparing thresholds", Unit::Items, Some(trees));

    let mut auc: IndexMap<String, Vec<f64>> = IndexMap::new();
    for &threshold in &sweep.thresholds {
        let features = sweep.features_at(threshold);
        for sets::Set { name, columns, .. } in &sets {
            let repeats = validation.run(&matrix(&features, columns), &labels, progress)?;
            auc.entry(name.to_string()).or_default().push(mean_auc(&repeats, &labels));
        }
    }
    let (rows, viral) = (sweep.rows.len(), viral(&sweep.rows));
    Ok(Thresholds {
        thresholds: sweep.thresholds,
        rows,
        viral,
        trees: validation.trees,
        folds: validation.folds,
        auc,
    })
}
