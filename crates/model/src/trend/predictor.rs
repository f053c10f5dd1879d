//! From a snapshot's inputs to a probability and an expected number of posts.
//!
//! Both start from pace, and trees learn what it leaves out. Three sets of trees each learn from two thirds of the
//! hashtags and are tried on the rest, which calibrates their mean.

use groundswell_core::{Progress, Result};
use groundswell_features::trend_column;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::boosting::{Binned, Boosting, Ensemble};
use super::calibration::{Intervals, Probabilities};
use super::drivers::{Typical, drivers};
use super::sample::Weighted;
use super::snapshot::Snapshot;
use crate::statistics::{derive_seed, logistic, seeded};

const FOLDS: u64 = 3;
const TAKE_OFF: Boosting = Boosting { trees: 80, learning_rate: 0.12, penalty: 5.0, candidates: 4 };
const SIZE: Boosting = Boosting { trees: 70, learning_rate: 0.25, penalty: 10.0, candidates: 4 };
/// Take-offs are rare, so a near miss counts as part of one: outcome / target to this power is its odds.
const LABEL_SHARPNESS: i32 = 6;
/// The score is that of the trees for taking off, plus these shares of two logarithms: pace against the target, so
/// that it cannot fall far below pace, and how far the expected posts exceed the target, which carries over to surges
/// unlike any in the past.
const PACE_SHARE: f32 = 0.5;
const SIZE_SHARE: f32 = 1.5;
/// The loss on ln(1 + posts) is absolute, which gives the median, but for errors below about this.
const SMALL_ERROR: f32 = 0.2;

/// Its serialised form is part of the format of a trend model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Predictor {
    take_off: Ensemble,
    probabilities: Probabilities,
    size: Ensemble,
    intervals: Intervals,
    typical: Typical,
}

impl Predictor {
    /// Learns from the first `inputs` of each moment's inputs.
    pub fn fit(rows: &[Weighted], inputs: usize, seed: u64, progress: &Progress) -> Result<Self> {
        let fold_of =
            Vec::from_iter(rows.iter().map(|row| derive_seed(seed, row.moment.hashtag_hash()) % FOLDS));
        let fit_fold = |fold: u64| {
            progress.check()?;
            let rows =
                Vec::from_iter(rows.iter().zip(&fold_of).filter(|(_, of)| **of != fold).map(|(row, _)| *row));
            Ok(fit_trees(&rows, inputs, derive_seed(seed, fold)))
        };
        let (take_off, size): (Vec<_>, Vec<_>) =
            (0..FOLDS).into_par_iter().map(fit_fold).collect::<Result<_>>()?;
        let held_out = rows
            .par_iter()
            .zip(&fold_of)
            .map(|(row, &fold)| scores(&take_off[fold as usize], &size[fold as usize], row.moment));
        let (held_out_scores, sizes): (Vec<_>, Vec<_>) = held_out.unzip();
        let (probabilities, intervals) =
            rayon::join(|| Probabilities::fit(rows, &held_out_scores), || Intervals::fit(rows, &sizes));
        let [take_off, size] = [take_off, size].map(Ensemble::mean_of);
        Ok(Self { take_off, probabilities, size, intervals, typical: Typical::of(rows, inputs) })
    }

    /// The probability of taking off, and the low end, the median and the high end of the outcome. Each of those lies
    /// on the side of the target that the probability puts it.
    pub fn forecast(&self, snapshot: &Snapshot) -> (f64, [u64; 3]) {
        let (score, size) = scores(&self.take_off, &self.size, snapshot);
        let (probability, [low, median, high]) =
            (self.probabilities.of(score, snapshot.is_early()), self.intervals.of(size));
        let sizes = [(low, 0.9), (median, 0.5), (high, 0.1)].map(|(size, exceeded)| {
            if probability > exceeded { size.max(snapshot.target) } else { size.min(snapshot.target - 1) }
        });
        (probability, sizes)
    }

    pub fn drivers(&self, snapshot: &Snapshot) -> String {
        let mut effects = vec![0.0; self.typical.inputs()];
        self.take_off.add_effects(&snapshot.inputs, &mut effects);
        drivers(snapshot, &effects, Some(&self.typical))
    }

    /// Whether a predictor from a file can read this many inputs.
    pub fn takes(&self, inputs: usize) -> bool {
        self.take_off.takes(inputs) && self.size.takes(inputs) && self.typical.inputs() == inputs
    }
}

/// The score for taking off, and the prediction of ln(1 + outcome).
fn scores(take_off: &Ensemble, size: &Ensemble, snapshot: &Snapshot) -> (f32, f32) {
    let size = size_by_pace(snapshot) + size.score(&snapshot.inputs);
    let margin = (size - (1.0 + snapshot.target as f32).ln()).max(0.0);
    ((1.0 + PACE_SHARE) * snapshot.pace() + take_off.score(&snapshot.inputs) + SIZE_SHARE * margin, size)
}

/// ln(1 + the pace at H/4).
fn size_by_pace(snapshot: &Snapshot) -> f32 {
    (snapshot.inputs[const { trend_column("pace_4") }] * (1.0 + snapshot.recent as f32)).ln()
}

/// The trees for taking off, and those for size.
fn fit_trees(rows: &[Weighted], inputs: usize, seed: u64) -> (Ensemble, Ensemble) {
    let binned = Binned::new(&Vec::from_iter(rows.iter().map(|row| &row.moment.inputs[..])), inputs);
    let take_off = || {
        let examples = Vec::from_iter(rows.iter().map(|&Weighted { moment, weight }| {
            let odds = ((moment.outcome as f32 + 0.5) / moment.target as f32).min(1e3).powi(LABEL_SHARPNESS);
            [weight, moment.pace(), odds / (1.0 + odds)]
        }));
        let sum = |of: fn(&[f32; 3]) -> f32| examples.iter().map(of).sum::<f32>() + 1.0;
        let base = (sum(|[weight, _, label]| weight * label)
            / sum(|[weight, _, label]| weight * (1.0 - label)))
        .ln();
        let log_loss = |row: usize, score: f32| {
            let [weight, pace, label] = examples[row];
            let probability = logistic((pace + score).into()) as f32;
            [weight * (probability - label), weight * probability * (1.0 - probability)]
        };
        TAKE_OFF.fit(&binned, base, log_loss, &mut seeded(derive_seed(seed, 0)))
    };
    let size = || {
        let unexplained =
            |row: &Weighted| [row.weight, (row.moment.outcome as f32).ln_1p() - size_by_pace(row.moment)];
        let examples = Vec::from_iter(rows.iter().map(unexplained));
        // Iteratively reweighted least squares.
        let absolute_loss = |row: usize, score: f32| {
            let [weight, wanted] = examples[row];
            let weight = weight / ((score - wanted).abs() + SMALL_ERROR);
            [weight * (score - wanted), weight]
        };
        SIZE.fit(&binned, 0.0, absolute_loss, &mut seeded(derive_seed(seed, 1)))
    };
    rayon::join(take_off, size)
}
