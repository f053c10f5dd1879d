//! How good one method's rankings were over the steps of a backtest.

use groundswell_core::seconds;
use serde::{Deserialize, Serialize};

use crate::virality::history::Case;
use crate::{
    Interval, RESAMPLES, average_precision, derive_seed, mean, quantile_bins, quantiles,
    resampled_average_precision, shuffled_average_precision,
};

/// How many of a step's best-ranked hashtags count as its alerts.
pub(crate) const TOP: usize = 5;

/// One method's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// The mean over the steps of the area under the precision-recall curve, from 0 to 1.
    pub auc: f64,
    /// Its bootstrap 95% interval.
    pub interval: Interval,
    /// The share of its alerts that were positives.
    pub precision_at_top: f64,
    /// How early those came, if there were any.
    pub lead: Option<Lead>,
}

/// The time from an alert, at a hashtag's nth post, to its Mth post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    /// The alerts that came true.
    pub alerts: usize,
    /// The lower quartile, in seconds.
    pub low_seconds: f64,
    /// The median.
    pub median_seconds: f64,
    /// The upper quartile.
    pub high_seconds: f64,
}

/// Hashtags with about the same forecast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// How many.
    pub rows: usize,
    /// The mean of their probabilities.
    pub forecast: f64,
    /// The share of them that were positives.
    pub observed: f64,
}

/// A method's scores for the hashtags of one step.
pub(crate) struct StepScores<'a> {
    cases: &'a [Case<'a>],
    pub scores: Vec<f64>,
    pub labels: Vec<bool>,
}

impl<'a> StepScores<'a> {
    pub fn new(cases: &'a [Case<'a>], scores: Vec<f64>) -> Self {
        Self { cases, scores, labels: cases.iter().map(|case| case.took_off).collect() }
    }

    pub fn auc(&self) -> f64 {
        average_precision(&self.scores, &self.labels)
    }

    fn alerts(&self) -> impl Iterator<Item = &Case<'a>> {
        let mut rows: Vec<usize> = (0..self.cases.len()).collect();
        rows.sort_by(|&left, &right| self.scores[right].total_cmp(&self.scores[left]));
        rows.into_iter().take(TOP).map(|row| &self.cases[row])
    }
}

impl Skill {
    /// The skill, and the AUC on each resample. Methods that are given the same seed get the same resamples.
    pub(crate) fn of(steps: &[&StepScores], seed: u64) -> (Self, Vec<f64>) {
        let draws = mean_draws(steps, seed, |step, seed| {
            resampled_average_precision(&step.scores, &step.labels, seed)
        });

        let alerts: Vec<&Case> = steps.iter().flat_map(|step| step.alerts()).collect();
        let hits: Vec<&Case> = alerts.iter().copied().filter(|case| case.took_off).collect();
        let skill = Self {
            auc: mean(steps.iter().map(|step| step.auc())),
            interval: Interval::of(&draws),
            precision_at_top: hits.len() as f64 / alerts.len() as f64,
            lead: Lead::of(&hits),
        };
        (skill, draws)
    }
}

/// The range of the AUC of 95% of random rankings.
pub(crate) fn random_auc_range(steps: &[&StepScores], seed: u64) -> Interval {
    Interval::of(&mean_draws(steps, seed, |step, seed| shuffled_average_precision(&step.labels, seed)))
}

/// The mean over the steps of each of the values that `draws` gives for a step and a seed.
fn mean_draws(steps: &[&StepScores], seed: u64, draws: impl Fn(&StepScores, u64) -> Vec<f64>) -> Vec<f64> {
    let mut means = vec![0.0; RESAMPLES];
    for (step, ranked) in (0..).zip(steps) {
        let values = draws(ranked, derive_seed(seed, step));
        means.iter_mut().zip(values).for_each(|(mean, auc)| *mean += auc / steps.len() as f64);
    }
    means
}

impl Lead {
    fn of(hits: &[&Case]) -> Option<Self> {
        let lead = |case: &&Case| Some(seconds(case.row.viral_at?.saturating_sub(case.reached_at)));
        let leads: Vec<f64> = hits.iter().filter_map(lead).collect();
        let alerts = leads.len();
        let [low_seconds, median_seconds, high_seconds] =
            (alerts > 0).then(|| quantiles(leads, [0.25, 0.5, 0.75]))?;
        Some(Self { alerts, low_seconds, median_seconds, high_seconds })
    }
}

/// Bins the probabilities of all steps, with twenty or more hashtags to a bin where there are enough.
pub(crate) fn calibration(steps: &[&StepScores]) -> Vec<CalibrationBin> {
    let probabilities: Vec<f64> = steps.iter().flat_map(|step| step.scores.iter().copied()).collect();
    let labels = steps.iter().flat_map(|step| &step.labels);
    let count = (probabilities.len() / 20).clamp(2, 10);
    let mut bins = vec![Vec::new(); count];
    for (bin, forecast) in
        quantile_bins(&probabilities, count).into_iter().zip(probabilities.iter().zip(labels))
    {
        bins[bin].push(forecast);
    }
    let summarise = |bin: &Vec<(&f64, &bool)>| CalibrationBin {
        rows: bin.len(),
        forecast: mean(bin.iter().map(|&(&probability, _)| probability)),
        observed: mean(bin.iter().map(|&(_, &took_off)| took_off.into())),
    };
    bins.iter().filter(|bin| !bin.is_empty()).map(summarise).collect()
}
