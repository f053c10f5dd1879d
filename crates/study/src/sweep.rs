//! The same hashtags, seen after more and more posts.
//!
//! A figure must change from one threshold to the next because more posts were seen, and not because small
//! hashtags dropped out. So only those that reached the last threshold count, at every threshold.

use groundswell_core::{Error, Result};
use groundswell_dataset::{Dataset, Row, Settings};

pub(crate) struct Sweep<'a> {
    /// n and the thresholds of the sweep, rising.
    pub thresholds: Vec<u32>,
    /// The hashtags that reached all of them.
    pub rows: Vec<&'a Row>,
    settings: &'a Settings,
}

impl<'a> Sweep<'a> {
    /// The longest sweep, of two thresholds or more, whose hashtags are `enough`. `needs` says what that takes.
    pub fn longest(dataset: &'a Dataset, enough: impl Fn(&[&Row]) -> bool, needs: &str) -> Result<Self> {
        let settings = &dataset.summary.as_ref().ok_or_else(missing_side_files)?.settings;
        let mut thresholds = [&settings.sweep[..], &[settings.predict_at]].concat();
        thresholds.sort_unstable();
        thresholds.dedup();
        if thresholds.len() < 2 {
            return Err(Error::BadInput(
                "it needs features at several thresholds; extract with --sweep".into(),
            ));
        }
        if dataset.rows.iter().all(|row| row.conductance.is_empty() && row.sweep.is_empty()) {
            return Err(missing_side_files());
        }
        while let [_, .., last] = thresholds[..] {
            let swept = settings.sweep.partition_point(|&threshold| threshold <= last);
            let rows: Vec<&Row> = dataset.rows.iter().filter(|row| row.sweep.len() >= swept).collect();
            if enough(&rows) {
                return Ok(Self { thresholds, rows, settings });
            }
            thresholds.pop();
        }
        Err(Error::BadInput(format!(
            "it needs {needs} that reach two thresholds; extract with a lower --sweep"
        )))
    }

    /// Each hashtag's features at one of the thresholds.
    pub fn features_at(&self, threshold: u32) -> Vec<&'a [f64]> {
        let place = self.settings.sweep.iter().position(|&swept| swept == threshold);
        self.rows.iter().map(|row| place.map_or(&row.features[..], |place| &row.sweep[place])).collect()
    }
}

/// Why a part that needs the side files cannot run.
pub(crate) fn missing_side_files() -> Error {
    Error::BadInput("it needs summary.json and series.bin; give the folder that `extract` wrote".into())
}
