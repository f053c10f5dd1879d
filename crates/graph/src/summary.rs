//! What was counted while a graph was loaded. The catalog of graphs and summary.json store this as JSON.

use serde::{Deserialize, Serialize};

/// The graph, as it was loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphSummary {
    /// A hash of the stored users and shards.
    pub fingerprint: String,
    /// Rows of follows read.
    pub rows: u64,
    /// Malformed rows of follows and users that were skipped.
    pub bad_rows: u64,
    /// Rows that repeat an edge.
    pub repeats: u64,
    /// Rows in which users follow themselves.
    pub self_follows: u64,
    /// Users named in the follows or the users file.
    pub users: u64,
    /// Distinct edges.
    pub edges: u64,
    /// Users by follower count, in bins that widen with the count. Empty bins are left out.
    pub follower_bins: Vec<FollowerBin>,
}

/// The users whose follower count lies in a range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FollowerBin {
    /// The fewest followers in the bin.
    pub from: u64,
    /// The most followers in the bin.
    pub to: u64,
    /// The users in it.
    pub users: u64,
}
