//! What `extract` finds, and `evaluate` and `train` learn from: a folder of features.csv, summary.json
//! and the series that reports need.

mod columns;
mod read;
mod rounding;
mod side_files;
mod summary;
mod write;

pub use summary::*;

use std::path::Path;

use groundswell_core::{Micros, Result};
use groundswell_features::{Group, PAPER_COLUMNS};

const FEATURES_FILE: &str = "features.csv";
const SUMMARY_FILE: &str = "summary.json";
const SERIES_FILE: &str = "series.bin";

/// The names of the files that [`Dataset::write`] makes.
pub const FILES: &[&str] = &[FEATURES_FILE, SUMMARY_FILE, SERIES_FILE];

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
    /// Writes [`FILES`] into a folder that exists. Without a summary, it writes features.csv alone.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let (table, side_files) = rayon::join(
            || write::features(self, &folder.join(FEATURES_FILE)),
            || side_files::write(self, folder),
        );
        table.and(side_files)
    }

    /// Reads a folder, or a features.csv under any name with the side files that belong to it.
    pub fn read(path: &Path) -> Result<Self> {
        let table = if path.is_dir() { path.join(FEATURES_FILE) } else { path.to_owned() };
        let mut dataset = read::features(&table)?;
        side_files::attach(&mut dataset, &table)?;
        Ok(dataset)
    }

    /// The name of each of [`Row::features`].
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        PAPER_COLUMNS.into_iter().chain(self.extra_columns.iter().map(String::as_str))
    }

    /// Where a feature is in [`Row::features`].
    pub fn column(&self, name: &str) -> Option<usize> {
        self.column_names().position(|column| column == name)
    }

    /// Whether models use a group. They leave out geography if all of its cells are empty or 0.
    pub fn has_group(&self, group: Group) -> bool {
        group != Group::Geography
            || self.rows.iter().any(|row| row.features[group.columns()].iter().any(|cell| cell.abs() > 0.0))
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
    /// The paper's 29 features at each threshold of [`Settings::sweep`] that it reached.
    pub sweep: Vec<[f64; PAPER_COLUMNS.len()]>,
}
