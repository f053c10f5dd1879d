//! The forecaster: pace, and as much of a learned correction as held-out data supports.
//!
//! ```text
//! growth = ln(1 + posts after the nth, within the horizon)
//! score  = slope × pace + weight × correction
//! ```
//!
//! Ranking by pace is hard to beat forward in time, and an unconstrained learner does worse. So the correction
//! is validated on later parts of the training data that it has not seen. Its weight is a lower confidence bound of
//! the weight that fits best there. Where nothing can be learned the weight is 0, and the ranking is that of pace.

mod calibration;
mod correction;
mod series;

use std::ops::Range;

use groundswell_core::{Progress, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::virality::history::Case;

use crate::{Matrix, derive_seed, mean};
use calibration::Calibration;
use correction::Correction;

use series::{centred, dot, residuals, slope, without_drift};

/// The shares of the training rows, in percent, that bound the holdout sets.
const HOLDOUT_BOUNDS: [usize; 4] = [40, 60, 80, 100];

/// With fewer rows than this before the first holdout set, there is no correction.
const MIN_ROWS_BEFORE_HOLDOUT: usize = 15;

const HOLDOUT_TREES: u32 = 50;
const FINAL_TREES: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Forecaster {
    slope: f64,
    mean_pace: f64,
    /// From 0 to 1.
    pub weight: f64,
    correction: Option<Correction>,
    calibration: Calibration,
}

/// A correction's predictions for rows that came after its training rows.
struct Holdout {
    rows: Range<usize>,
    corrections: Vec<f64>,
}

impl Forecaster {
    /// Fits to cases in time order. The first column of `inputs` is pace.
    pub fn fit(
        inputs: &Matrix,
        cases: &[Case],
        predict_at: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let pace = inputs.column(0);
        let growth_of =
            |case: &Case| (case.posts_at_horizon.saturating_sub(predict_at.into()) as f64).ln_1p();
        let growth: Vec<f64> = cases.iter().map(growth_of).collect();
        let fit_correction = |rows: usize, trees: u32| {
            let (_, unexplained) = fit_pace(&pace[..rows], &growth[..rows]);
            let earlier = inputs.select_rows(&(0..rows).collect::<Vec<_>>());
            Correction::fit(&earlier, &unexplained, trees, derive_seed(seed, rows as u64), progress)
        };

        let bounds = HOLDOUT_BOUNDS.map(|percent| cases.len() * percent / 100);
        let bounds = if bounds[0] < MIN_ROWS_BEFORE_HOLDOUT { &[] } else { &bounds[..] };
        let validate = |bounds: &[usize]| {
            let (correction, rows) = (fit_correction(bounds[0], HOLDOUT_TREES)?, bounds[0]..bounds[1]);
            Ok(Holdout {
                corrections: rows.clone().map(|row| correction.predict(inputs.row(row))).collect(),
                rows,
            })
        };
        let holdouts: Vec<Holdout> = bounds.par_windows(2).map(validate).collect::<Result<_>>()?;
        let weight = validated_weight(&holdouts, &pace, &growth);

        let (slope, _) = fit_pace(&pace, &growth);
        let mut scores: Vec<f64> = pace.iter().map(|pace| slope * pace).collect();
        for holdout in &holdouts {
            let scores = scores[holdout.rows.clone()].iter_mut();
            scores.zip(&holdout.corrections).for_each(|(score, correction)| *score += weight * correction);
        }
        let first_held_out = holdouts.first().map_or(0, |holdout| holdout.rows.start);
        let took_off: Vec<bool> = cases[first_held_out..].iter().map(|case| case.took_off).collect();
        Ok(Self {
            slope,
            mean_pace: mean(pace.iter().copied()),
            weight,
            correction: (weight > 0.0).then(|| fit_correction(cases.len(), FINAL_TREES)).transpose()?,
            calibration: Calibration::fit(&scores[first_held_out..], &growth[first_held_out..], &took_off),
        })
    }

    /// The probability of reaching M within the horizon, and the quantiles of the posts still to come.
    pub fn predict(&self, inputs: &[f64]) -> (f64, [f64; 3]) {
        let correction = self.correction.as_ref().map_or(0.0, |correction| correction.predict(inputs));
        let score = self.slope * inputs[0] + self.weight * correction;
        (self.calibration.probability(score), self.calibration.further_posts(score))
    }

    /// How far each input moved the score from that of a usual hashtag.
    pub fn contributions(&self, inputs: &[f64]) -> Vec<f64> {
        let mut parts = match &self.correction {
            Some(correction) => {
                correction.contributions(inputs).iter().map(|part| self.weight * part).collect()
            }
            None => vec![0.0; inputs.len()],
        };
        parts[0] += self.slope * (inputs[0] - self.mean_pace);
        parts
    }

    pub fn has_inputs(&self, inputs: usize) -> bool {
        inputs > 0 && self.correction.as_ref().is_none_or(|correction| correction.has_inputs(inputs))
    }
}

/// The slope of growth on pace, and the growth that it leaves unexplained.
fn fit_pace(pace: &[f64], growth: &[f64]) -> (f64, Vec<f64>) {
    let (pace, growth) = (without_drift(pace), without_drift(growth));
    // A faster hashtag ranks higher even where the data barely says so: as if they correlated by 0.1.
    let least = 0.1 * ((dot(&growth, &growth) + 1e-9) / (dot(&pace, &pace) + 1e-9)).sqrt();
    let slope = slope(&pace, &growth).max(least.min(1.0));
    (slope, residuals(&pace, &growth, slope))
}

/// The weight that would have fitted the holdout sets best, less two of its standard errors.
fn validated_weight(holdouts: &[Holdout], pace: &[f64], growth: &[f64]) -> f64 {
    let (mut corrections, mut outcomes) = (Vec::new(), Vec::new());
    for holdout in holdouts {
        let pace = centred(&pace[holdout.rows.clone()]);
        let beyond_pace = |values: &[f64]| residuals(&pace, &centred(values), slope(&pace, values));
        corrections.extend(beyond_pace(&holdout.corrections));
        outcomes.extend(beyond_pace(&growth[holdout.rows.clone()]));
    }
    let best = slope(&corrections, &outcomes);
    if best <= 0.0 {
        return 0.0;
    }
    // White's standard error, since the largest corrections come with the largest errors.
    let errors = residuals(&corrections, &outcomes, best);
    let variance: f64 =
        errors.iter().zip(&corrections).map(|(error, correction)| (error * correction).powi(2)).sum();
    (best - 2.0 * variance.sqrt() / dot(&corrections, &corrections)).clamp(0.0, 1.0)
}
