//! The columns of features.csv that are not features, and those that `extract` never writes.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use groundswell_core::{IoContext, Result};
use groundswell_features::{EXTRA_COLUMNS, PAPER_COLUMNS};

use crate::community_columns;

/// Far longer than any header that `extract` writes.
const MAX_HEADER_BYTES: u64 = 1 << 16;

/// The columns of features.csv that come before the features.
pub(crate) const LEADING_COLUMNS: [&str; 3] = ["hashtag", "posts", "viral"];

/// The columns that come after the features. The two times are in seconds since the Unix epoch.
pub(crate) const TRAILING_COLUMNS: [&str; 3] = ["posts_at_horizon", "reached_at", "viral_at"];

/// Whether the first line of a comma-separated features.csv names a column that `extract` does not write.
pub fn has_added_columns(table: &Path) -> Result<bool> {
    let mut header = Vec::new();
    let file = File::open(table).reading(table)?;
    BufReader::new(file.take(MAX_HEADER_BYTES)).read_until(b'\n', &mut header).reading(table)?;
    let known = [&LEADING_COLUMNS[..], &PAPER_COLUMNS, &EXTRA_COLUMNS, &TRAILING_COLUMNS].concat();
    let is_ours = |name: &str| known.contains(&name) || community_columns().any(|column| column == name);
    Ok(!String::from_utf8_lossy(&header).trim_end().split(',').all(is_ours))
}
