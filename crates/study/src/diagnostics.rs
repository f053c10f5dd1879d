//! Properties of the data that limit what a study of it can show.

use groundswell_core::seconds;
use groundswell_dataset::{Dataset, FeatureGroup, Row};
use groundswell_features::{Group, column};
use groundswell_model::quantiles;
use serde::{Deserialize, Serialize};

const ADOPTERS: usize = column("adopters");
const EDGES: usize = column("edges");
const SELF_INITIATED: usize = column("self_initiated");
const SECONDS_TO_THRESHOLD: usize = column("seconds_to_threshold");

/// A graph that lacks most authors must show at least this share of adopters following an earlier one.
const MIN_EXPOSED_SHARE: f64 = 0.02;

/// What a reader must know of the data to judge the findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// How much the graph knows of the adopters, if there is a graph.
    pub graph: Option<GraphCoverage>,
    /// The median time from a viral hashtag's first post to its Mth, if the table has those times.
    pub median_seconds_to_viral: Option<f64>,
    /// The hashtags whose first n posts all have one author.
    pub single_account_rows: usize,
    /// Those of them that are viral.
    pub single_account_viral: usize,
    /// The user's columns that have empty cells, which count as 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_columns_with_empty_cells: Vec<String>,
}

/// How much the graph knows of the adopters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphCoverage {
    /// The hashtags with a follow among their adopters. The conductance of any other is 1 throughout.
    pub rows_with_edges: usize,
    /// The share of adopters who follow an earlier adopter.
    pub exposed_share: f64,
    /// Whether that is too little to say that groups N and C do not help.
    pub is_too_sparse: bool,
}

pub(crate) fn of(dataset: &Dataset) -> Diagnostics {
    let single_account = || dataset.rows.iter().filter(|row| row.features[ADOPTERS] == 1.0);
    let seconds_to_viral = |row: &Row| {
        Some(row.features[SECONDS_TO_THRESHOLD] + seconds(row.viral_at?.saturating_sub(row.reached_at?)))
    };
    let times_to_viral =
        Vec::from_iter(dataset.rows.iter().filter(|row| row.viral).filter_map(seconds_to_viral));
    Diagnostics {
        graph: dataset.has_group(Group::Network).then(|| coverage(dataset)),
        median_seconds_to_viral: (!times_to_viral.is_empty()).then(|| quantiles(times_to_viral, [0.5])[0]),
        single_account_rows: single_account().count(),
        single_account_viral: single_account().filter(|row| row.viral).count(),
        user_columns_with_empty_cells: user_columns_with_empty_cells(dataset),
    }
}

fn user_columns_with_empty_cells(dataset: &Dataset) -> Vec<String> {
    let columns =
        dataset.columns_of(FeatureGroup::User).into_iter().zip(dataset.names_of(FeatureGroup::User));
    let has_empty_cell = |column: usize| dataset.rows.iter().any(|row| row.features[column].is_nan());
    columns.filter(|&(column, _)| has_empty_cell(column)).map(|(_, name)| name.into()).collect()
}

fn coverage(dataset: &Dataset) -> GraphCoverage {
    let total = |column: usize| dataset.rows.iter().map(|row| row.features[column]).sum::<f64>();
    let rows_with_edges = dataset.rows.iter().filter(|row| row.features[EDGES] > 0.0).count();
    let exposed_share = (1.0 - total(SELF_INITIATED) / total(ADOPTERS)).max(0.0);
    let posts = dataset.summary.as_ref().map(|summary| &summary.posts);
    let lacks_most_authors = posts.is_some_and(|posts| posts.authors_missing_from_graph > posts.authors / 2);
    let is_too_sparse =
        2 * rows_with_edges < dataset.rows.len() || lacks_most_authors && exposed_share < MIN_EXPOSED_SHARE;
    GraphCoverage { rows_with_edges, exposed_share, is_too_sparse }
}
