//! The paper's features and groups in plain words.

use groundswell_features::{FEATURES, Group};

/// What a column measures.
pub fn meaning(column: &str) -> &str {
    FEATURES.iter().find(|feature| feature.name == column).map_or(column, |feature| feature.meaning)
}

/// A group's name, and what its features describe.
pub fn group_words(group: Group) -> (&'static str, &'static str) {
    match group {
        Group::Evolution => ("Evolution", "how fast the hashtag has grown, and by how many people"),
        Group::Network => ("Network", "its adopters’ audiences, and the follows among them"),
        Group::Geography => ("Geography", "how widely its adopters are spread"),
        Group::Conductance => {
            ("Conductance", "how much of its audience is still to adopt, and the trend in that")
        }
    }
}
