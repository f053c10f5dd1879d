//! The arithmetic that several features share.

/// A ratio of counts, which is 0 when there is nothing to divide by.
pub(crate) fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

pub(crate) fn standard_deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

/// −Σ p ln p, of counts that are all above zero.
pub(crate) fn entropy(counts: &[usize]) -> f64 {
    let total = counts.iter().sum();
    counts.iter().map(|&count| ratio(count, total)).fold(0.0, |entropy, p| entropy - p * p.ln())
}
