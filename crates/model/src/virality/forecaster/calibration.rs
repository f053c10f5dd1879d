//! From a score to a probability and a number of posts. Both rise strictly with the score, so neither
//! changes the ranking or flattens it into ties.

use serde::{Deserialize, Serialize};

use super::series::{centred, standard_deviation};
use crate::statistics::logistic;
use crate::virality::QUANTILES;
use crate::{mean, quantiles};

/// The least that the log-odds rise over one standard deviation of the score.
const MIN_SLOPE: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calibration {
    intercept: f64,
    slope: f64,
    /// The [`QUANTILES`] of growth less score.
    errors: [f64; 3],
}

impl Calibration {
    /// Fits to scores that were made by a model that had not seen these outcomes.
    pub fn fit(scores: &[f64], growth: &[f64], took_off: &[bool]) -> Self {
        let errors = growth.iter().zip(scores).map(|(growth, score)| growth - score).collect();

        let spread = standard_deviation(scores).max(1e-6);
        let standardised: Vec<f64> = centred(scores).iter().map(|deviation| deviation / spread).collect();
        let (intercept, slope) = platt(&standardised, took_off);
        Self {
            intercept: intercept - slope / spread * mean(scores.iter().copied()),
            slope: slope / spread,
            errors: quantiles(errors, QUANTILES),
        }
    }

    pub fn probability(&self, score: f64) -> f64 {
        logistic(self.intercept + self.slope * score)
    }

    /// The [`QUANTILES`] of the number of posts after the nth.
    pub fn further_posts(&self, score: f64) -> [f64; 3] {
        self.errors.map(|error| (score + error).exp_m1().max(0.0))
    }
}

/// Platt's scaling: a logistic regression on labels moved slightly away from 0 and 1, so that it has a finite answer
/// even where the scores separate the labels perfectly.
fn platt(scores: &[f64], labels: &[bool]) -> (f64, f64) {
    let positives = labels.iter().filter(|&&label| label).count() as f64;
    let negatives = labels.len() as f64 - positives;
    let target =
        |label: bool| if label { (positives + 1.0) / (positives + 2.0) } else { 1.0 / (negatives + 2.0) };

    // The logistic curve is never steeper than 1/4, so on standardised scores these steps cannot overshoot.
    let step = 4.0 / scores.len() as f64;
    let (mut intercept, mut slope) = (0.0, MIN_SLOPE);
    for _ in 0..2000 {
        let (mut intercept_step, mut slope_step) = (0.0, 0.0);
        for (&score, &label) in scores.iter().zip(labels) {
            let error = step * (target(label) - logistic(intercept + slope * score));
            intercept_step += error;
            slope_step += error * score;
        }
        let next_slope = (slope + slope_step).max(MIN_SLOPE);
        let moved = intercept_step.abs() + (next_slope - slope).abs();
        (intercept, slope) = (intercept + intercept_step, next_slope);
        if moved < 1e-6 {
            break;
        }
    }
    (intercept, slope)
}

#[cfg(test)]
mod tests {
    use crate::seeded;
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_known_curve_is_recovered() {
        let mut random = seeded(1);
        let scores: Vec<f64> = (0..20_000).map(|_| random.random_range(5.0..15.0)).collect();
        let truth = |score: f64| logistic(0.8 * score - 10.0);
        let labels: Vec<bool> = scores.iter().map(|&score| random.random_bool(truth(score))).collect();
        let calibration = Calibration::fit(&scores, &scores, &labels);
        for score in [6.0, 10.0, 12.5, 14.0] {
            assert!((calibration.probability(score) - truth(score)).abs() < 0.02, "at {score}");
        }
    }

    #[test]
    fn labels_that_run_against_the_score_do_not_turn_the_ranking() {
        let scores: Vec<f64> = (0..40).map(f64::from).collect();
        let labels: Vec<bool> = scores.iter().map(|&score| score < 10.0).collect();
        let calibration = Calibration::fit(&scores, &scores, &labels);
        assert!(calibration.probability(21.0) > calibration.probability(20.0));
        assert!((calibration.probability(20.0) - 0.25).abs() < 0.03);
    }
}
