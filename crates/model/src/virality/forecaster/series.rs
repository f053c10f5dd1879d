//! Sums over values in time order.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub(super) fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

/// Each value less the mean of its neighbours in time.
///
/// A platform's busy and quiet years lift and sink all hashtags alike. Left in, that drift is credited to
/// whichever feature happened to drift with it.
pub(super) fn without_drift(values: &[f64]) -> Vec<f64> {
    let reach = (values.len() / 16).max(15);
    let mut sums = vec![0.0];
    values.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
    let deviation = |(at, value): (usize, &f64)| {
        let (from, to) = (at.saturating_sub(reach), (at + reach + 1).min(values.len()));
        value - (sums[to] - sums[from]) / (to - from) as f64
    };
    values.iter().enumerate().map(deviation).collect()
}

/// The least-squares slope through the origin, which is 0 when `cause` does not vary.
pub(super) fn slope(cause: &[f64], effect: &[f64]) -> f64 {
    let spread = dot(cause, cause);
    if spread > 1e-18 { dot(cause, effect) / spread } else { 0.0 }
}

/// What is left of `effect` after taking away `slope` times `cause`.
pub(super) fn remainder(cause: &[f64], effect: &[f64], slope: f64) -> Vec<f64> {
    cause.iter().zip(effect).map(|(cause, effect)| effect - slope * cause).collect()
}
