//! What one feature says about the outcome: rank correlation and information gain. No value may be NaN.

use crate::Interval;

/// Each value's rank, from 1. Equal values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in sorted.chunk_by(|left, right| left.0 == right.0) {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&(_, row)| ranks[row] = rank);
        below += tied.len();
    }
    ranks
}

/// Spearman's rank correlation, unless one side is constant.
pub fn spearman(first: &[f64], second: &[f64]) -> Option<f64> {
    assert_eq!(first.len(), second.len(), "a correlation needs pairs");
    let mean_rank = (first.len() + 1) as f64 / 2.0;
    let (mut covariance, mut first_variance, mut second_variance) = (0.0, 0.0, 0.0);
    for (first, second) in ranks(first).into_iter().zip(ranks(second)) {
        let (first, second) = (first - mean_rank, second - mean_rank);
        covariance += first * second;
        first_variance += first * first;
        second_variance += second * second;
    }
    let scale = f64::sqrt(first_variance * second_variance);
    (scale > 0.0).then(|| (covariance / scale).clamp(-1.0, 1.0))
}

/// The 95% interval of a Spearman correlation: Fisher's z, with Bonett and Wright's variance.
pub fn spearman_interval(correlation: f64, pairs: usize) -> Interval {
    const NORMAL_975: f64 = 1.959_963_984_540_054;
    if pairs <= 3 {
        return Interval { low: -1.0, high: 1.0 };
    }
    let margin = NORMAL_975 * ((1.0 + correlation * correlation / 2.0) / (pairs - 3) as f64).sqrt();
    Interval { low: (correlation.atanh() - margin).tanh(), high: (correlation.atanh() + margin).tanh() }
}

/// Each value's bin, from 0, among `bins` of about equal size. Equal values share the bin of their mean rank.
pub fn quantile_bins(values: &[f64], bins: usize) -> Vec<usize> {
    ranks(values)
        .into_iter()
        .map(|rank| ((rank - 0.5) * bins as f64 / values.len() as f64) as usize)
        .collect()
}

/// The bits of the label's entropy that knowing a row's bin removes.
pub fn information_gain(bins: &[usize], labels: &[bool]) -> f64 {
    let mut counts = vec![[0.0; 2]; bins.iter().max().map_or(0, |last| last + 1)];
    let mut overall = [0.0; 2];
    for (&bin, &viral) in bins.iter().zip(labels) {
        counts[bin][usize::from(viral)] += 1.0;
        overall[usize::from(viral)] += 1.0;
    }
    let remaining: f64 = counts.into_iter().map(total_bits).sum();
    ((total_bits(overall) - remaining) / labels.len().max(1) as f64).max(0.0)
}

/// The entropy of a label with these counts, times their sum.
fn total_bits(counts: [f64; 2]) -> f64 {
    let rows = counts[0] + counts[1];
    counts.into_iter().filter(|&count| count > 0.0).map(|count| count * (rows / count).log2()).sum()
}
