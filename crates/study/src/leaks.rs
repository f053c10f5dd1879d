//! The user's columns that predict the outcome too well to have been known at the nth post.

use groundswell_dataset::{Dataset, FeatureGroup};
use groundswell_model::{average_precision, spearman};
use serde::{Deserialize, Serialize};

use crate::columns::{features_of, values};

/// A column is suspect if it goes this share of the way from the best of Groundswell's own to a perfect score.
const SUSPECT_SHARE: f64 = 0.7;

/// A column that seems to give the answer away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    /// Its name.
    pub column: String,
    /// The AUC of ranking the hashtags by it alone, in the better direction.
    pub auc: f64,
    /// Its Spearman correlation with final posts.
    pub spearman: f64,
}

pub(crate) fn find(dataset: &Dataset) -> Vec<Leak> {
    let user_columns = dataset.columns_of(FeatureGroup::User);
    if user_columns.is_empty() {
        return Vec::new();
    }
    let rows = features_of(dataset);
    let labels = dataset.labels();
    let sizes = Vec::from_iter(dataset.rows.iter().map(|row| row.posts as f64));
    let measure = |(column, name): (usize, &str)| {
        let values = values(&rows, column);
        let negated = Vec::from_iter(values.iter().map(|value| -value));
        let auc = average_precision(&values, &labels).max(average_precision(&negated, &labels));
        (column, Leak { column: name.into(), auc, spearman: spearman(&values, &sizes).unwrap_or(0.0) })
    };
    let (added, built_in): (Vec<_>, Vec<_>) = dataset
        .column_names()
        .enumerate()
        .map(measure)
        .partition(|(column, _)| user_columns.contains(column));
    let stands_out = |leak: &Leak, score: fn(&Leak) -> f64| {
        let best = built_in.iter().map(|(_, column)| score(column)).fold(0.0, f64::max);
        score(leak) > best + SUSPECT_SHARE * (1.0 - best)
    };
    let is_suspect = |leak: &Leak| stands_out(leak, |it| it.auc) || stands_out(leak, |it| it.spearman.abs());
    added.into_iter().map(|(_, leak)| leak).filter(is_suspect).collect()
}
