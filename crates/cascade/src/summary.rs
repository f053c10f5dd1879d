//! What was counted while posts were played. summary.json stores this.

use std::collections::BTreeMap;

use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

/// The posts that were read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PostsSummary {
    /// Rows read.
    pub rows: u64,
    /// Malformed rows that were skipped.
    pub bad_rows: u64,
    /// Lines of a platform's stream that hold no post.
    pub notices: u64,
    /// Rows that repeat a post's id and add no hashtag to it.
    pub repeats: u64,
    /// Posts left out because their dates are wrong.
    #[serde(default)]
    pub wrong_dates: u64,
    /// Posts that count.
    pub posts: u64,
    /// Those that are reposts.
    pub reposts: u64,
    /// Reposts whose original is not in the input, so that their hashtags are unknown.
    pub unresolved_reposts: u64,
    /// Distinct authors.
    pub authors: u64,
    /// Authors whom no follow names.
    pub authors_missing_from_graph: u64,
    /// The time of the first post.
    pub first_micros: Micros,
    /// The time of the last post.
    pub last_micros: Micros,
}

/// Where geographies came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GeographySummary {
    /// Users with a geography, by its source.
    pub sources: BTreeMap<String, u64>,
    /// The geographies with the most users, largest first.
    pub top: Vec<Counted>,
    /// With `--infer-geography`: how often the neighbours' commonest geography is a user's known one.
    pub inference_accuracy: Option<f64>,
}

/// A name and a count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    /// A hashtag, with its `#`, or a geography.
    pub name: String,
    /// Its posts or users.
    pub count: u64,
}
