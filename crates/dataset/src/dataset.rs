//! The rows of one extraction.

use groundswell_core::Micros;
use groundswell_features::{Group, PAPER_COLUMNS};

use crate::Summary;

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

impl Dataset {
    /// The name of each of [`Row::features`].
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        PAPER_COLUMNS.into_iter().chain(self.extra_columns.iter().map(String::as_str))
    }

    /// Where a feature is in [`Row::features`].
    pub fn column(&self, name: &str) -> Option<usize> {
        self.column_names().position(|column| column == name)
    }

    /// Whether each row is viral.
    pub fn labels(&self) -> Vec<bool> {
        self.rows.iter().map(|row| row.viral).collect()
    }

    /// How many rows are viral.
    pub fn viral_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.viral).count()
    }

    /// Whether the rows have a group's features. G is missing without geographies, and N and C without a graph.
    pub fn has_group(&self, group: Group) -> bool {
        let mut cells = self.rows.iter().flat_map(|row| &row.features[group.columns()]);
        match group {
            Group::Evolution => true,
            Group::Geography => cells.any(|cell| cell.abs() > 0.0),
            Group::Network | Group::Conductance => cells.any(|cell| !cell.is_nan()),
        }
    }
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
    /// The paper's 29 features at each threshold of [`crate::Settings::sweep`] that it reached.
    pub sweep: Vec<[f64; PAPER_COLUMNS.len()]>,
}
