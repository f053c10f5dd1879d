//! What `extract` finds, and `evaluate` and `train` learn from: a folder of features.csv, summary.json
//! and the series that reports need.

mod columns;
mod dataset;
mod file_names;
mod folder;
mod groups;
mod read;
mod rounding;
mod series;
mod side_files;
mod summary;
mod write;

pub use columns::is_replaceable_result;
pub use dataset::{Dataset, Row};
pub use file_names::{FEATURES_FILE, FILES};
pub use groups::{COMMUNITY_PREFIX, FeatureGroup, community_columns};
pub use summary::*;
