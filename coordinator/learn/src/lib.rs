//! Forests, folds and statistics for Groundswell. There is no I/O here, and every result depends on its
//! seed alone, never on the number of threads.

mod bootstrap;
mod coded;
mod convert;
mod finish;
mod forest;
mod grow;
mod matrix;
mod paper;
mod ranking;
mod sampling;
mod statistics;

pub use bootstrap::{Interval, RESAMPLES, resampled_average_precision};
pub use forest::Forest;
pub use grow::{Grown, Growth, extra_trees, random_forest};
pub use matrix::Matrix;
pub use paper::{PaperForest, Protocol};
pub use ranking::{Cut, average_precision, best_cut, precision_recall_curve};
pub use sampling::{Undersample, derive_seed, seeded, stratified_folds};
pub use statistics::{information_gain, quantile, quantile_bins, ranks, spearman, spearman_interval};
