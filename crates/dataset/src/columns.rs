//! The columns of features.csv that are not features.

/// The columns of features.csv that come before the features.
pub(crate) const LEADING_COLUMNS: [&str; 3] = ["hashtag", "posts", "viral"];

/// The columns that come after the features. The two times are in seconds since the Unix epoch.
pub(crate) const TRAILING_COLUMNS: [&str; 3] = ["posts_at_horizon", "reached_at", "viral_at"];
