//! The sizes and speeds of the hashtags studied. The counts of users and posts are in the summary.

use std::cmp::Reverse;

use groundswell_cascade::Counted;
use groundswell_dataset::{Dataset, Row};
use groundswell_features::column;
use groundswell_model::quantiles;
use serde::{Deserialize, Serialize};

const SECONDS_TO_THRESHOLD: usize = column("seconds_to_threshold");
const LARGEST_SHOWN: usize = 10;

/// The largest rows, and how long rows took to reach n.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataProfile {
    /// The rows with the most posts, largest first.
    pub largest: Vec<Counted>,
    /// Percentiles 0 to 100 of the seconds that viral hashtags took to reach n; empty if there are none.
    pub viral_seconds_to_threshold: Vec<f64>,
    /// The same for the other hashtags.
    pub other_seconds_to_threshold: Vec<f64>,
}

pub(crate) fn run(dataset: &Dataset) -> DataProfile {
    let percentiles = |viral: bool| {
        let rows = dataset.rows.iter().filter(|row| row.viral == viral);
        let seconds: Vec<f64> = rows.map(|row| row.features[SECONDS_TO_THRESHOLD]).collect();
        if seconds.is_empty() {
            return seconds;
        }
        quantiles::<101>(seconds, std::array::from_fn(|percent| percent as f64 / 100.0)).into()
    };
    let counted = |row: &Row| Counted { name: row.hashtag.clone(), count: row.posts };
    DataProfile {
        largest: largest(dataset, LARGEST_SHOWN).into_iter().map(counted).collect(),
        viral_seconds_to_threshold: percentiles(true),
        other_seconds_to_threshold: percentiles(false),
    }
}

/// The rows with the most posts, largest first.
pub(crate) fn largest(dataset: &Dataset, count: usize) -> Vec<&Row> {
    let mut rows: Vec<&Row> = dataset.rows.iter().collect();
    rows.sort_by_key(|row| Reverse(row.posts));
    rows.truncate(count);
    rows
}
