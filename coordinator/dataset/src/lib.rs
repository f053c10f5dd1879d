//! What `extract` finds, and `evaluate` and `train` learn from: a folder of features.csv, summary.json
//! and the series that reports need.

mod columns;
mod summary;

pub use columns::{Group, PAPER_COLUMNS};
pub use summary::*;

use groundswell_core::Micros;

/// The outcome of one extraction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The names of the features that follow the paper's 29.
    pub extra_columns: Vec<String>,
    /// One row for each hashtag, sorted by hashtag.
    pub rows: Vec<Row>,
    /// Settings and counts. A lone features.csv has none.
    pub summary: Option<Summary>,
}

/// A hashtag that reached the prediction threshold, n.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The hashtag, with its `#`.
    pub hashtag: String,
    /// Its posts in all of the data.
    pub posts: u64,
    /// Whether it has at least M posts.
    pub viral: bool,
    /// The paper's 29 features, then [`Dataset::extra_columns`]. NaN stands for an empty cell.
    pub features: Vec<f64>,
    /// The time of its nth post. A lone features.csv may lack it.
    pub reached_at: Option<Micros>,
    /// Its posts up to one horizon after the nth, unless the data ends before that.
    pub posts_at_horizon: Option<u64>,
    /// The time of its Mth post, if it has one.
    pub viral_at: Option<Micros>,
    /// Its conductance after each of [`Summary::curve_posts`].
    pub conductance: Vec<f32>,
    /// The paper's 29 features at each threshold of [`Settings::sweep`] that it reached.
    pub sweep: Vec<[f64; 29]>,
}
