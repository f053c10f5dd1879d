//! summary.json: how a dataset was made, and what was counted on the way.

use groundswell_cascade::{Counted, GeographySummary, PostsSummary};
use groundswell_core::Micros;
use groundswell_features::Parameters;
use groundswell_graph::{CommunitiesSummary, GraphSummary};
use serde::{Deserialize, Serialize};

/// The settings and counts of one extraction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The settings, with every default filled in.
    pub settings: Settings,
    /// The graph.
    pub graph: GraphSummary,
    /// Where the graph came from.
    #[serde(default)]
    pub graph_origin: GraphOrigin,
    /// The posts.
    pub posts: PostsSummary,
    /// The hashtags.
    pub hashtags: HashtagsSummary,
    /// Where geographies came from.
    pub geography: GeographySummary,
    /// The communities that were found, if they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub communities: Option<CommunitiesSummary>,
    /// The post numbers, from 1 to n, at which each row's conductance is kept.
    pub curve_posts: Vec<u32>,
    /// Whether `run` chose n, M or the horizon, since the defaults did not suit the data.
    #[serde(default)]
    pub thresholds_chosen: bool,
    /// If `run` was given settings that allow no whole study: those that it found to suit the data, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

/// Where a study's graph came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum GraphOrigin {
    /// Files of follows, or a named graph.
    #[default]
    Follows,
    /// The reposts and mentions of the early posts.
    Posts {
        /// The time up to which posts gave edges. Only hashtags that reach n after it have rows.
        until_micros: Micros,
    },
    /// There is no graph, so groups N and C are empty.
    None,
}

impl GraphOrigin {
    /// Whether the graph holds anything that was not known yet at `time`.
    pub fn looks_ahead_of(self, time: Micros) -> bool {
        matches!(self, Self::Posts { until_micros } if time <= until_micros)
    }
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

impl Settings {
    /// Those of them that features depend on.
    pub fn feature_parameters(&self) -> Parameters {
        Parameters { heavy_at: self.heavy_at, horizon: self.horizon_micros }
    }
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
    /// Those left out for reaching n while the posts were still building the graph.
    #[serde(default)]
    pub too_early: u64,
    /// Those with a row.
    pub rows: u64,
    /// Rows that are viral.
    pub viral: u64,
    /// The hashtags with the most posts, largest first.
    pub top: Vec<Counted>,
}
