//! Least-squares arithmetic on values in time order.

use crate::mean;

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values.iter().copied());
    values.iter().map(|value| value - mean).collect()
}

pub(super) fn standard_deviation(values: &[f64]) -> f64 {
    let centred = centred(values);
    (dot(&centred, &centred) / values.len() as f64).sqrt()
}

/// Each value less the mean of its neighbours in time.
///
/// A platform's busy and quiet years raise and lower all hashtags alike. Otherwise that drift is credited to
/// whichever feature happened to drift with it.
pub(super) fn without_drift(values: &[f64]) -> Vec<f64> {
    let half_window = (values.len() / 16).max(15);
    let mut sums = vec![0.0];
    values.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
    let deviation = |(at, value): (usize, &f64)| {
        let (from, to) = (at.saturating_sub(half_window), (at + half_window + 1).min(values.len()));
        value - (sums[to] - sums[from]) / (to - from) as f64
    };
    values.iter().enumerate().map(deviation).collect()
}

/// The least-squares slope of `y` on `x` through the origin, which is 0 when `x` does not vary.
pub(super) fn slope(x: &[f64], y: &[f64]) -> f64 {
    let sum_of_squares = dot(x, x);
    if sum_of_squares > 1e-18 { dot(x, y) / sum_of_squares } else { 0.0 }
}

/// `y` less `slope` times `x`.
pub(super) fn residuals(x: &[f64], y: &[f64], slope: f64) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| y - slope * x).collect()
}
