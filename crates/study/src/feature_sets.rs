//! The paper's main table: what each group of features adds to the forest.

use groundswell_core::{Progress, Result, Unit};
use groundswell_dataset::Dataset;
use groundswell_model::{Cut, Interval, mean, precision_recall_curve, shuffled_average_precision};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::columns::{features_of, matrix};
use crate::sets::{self, EVOLUTION, Set};
use crate::validation::{OutOfFold, Resampled, Stream};
use crate::{Estimate, Validation};

/// The name of the table's first row, a fair coin.
pub const RANDOM: &str = "Random";

const CURVE_POINTS: usize = 100;

/// One row of the table. Every figure is from 0 to 1, and a mean over the repeats.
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
    /// The AUC of each repeat, the first of which is the paper's protocol exactly. Random has none.
    pub auc_by_repeat: Vec<f64>,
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

/// The score that each hashtag got from the forests that had not seen it.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFoldScores {
    /// The hashtags.
    pub hashtags: Vec<String>,
    /// Their labels.
    pub viral: Vec<bool>,
    /// In each repeat, their folds, from 0.
    pub folds: Vec<Vec<u32>>,
    /// By feature set, in each repeat, their scores.
    pub by_set: IndexMap<String, Vec<Vec<f64>>>,
}

pub(crate) fn run(
    dataset: &Dataset,
    validation: &Validation,
    progress: &Progress,
) -> Result<(IndexMap<String, FeatureSet>, OutOfFoldScores)> {
    let labels = validation.labels(dataset)?;
    let (sets, features) = (sets::all(dataset), features_of(dataset));
    progress.begin(
        "comparing feature sets",
        Unit::Items,
        Some(sets.len() as u64 * validation.trees_in_a_run()),
    );

    let mut table = IndexMap::from([(RANDOM.to_owned(), fair_coin(&labels, validation.seed))]);
    let mut earlier: IndexMap<String, Resampled> = IndexMap::new();
    let mut by_set = IndexMap::new();
    for Set { name, columns, baseline } in sets {
        let repeats = validation.run(&matrix(&features, &columns), &labels, progress)?;
        let resampled = validation.resample(&repeats, &labels);
        let compare = |set: &str| Comparison { set: set.into(), gain: resampled.gain_over(&earlier[set]) };
        let row = FeatureSet {
            gain_over_e: earlier.get(EVOLUTION).map(|evolution| resampled.gain_over(evolution)),
            compared_with: baseline.map(compare),
            ..measure(&repeats, &labels, resampled.estimate())
        };
        table.insert(name.clone(), row);
        by_set.insert(name.clone(), repeats.into_iter().map(|repeat| repeat.scores).collect());
        earlier.insert(name, resampled);
    }
    let hashtags = dataset.rows.iter().map(|row| row.hashtag.clone()).collect();
    let folds = (0..validation.repeats).map(|repeat| validation.folds_of(&labels, repeat)).collect();
    Ok((table, OutOfFoldScores { hashtags, viral: labels, folds, by_set }))
}

/// The figures that need no other set.
fn measure(repeats: &[OutOfFold], labels: &[bool], auc: Estimate) -> FeatureSet {
    let curves = Vec::from_iter(repeats.iter().map(|repeat| precision_recall_curve(&repeat.scores, labels)));
    let (precision, recall): (Vec<f64>, Vec<f64>) =
        repeats.iter().map(|repeat| repeat.precision_and_recall(labels)).unzip();
    let (precision, recall) = (mean(precision), mean(recall));
    FeatureSet {
        auc: auc.value,
        precision,
        recall,
        f_measure: Cut { score: 1.0, precision, recall }.f_measure(),
        best_f_measure: mean(curves.iter().map(|curve| curve.iter().map(Cut::f_measure).fold(0.0, f64::max))),
        auc_interval: auc.interval,
        auc_by_repeat: repeats.iter().map(|repeat| repeat.auc(labels)).collect(),
        gain_over_e: None,
        compared_with: None,
        precision_by_recall: (1..=CURVE_POINTS)
            .map(|point| mean(curves.iter().map(|curve| precision_at(curve, point))))
            .collect(),
    }
}

fn precision_at(curve: &[Cut], point: usize) -> f64 {
    curve[curve.partition_point(|cut| cut.recall < point as f64 / CURVE_POINTS as f64)].precision
}

/// What a coin scores in the long run, since one set of tosses would only add noise to the baseline.
fn fair_coin(labels: &[bool], seed: u64) -> FeatureSet {
    let share = labels.iter().filter(|&&viral| viral).count() as f64 / labels.len() as f64;
    let heads = Cut { score: 1.0, precision: share, recall: 0.5 };
    FeatureSet {
        auc: share,
        precision: heads.precision,
        recall: heads.recall,
        f_measure: heads.f_measure(),
        best_f_measure: Cut { recall: 1.0, ..heads }.f_measure(),
        auc_interval: Interval::of(&shuffled_average_precision(labels, Stream::Shuffles.under(seed))),
        auc_by_repeat: Vec::new(),
        gain_over_e: None,
        compared_with: None,
        precision_by_recall: vec![share; CURVE_POINTS],
    }
}
