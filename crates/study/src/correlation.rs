//! How closely each feature ranks hashtags by their final size, as more posts are seen.

use groundswell_core::Result;
use groundswell_dataset::Dataset;
use groundswell_features::{Group, PAPER_COLUMNS};
use groundswell_model::{spearman, spearman_interval};
use indexmap::IndexMap;

use serde::{Deserialize, Serialize};

use crate::Estimate;
use crate::columns::values;
use crate::sweep::Sweep;

/// With fewer hashtags, an interval covers half of the scale.
const MIN_ROWS: usize = 20;

/// Spearman correlations with the final number of posts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlations {
    /// The posts seen, rising.
    pub thresholds: Vec<u32>,
    /// The hashtags that reached the last threshold.
    pub rows: usize,
    /// By the feature's column name.
    pub features: IndexMap<String, Correlation>,
}

/// One feature's correlations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlation {
    /// The letter of its group.
    pub group: char,
    /// At each threshold, unless all hashtags have the same value there.
    pub spearman: Vec<Option<Estimate>>,
}

pub(crate) fn run(dataset: &Dataset) -> Result<Correlations> {
    let sweep = Sweep::longest(dataset, |rows| rows.len() >= MIN_ROWS, &format!("{MIN_ROWS} hashtags"))?;
    let sizes: Vec<f64> = sweep.rows.iter().map(|row| row.posts as f64).collect();
    let correlate = |column: usize, threshold: u32| {
        let value = spearman(&values(&sweep.features_at(threshold), column), &sizes)?;
        Some(Estimate { value, interval: spearman_interval(value, sizes.len()) })
    };
    let groups = Group::ALL.into_iter().filter(|&group| dataset.has_group(group));
    let columns = groups.flat_map(|group| group.columns().map(move |column| (group, column)));
    let features = columns.map(|(group, column)| {
        let spearman = sweep.thresholds.iter().map(|&threshold| correlate(column, threshold)).collect();
        (PAPER_COLUMNS[column].to_owned(), Correlation { group: group.letter(), spearman })
    });
    Ok(Correlations { features: features.collect(), rows: sizes.len(), thresholds: sweep.thresholds })
}
