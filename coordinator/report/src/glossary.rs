//! The paper's features and groups in plain words.

use groundswell_dataset::{Group, PAPER_COLUMNS};

/// In the order of [`PAPER_COLUMNS`].
const MEANINGS: [&str; PAPER_COLUMNS.len()] = [
    "Number of adopters",
    "Number of reposts",
    "Number of mentions",
    "Time taken to reach the threshold",
    "Adopters with many followers",
    "Followers of all adopters",
    "Follows among adopters",
    "Follows among adopters, per adopter",
    "Adopters who followed no earlier one",
    "Followers of unprompted adopters",
    "Share of adopters who were unprompted",
    "Clusters per adopter",
    "Size of the largest cluster",
    "Second cluster against the largest",
    "Geographies reached",
    "Share of geographies that began unprompted",
    "Share of follows across geographies",
    "Spread of adopters over geographies",
    "Spread of posts over geographies",
    "Share of reposts within a geography",
    "Share of mentions within a geography",
    "Conductance",
    "Conductance trend, shortest window",
    "Conductance trend, short window",
    "Conductance trend, long window",
    "Conductance trend, longest window",
    "Acceleration of conductance",
    "Unsteadiness of conductance’s trend",
    "Unsteadiness of conductance’s acceleration",
];

/// What a column measures.
pub fn meaning(column: &str) -> &str {
    PAPER_COLUMNS.iter().position(|&name| name == column).map_or(column, |place| MEANINGS[place])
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
