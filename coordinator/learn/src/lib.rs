//! Forests, folds and statistics for Groundswell.
