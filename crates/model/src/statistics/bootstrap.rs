//! Bootstrap intervals and permutation baselines for an AUC.
//!
//! Viral and other rows are resampled apart, so every resample has the data's share of viral rows.

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use crate::{average_precision, derive_seed, quantiles, seeded};

/// The number of bootstrap resamples.
pub const RESAMPLES: usize = 1000;

/// A 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Interval {
    /// The middle 95% of a statistic's resampled values, of which there is at least one.
    pub fn of(draws: &[f64]) -> Self {
        let [low, high] = quantiles(draws.to_vec(), [0.025, 0.975]);
        Self { low, high }
    }

    /// The paired interval of `first` − `second`, two statistics taken on the same resamples.
    pub fn of_difference(first: &[f64], second: &[f64]) -> Self {
        Self::of(&first.iter().zip(second).map(|(first, second)| first - second).collect::<Vec<_>>())
    }
}

/// Average precision on each of [`RESAMPLES`] resamples of the rows.
///
/// The resamples depend on the labels and the seed alone, so calls that share those are paired.
pub fn resampled_average_precision(scores: &[f64], labels: &[bool], seed: u64) -> Vec<f64> {
    resampled_over_repeats(&[scores], labels, seed)
}

/// The same for several scorings of the rows, which the resamples use in turn. The spread of the values then
/// includes the differences between the scorings.
pub fn resampled_over_repeats(repeats: &[&[f64]], labels: &[bool], seed: u64) -> Vec<f64> {
    let rankings = Vec::from_iter(repeats.iter().map(|scores| Ranking::new(scores, labels)));
    let (viral, others): (Vec<usize>, Vec<usize>) = (0..labels.len()).partition(|&row| labels[row]);
    let draw = |resample: usize| {
        let mut random = seeded(derive_seed(seed, resample as u64));
        let mut copies = vec![0u32; labels.len()];
        for class in [&viral, &others] {
            for _ in 0..class.len() {
                copies[class[random.random_range(0..class.len() as u32) as usize]] += 1;
            }
        }
        rankings[resample % rankings.len()].area(|row| copies[row])
    };
    (0..RESAMPLES).into_par_iter().map(draw).collect()
}

/// The average precision of each of [`RESAMPLES`] random rankings.
pub fn shuffled_average_precision(labels: &[bool], seed: u64) -> Vec<f64> {
    let scores = Vec::from_iter((0..labels.len()).map(|place| -(place as f64)));
    let draw = |shuffle: usize| {
        let mut labels = labels.to_vec();
        labels.shuffle(&mut seeded(derive_seed(seed, shuffle as u64)));
        average_precision(&scores, &labels)
    };
    (0..RESAMPLES).into_par_iter().map(draw).collect()
}
