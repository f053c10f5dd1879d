//! What was counted while a graph was loaded. The catalog of graphs and summary.json store this as JSON.

use serde::{Deserialize, Serialize};

/// The graph, as it was loaded. The counts of rows include those of its updates.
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
    /// Rows that are unfollows.
    #[serde(default)]
    pub unfollows: u64,
    /// Those of them that matched no follow.
    #[serde(default)]
    pub unmatched_unfollows: u64,
    /// Accounts that were deleted.
    #[serde(default)]
    pub deleted_accounts: u64,
    /// Record keys that are stored for its follows.
    #[serde(default)]
    pub record_keys: u64,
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
