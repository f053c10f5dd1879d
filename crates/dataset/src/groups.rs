//! The groups that a dataset's features fall into: the paper's four, and two that it may carry besides.

use groundswell_features::{EXTRA_COLUMNS, Group, PAPER_COLUMNS};

use crate::Dataset;

/// What the name of a feature of group G begins with when it is taken over communities.
pub const COMMUNITY_PREFIX: &str = "community_";

/// Features that a study takes or leaves together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureGroup {
    /// E, N, G or C.
    Paper(Group),
    /// K: group G's features over the communities found in the graph.
    Communities,
    /// U: the numeric columns that the user added to features.csv.
    User,
}

impl FeatureGroup {
    /// Every group, the paper's first.
    pub const ALL: [Self; 6] = [
        Self::Paper(Group::Evolution),
        Self::Paper(Group::Network),
        Self::Paper(Group::Geography),
        Self::Paper(Group::Conductance),
        Self::Communities,
        Self::User,
    ];

    /// The letter that stands for the group in the name of a feature set.
    pub const fn letter(self) -> char {
        match self {
            Self::Paper(group) => group.letter(),
            Self::Communities => 'K',
            Self::User => 'U',
        }
    }

    /// The group of a column that follows the paper's. The forecaster's features are in none.
    fn of_extra_column(name: &str) -> Option<Self> {
        if community_columns().any(|column| column == name) {
            return Some(Self::Communities);
        }
        (!EXTRA_COLUMNS.contains(&name)).then_some(Self::User)
    }
}

/// The names of group K's columns, in the order of group G's.
pub fn community_columns() -> impl Iterator<Item = String> {
    PAPER_COLUMNS[Group::Geography.columns()].iter().map(|name| format!("{COMMUNITY_PREFIX}{name}"))
}

impl Dataset {
    /// Where a group's features are in [`crate::Row::features`]. There are none if the dataset lacks the group.
    pub fn columns_of(&self, group: FeatureGroup) -> Vec<usize> {
        if let FeatureGroup::Paper(group) = group {
            return if self.has_group(group) { group.columns().collect() } else { Vec::new() };
        }
        let extras = (PAPER_COLUMNS.len()..).zip(&self.extra_columns);
        let members = extras.filter(|(_, name)| FeatureGroup::of_extra_column(name) == Some(group));
        let is_filled = |&column: &usize| self.rows.iter().any(|row| !row.features[column].is_nan());
        members.map(|(column, _)| column).filter(is_filled).collect()
    }

    /// The names of those features.
    pub fn names_of(&self, group: FeatureGroup) -> Vec<&str> {
        self.columns_of(group).into_iter().filter_map(|column| self.column_names().nth(column)).collect()
    }
}
