//! The files of a folder of features.

/// The table of features.
pub const FEATURES_FILE: &str = "features.csv";
pub(crate) const SUMMARY_FILE: &str = "summary.json";
pub(crate) const SERIES_FILE: &str = "series.bin";

/// The names of the files that [`crate::Dataset::write`] makes.
pub const FILES: &[&str] = &[FEATURES_FILE, SUMMARY_FILE, SERIES_FILE];
