//! summary.json: how a dataset was made, and what was counted on the way.

use std::collections::BTreeMap;

use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

/// The settings and counts of one extraction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The settings, with every default filled in.
    pub settings: Settings,
    /// The graph.
    pub graph: GraphSummary,
    /// The posts.
    pub posts: PostsSummary,
    /// The hashtags.
    pub hashtags: HashtagsSummary,
    /// Where geographies came from.
    pub geography: GeographySummary,
    /// The post numbers, from 1 to n, at which each row's conductance is kept.
    pub curve_posts: Vec<u32>,
}

/// What decides the rows, features and labels. A model carries these too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// n: features see a hashtag's first n posts.
    pub predict_at: u32,
    /// M: a hashtag with this many posts is viral.
    pub viral_at: u64,
    /// The share of rows, from the top, that M was chosen to make viral.
    pub viral_top: Option<f64>,
    /// H: how far past the nth post a forecast looks.
    pub horizon_micros: Micros,
    /// An adopter with this many followers is heavy.
    pub heavy_at: u32,
    /// Whether persistent hashtags got rows.
    pub keep_persistent: bool,
    /// The other thresholds at which features were taken, rising.
    pub sweep: Vec<u32>,
    /// The geographies that the study was restricted to, if any.
    pub geographies: Vec<String>,
    /// Whether users without a geography took their neighbours'.
    pub infer_geography: bool,
    /// Whether only the graph's largest strongly connected component counted.
    pub largest_scc: bool,
    /// Whether the extraction followed Weng et al.'s protocol, which rules out undersampling.
    pub weng_protocol: bool,
}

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

/// What became of the hashtags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HashtagsSummary {
    /// Distinct hashtags.
    pub seen: u64,
    /// Those left out for having fewer than n posts.
    pub too_small: u64,
    /// Those that reached n but were left out by `--only-hashtags` or `--exclude-hashtags`.
    pub excluded: u64,
    /// Those that reached n but were left out as persistent, sorted.
    pub persistent: Vec<String>,
    /// Those with a row.
    pub rows: u64,
    /// Rows that are viral.
    pub viral: u64,
    /// The hashtags with the most posts, largest first.
    pub top: Vec<Counted>,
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
