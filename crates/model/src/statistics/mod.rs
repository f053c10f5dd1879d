//! Folds, precision and recall, correlations and their intervals.

mod association;
mod bootstrap;
mod calibration;
mod descriptive;
mod ranking;
mod sampling;

pub use association::{information_gain, quantile_bins, ranks, spearman, spearman_interval};
pub use bootstrap::{
    Interval, RESAMPLES, resampled_average_precision, resampled_over_repeats, shuffled_average_precision,
};
pub use calibration::{ForecastBand, miscalibrated};
pub use descriptive::{mean, quantile, quantiles};
pub use ranking::{Cut, average_precision, best_cut, precision_recall_curve};
pub use sampling::{Undersample, derive_seed, seeded, stratified_folds};

pub(crate) use calibration::logistic;
