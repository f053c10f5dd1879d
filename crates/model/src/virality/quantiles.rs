//! The quantiles at which every kind of model forecasts a size.

/// The low end, the middle and the high end of a forecast of size.
pub(crate) const QUANTILES: [f64; 3] = [0.1, 0.5, 0.9];
