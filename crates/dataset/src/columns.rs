//! The columns of features.csv that are not features, and those that `extract` never writes.

use groundswell_core::result_files::is_result;
use groundswell_features::{EXTRA_COLUMNS, PAPER_COLUMNS};

use crate::{FEATURES_FILE, community_columns};

/// The columns of features.csv that come before the features.
pub(crate) const LEADING_COLUMNS: [&str; 3] = ["hashtag", "posts", "viral"];

/// The columns that come after the features. The two times are in seconds since the Unix epoch.
pub(crate) const TRAILING_COLUMNS: [&str; 3] = ["posts_at_horizon", "reached_at", "viral_at"];

/// Whether a rerun may replace the file with this name and these first bytes. A features.csv to which the user has
/// added columns is their work, although it begins like a result.
pub fn is_replaceable_result(name: &str, head: &[u8]) -> bool {
    is_result(name, head) && !(name == FEATURES_FILE && has_added_columns(head))
}

/// Whether the first line of a comma-separated features.csv names a column that `extract` does not write.
fn has_added_columns(head: &[u8]) -> bool {
    let known = [&LEADING_COLUMNS[..], &PAPER_COLUMNS, &EXTRA_COLUMNS, &TRAILING_COLUMNS].concat();
    let is_ours = |name: &str| known.contains(&name) || community_columns().any(|column| column == name);
    !String::from_utf8_lossy(head).lines().next().unwrap_or_default().split(',').all(is_ours)
}
