//! The paper's main table: what each group of features adds to the forest.

use groundswell_core::{Progress, Result, Unit};
use groundswell_dataset::Dataset;
use groundswell_model::{
    Cut, Interval, RESAMPLES, average_precision, derive_seed, precision_recall_curve, seeded,
};
use indexmap::IndexMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sets::{self, EVOLUTION, Set};
use crate::validation::{Resampled, Stream, features_of, matrix};
use crate::{Estimate, Validation};

/// The name of the table's first row, a fair coin.
pub const RANDOM: &str = "Random";

const CURVE_POINTS: usize = 100;

/// One row of the table. Every figure is from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureSet {
    /// The average precision of the pooled out-of-fold scores.
    pub auc: f64,
    /// Precision at the cut-offs that the training folds chose.
    pub precision: f64,
    /// Recall at those cut-offs.
    pub recall: f64,
    /// Their harmonic mean.
    pub f_measure: f64,
    /// The F-measure of the best cut-off, chosen with hindsight.
    pub best_f_measure: f64,
    /// The bootstrap interval of the AUC. For Random, the range of 95% of random rankings.
    pub auc_interval: Interval,
    /// The AUC less that of E, with its paired interval, for the sets that add groups to E.
    pub gain_over_e: Option<Estimate>,
    /// For a set with group K or U: its gain over the paper's set that lacks that group, or has G in place of K.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared_with: Option<Comparison>,
    /// The precision at which recall first reaches 1%, 2% and so on to 100%.
    pub precision_by_recall: Vec<f64>,
}

/// A set's AUC beside another's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The other set.
    pub set: String,
    /// This one's AUC less the other's, with its paired interval.
    pub gain: Estimate,
}

pub(crate) fn run(
    dataset: &Dataset,
    validation: &Validation,
    progress: &Progress,
) -> Result<IndexMap<String, FeatureSet>> {
    let labels = validation.labels(dataset)?;
    let (sets, features) = (sets::all(dataset), features_of(dataset));
    progress.begin(
        "comparing feature sets",
        Unit::Items,
        Some(sets.len() as u64 * u64::from(validation.folds)),
    );

    let mut table = IndexMap::from([(RANDOM.to_owned(), fair_coin(&labels, validation.seed))]);
    let mut earlier: IndexMap<String, Resampled> = IndexMap::new();
    for Set { name, columns, baseline } in sets {
        let pooled = validation.run(&matrix(&features, &columns), &labels, progress)?;
        let resampled = validation.resample(&pooled.scores, &labels);
        let (auc, verdicts) = (resampled.estimate(), pooled.verdicts(&labels));
        let curve = precision_recall_curve(&pooled.scores, &labels);
        let row = FeatureSet {
            auc: auc.value,
            precision: verdicts.precision,
            recall: verdicts.recall,
            f_measure: verdicts.f_measure(),
            best_f_measure: curve.iter().map(Cut::f_measure).fold(0.0, f64::max),
            auc_interval: auc.interval,
            gain_over_e: earlier.get(EVOLUTION).map(|evolution| resampled.gain_over(evolution)),
            compared_with: baseline
                .map(|set| Comparison { set: set.into(), gain: resampled.gain_over(&earlier[set]) }),
            precision_by_recall: (1..=CURVE_POINTS).map(|point| precision_at(&curve, point)).collect(),
        };
        table.insert(name.clone(), row);
        earlier.insert(name, resampled);
    }
    Ok(table)
}

fn precision_at(curve: &[Cut], point: usize) -> f64 {
    curve[curve.partition_point(|cut| cut.recall < point as f64 / CURVE_POINTS as f64)].precision
}

/// What a coin scores in the long run, since one set of tosses would only add noise to the baseline.
fn fair_coin(labels: &[bool], seed: u64) -> FeatureSet {
    let share = labels.iter().filter(|&&viral| viral).count() as f64 / labels.len() as f64;
    let heads = Cut { score: 1.0, precision: share, recall: 0.5 };
    let scores: Vec<f64> = (0..labels.len()).map(|place| -(place as f64)).collect();
    let random_ranking = |draw: usize| {
        let mut labels = labels.to_vec();
        labels.shuffle(&mut seeded(derive_seed(Stream::Shuffles.under(seed), draw as u64)));
        average_precision(&scores, &labels)
    };
    FeatureSet {
        auc: share,
        precision: heads.precision,
        recall: heads.recall,
        f_measure: heads.f_measure(),
        best_f_measure: Cut { recall: 1.0, ..heads }.f_measure(),
        auc_interval: Interval::of(&(0..RESAMPLES).into_par_iter().map(random_ranking).collect::<Vec<_>>()),
        gain_over_e: None,
        compared_with: None,
        precision_by_recall: vec![share; CURVE_POINTS],
    }
}
