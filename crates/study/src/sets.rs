//! Which sets of features a dataset allows, and which of them are compared.
//!
//! A set is named by the letters of its groups, as in `E+N+C`.

use groundswell_dataset::{Dataset, FeatureGroup};
use groundswell_features::column;

/// The set that the others add to.
pub const EVOLUTION: &str = "E";

/// E1 is `adopters` and `seconds_to_threshold`.
const E1_COLUMNS: [usize; 2] = [column("adopters"), column("seconds_to_threshold")];
const PAPER_SETS: [&str; 8] = [EVOLUTION, "E+N", "E+G", "E+C", "E+N+G", "E+G+C", "E+N+C", "E+N+G+C"];

pub(crate) struct Set {
    pub name: String,
    pub columns: Vec<usize>,
    /// For a set with group K or U: the paper's set that it is compared with.
    pub baseline: Option<&'static str>,
}

/// The paper's sets whose groups the dataset has, in the table's order.
pub(crate) fn paper_sets(dataset: &Dataset) -> Vec<Set> {
    let smallest = Set { name: "E1".into(), columns: E1_COLUMNS.into(), baseline: None };
    [smallest].into_iter().chain(PAPER_SETS.into_iter().filter_map(|name| named(dataset, name))).collect()
}

/// The paper's sets, and then two for each further group: one that builds on E, and one on all of the paper's features.
pub(crate) fn all(dataset: &Dataset) -> Vec<Set> {
    let mut sets = paper_sets(dataset);
    let fullest = PAPER_SETS.into_iter().rfind(|name| named(dataset, name).is_some()).unwrap_or(EVOLUTION);
    // Communities are an alternative to geography, so K replaces G in the sets that have it.
    let with_communities = if fullest.contains('G') {
        [("E+K".into(), "E+G"), (fullest.replace('G', "K"), fullest)]
    } else {
        [EVOLUTION, fullest].map(|baseline| (format!("{baseline}+K"), baseline))
    };
    let with_users = [EVOLUTION, fullest].map(|baseline| (format!("{baseline}+U"), baseline));
    for (name, baseline) in with_communities.into_iter().chain(with_users) {
        if sets.iter().all(|set| set.name != name) {
            sets.extend(named(dataset, &name).map(|set| Set { baseline: Some(baseline), ..set }));
        }
    }
    sets
}

/// The set of this name, if the dataset has all of its groups.
fn named(dataset: &Dataset, name: &str) -> Option<Set> {
    let groups =
        name.chars().filter_map(|letter| FeatureGroup::ALL.into_iter().find(|it| it.letter() == letter));
    let columns = Vec::from_iter(groups.map(|group| dataset.columns_of(group)));
    let is_whole = columns.iter().all(|group| !group.is_empty());
    is_whole.then(|| Set { name: name.into(), columns: columns.concat(), baseline: None })
}
