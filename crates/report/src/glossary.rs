//! Features and their groups in plain words.

use groundswell_dataset::{COMMUNITY_PREFIX, FeatureGroup, community_columns};
use groundswell_features::{FEATURES, Group};

/// What a column measures. One that the user added is known only by its name.
pub fn meaning(column: &str) -> String {
    if community_columns().any(|name| name == column) {
        let over_geographies = meaning(&column[COMMUNITY_PREFIX.len()..]);
        return over_geographies.replace("Geograph", "Communit").replace("geograph", "communit");
    }
    FEATURES.iter().find(|feature| feature.name == column).map_or(column, |feature| feature.meaning).into()
}

/// A group's name, and what its features describe.
pub fn group_words(group: FeatureGroup) -> (&'static str, &'static str) {
    use FeatureGroup::{Communities, Paper, User};
    match group {
        Paper(Group::Evolution) => ("Evolution", "how fast the hashtag has grown, and by how many people"),
        Paper(Group::Network) => ("Network", "its adopters’ audiences, and the follows among them"),
        Paper(Group::Geography) => ("Geography", "how widely its adopters are spread"),
        Paper(Group::Conductance) => {
            ("Conductance", "how much of its audience is still to adopt, and the trend in that")
        }
        Communities => ("Communities", "the features of geography, over the communities found in the graph"),
        User => ("Your columns", "the numbers that you added to features.csv"),
    }
}
