//! From scores to probabilities and intervals, by what came of moments that the scores' trees had not seen.

use serde::{Deserialize, Serialize};

use super::sample::Weighted;
use crate::statistics::logistic;

/// The share of outcomes that an interval should hold.
const COVERAGE: f32 = 0.8;
/// The share of early take-offs that are taken to come without any sign.
const UNPREDICTABLE_SHARE: f64 = 0.17;
/// Errors differ with size, so they are kept for up to this many groups, each of at least so many moments.
const MOST_GROUPS: usize = 12;
const SMALLEST_GROUP: usize = 200;

/// Platt's scaling, apart for early moments and the others. Part of the format of a trend model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Probabilities {
    curves: [[f64; 2]; 2],
    /// The chance of a take-off that came without any sign. A logistic curve would put it too near 0.
    floor: f64,
}

/// For rising predictions of ln(1 + posts): where each group begins, and the errors at the interval's ends.
/// Part of the format of a trend model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Intervals(Vec<(f32, [f32; 2])>);

impl Probabilities {
    pub fn fit(rows: &[Weighted], scores: &[f32]) -> Self {
        let scored = || rows.iter().zip(scores);
        let overall = platt(&Vec::from_iter(scored()), [0.0, 0.75]);
        let curve =
            |early| platt(&Vec::from_iter(scored().filter(|it| it.0.moment.is_early() == early)), overall);
        let early_take_offs = rows.iter().filter(|row| row.moment.is_early() && row.moment.took_off());
        let rate = early_take_offs.map(|row| f64::from(row.weight)).sum::<f64>() / rows.len() as f64;
        Self { curves: [false, true].map(curve), floor: UNPREDICTABLE_SHARE * rate }
    }

    pub fn of(&self, score: f32, is_early: bool) -> f64 {
        let [intercept, slope] = self.curves[usize::from(is_early)];
        self.floor + (1.0 - self.floor) * logistic(intercept + slope * f64::from(score))
    }
}

/// The intercept and slope of a logistic regression that is drawn towards `prior`, by Newton's method.
fn platt(rows: &[(&Weighted, &f32)], prior: [f64; 2]) -> [f64; 2] {
    /// Moments of one surge are far from independent, so the prior is strong.
    const PRIOR_PRECISION: [f64; 2] = [2.0, 20.0];
    const LEAST_SLOPE: f64 = 0.3;
    let [mut intercept, mut slope] = prior;
    for _ in 0..30 {
        let mut gradient =
            [PRIOR_PRECISION[0] * (intercept - prior[0]), PRIOR_PRECISION[1] * (slope - prior[1])];
        let mut hessian = [PRIOR_PRECISION[0], 0.0, PRIOR_PRECISION[1]];
        for &(row, &score) in rows {
            let (weight, score) = (f64::from(row.weight), f64::from(score));
            let probability = logistic(intercept + slope * score);
            let miss = weight * (probability - f64::from(row.moment.took_off()));
            let variance = weight * probability * (1.0 - probability);
            gradient = [gradient[0] + miss, gradient[1] + miss * score];
            hessian =
                [hessian[0] + variance, hessian[1] + variance * score, hessian[2] + variance * score * score];
        }
        let determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
        let step = [
            hessian[2] * gradient[0] - hessian[1] * gradient[1],
            hessian[0] * gradient[1] - hessian[1] * gradient[0],
        ];
        let length = (step[0].abs() + 4.0 * step[1].abs()) / determinant;
        // A full step from far away would overshoot.
        let scale = determinant * length.max(1.0);
        (intercept, slope) = (intercept - step[0] / scale, (slope - step[1] / scale).max(LEAST_SLOPE));
        if length < 1e-3 {
            break;
        }
    }
    [intercept, slope]
}

impl Intervals {
    /// Outcomes are whole numbers and often 0, so the 10th and 90th percentile hold more than 80% of them. This
    /// takes the narrowest pair of percentiles that still holds that.
    pub fn fit(rows: &[Weighted], predictions: &[f32]) -> Self {
        let mut by_size = Vec::from_iter(rows.iter().zip(predictions.iter().copied()));
        by_size.sort_by(|a, b| a.1.total_cmp(&b.1));
        let group_size = by_size.len().div_ceil((by_size.len() / SMALLEST_GROUP).clamp(1, MOST_GROUPS));
        let groups = Vec::from_iter(by_size.chunks(group_size).map(|group| {
            let error = |&(row, predicted): &(&Weighted, f32)| {
                ((row.moment.outcome as f32).ln_1p() - predicted, row.weight)
            };
            let mut errors = Vec::from_iter(group.iter().map(error));
            errors.sort_by(|a, b| a.0.total_cmp(&b.0));
            (group[0].1, errors)
        }));
        let with_tails = |tail: f32| {
            let ends = |errors: &[(f32, f32)]| {
                [quantile(errors, tail).min(0.0), quantile(errors, 1.0 - tail).max(0.0)]
            };
            Self(groups.iter().map(|(from, errors)| (*from, ends(errors))).collect())
        };
        let covers = |intervals: &Self| {
            let is_held = |&&(row, predicted): &&(&Weighted, f32)| {
                let [low, _, high] = intervals.of(predicted);
                (low..=high).contains(&row.moment.outcome.into())
            };
            by_size.iter().filter(is_held).map(|(row, _)| row.weight).sum::<f32>()
                >= COVERAGE * rows.len() as f32
        };
        [0.19, 0.16, 0.14, 0.12]
            .map(with_tails)
            .into_iter()
            .find(covers)
            .unwrap_or_else(|| with_tails((1.0 - COVERAGE) / 2.0))
    }

    /// The low end, the median and the high end of the posts, for a prediction of ln(1 + posts).
    pub fn of(&self, predicted: f32) -> [u64; 3] {
        let group = self.0.partition_point(|(from, _)| *from <= predicted).saturating_sub(1);
        let [low, high] = self.0.get(group).map_or([0.0; 2], |(_, errors)| *errors);
        [low, 0.0, high].map(|error| (predicted + error).exp_m1().round() as u64)
    }
}

/// A quantile of sorted values, each with a weight.
fn quantile(sorted: &[(f32, f32)], share: f32) -> f32 {
    let mut left = share * sorted.iter().map(|(_, weight)| weight).sum::<f32>();
    let reaches = |(_, weight): &&(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    sorted.iter().find(reaches).or(sorted.last()).map_or(0.0, |(value, _)| *value)
}
