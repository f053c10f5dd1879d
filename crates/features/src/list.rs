//! The one list of features: each one's name, group and value, in the order of features.csv.

use std::ops::Range;

use crate::replay::Replay;
use crate::statistics::{entropy, ratio, standard_deviation};
use Group::{Conductance, Evolution, Geography, Network};

/// One column of features.csv.
pub struct Feature {
    /// Its name.
    pub name: &'static str,
    /// Its group, if it is one of the paper's.
    pub group: Option<Group>,
    /// What it measures, in a few words for a reader of the report.
    pub meaning: &'static str,
    /// Its value.
    pub value: fn(&Replay) -> f64,
}

/// The paper's features, which docs/method.md defines, and then those of docs/nth-post.md.
#[rustfmt::skip]
pub const FEATURES: [Feature; 55] = [
    paper(Evolution, "adopters", "Number of adopters", |it| it.adopters() as f64),
    paper(Evolution, "reposts", "Number of reposts", |it| it.reposts()),
    paper(Evolution, "mentions", "Number of mentions", |it| it.mentions()),
    paper(Evolution, "seconds_to_threshold", "Time taken to reach the threshold", |it| it.age_of(0)),
    paper(Network, "heavy_adopters", "Adopters with many followers", |it| it.heavy_adopters()),
    paper(Network, "adopter_followers", "Followers of all adopters", |it| it.adopter_followers()),
    paper(Network, "edges", "Follows among adopters", |it| it.edges.len() as f64),
    paper(Network, "density", "Follows among adopters, per adopter",
        |it| ratio(it.edges.len(), it.adopters())),
    paper(Network, "self_initiated", "Adopters who followed no earlier one",
        |it| it.initiators().count() as f64),
    paper(Network, "self_initiated_followers", "Followers of unprompted adopters",
        |it| it.initiators().map(u64::from).sum::<u64>() as f64),
    paper(Network, "self_initiated_ratio", "Share of adopters who were unprompted",
        |it| ratio(it.initiators().count(), it.adopters())),
    paper(Network, "component_ratio", "Clusters per adopter",
        |it| ratio(it.components().len(), it.adopters())),
    paper(Network, "largest_component", "Size of the largest cluster", |it| it.component(0) as f64),
    paper(Network, "second_to_largest", "Second cluster against the largest",
        |it| ratio(it.component(1), it.component(0))),
    paper(Geography, "geographies", "Geographies reached", |it| it.adopters_by_geography().len() as f64),
    paper(Geography, "self_initiated_geography_ratio", "Share of geographies that began unprompted",
        |it| it.self_initiated_geography_ratio()),
    paper(Geography, "cross_geography_edge_ratio", "Share of follows across geographies",
        |it| it.cross_geography_edge_ratio()),
    paper(Geography, "adoption_entropy", "Spread of adopters over geographies",
        |it| entropy(it.adopters_by_geography())),
    paper(Geography, "posting_entropy", "Spread of posts over geographies",
        |it| entropy(&it.posts_by_geography())),
    paper(Geography, "intra_geography_reposts", "Share of reposts within a geography",
        |it| it.geographies.local_reposts.ratio()),
    paper(Geography, "intra_geography_mentions", "Share of mentions within a geography",
        |it| it.geographies.local_mentions.ratio()),
    paper(Conductance, "conductance", "Conductance", |it| it.conductance.c[it.last()]),
    paper(Conductance, "conductance_d1_20", "Conductance trend, shortest window",
        |it| it.conductance.d1(it.last(), 20)),
    paper(Conductance, "conductance_d1_50", "Conductance trend, short window",
        |it| it.conductance.d1(it.last(), 50)),
    paper(Conductance, "conductance_d1_100", "Conductance trend, long window",
        |it| it.conductance.d1(it.last(), 100)),
    paper(Conductance, "conductance_d1_250", "Conductance trend, longest window",
        |it| it.conductance.d1(it.last(), 250)),
    paper(Conductance, "conductance_d2", "Acceleration of conductance", |it| it.conductance.d2(it.last())),
    paper(Conductance, "conductance_d1_stdev", "Unsteadiness of conductance’s trend",
        |it| it.conductance.recent_deviation(|i| it.conductance.d1(i, 50))),
    paper(Conductance, "conductance_d2_stdev", "Unsteadiness of conductance’s acceleration",
        |it| it.conductance.recent_deviation(|i| it.conductance.d2(i))),
    extra("rate_20", |it| it.conductance.posting_rate(20)),
    extra("rate_50", |it| it.conductance.posting_rate(50)),
    extra("rate_100", |it| it.conductance.posting_rate(100)),
    extra("rate_250", |it| it.conductance.posting_rate(250)),
    extra("pace", |it| it.weights().pace()),
    extra("pace_slow", |it| it.weights_over(3.0).pace()),
    extra("pace_4", |it| it.weights_over(1.0 / 4.0).pace()),
    extra("pace_16", |it| it.weights_over(1.0 / 16.0).pace()),
    extra("pace_64", |it| it.weights_over(1.0 / 64.0).pace()),
    extra("seconds_last_half", |it| it.age_of(it.half())),
    extra("seconds_last_quarter", |it| it.age_of(it.last_quarter())),
    extra("acceleration", |it| it.acceleration()),
    extra("burstiness", |it| it.burstiness()),
    extra("platform_share", |it| it.platform_share_since(0)),
    extra("platform_share_last_half", |it| it.platform_share_since(it.half())),
    extra("platform_share_last_quarter", |it| it.platform_share_since(it.last_quarter())),
    extra("recent_new_authors", |it| it.weights().mean(|post| it.is_first(post))),
    extra("recent_reposts", |it| it.weights().mean(|post| it.posts[post].is_repost.into())),
    extra("recent_log_followers", |it| it.weights().mean(|post| it.log_followers()[it.author(post)])),
    extra("recent_isolated", |it| it.recent_isolated()),
    extra("recent_log_exposures", |it| it.recent_log_exposures()),
    extra("log_followers_stdev", |it| standard_deviation(it.log_followers())),
    extra("most_followers", |it| it.followers.iter().copied().max().unwrap_or(0).into()),
    extra("reach", |it| it.weights().sum(|post| it.reached(post))),
    extra("reach_16", |it| it.weights_over(1.0 / 16.0).sum(|post| it.reached(post))),
    extra("reach_growth", |it| it.reach_growth()),
];

/// The names of the paper's features, with which [`FEATURES`] begins.
pub const PAPER_COLUMNS: [&str; 29] = names_from(0);

/// The names of the features that follow them.
pub const EXTRA_COLUMNS: [&str; FEATURES.len() - PAPER_COLUMNS.len()] = names_from(PAPER_COLUMNS.len());

/// Where a feature is in [`FEATURES`]. In a constant, a wrong name fails the build.
pub const fn column(name: &str) -> usize {
    let mut column = 0;
    while !FEATURES[column].name.eq_ignore_ascii_case(name) {
        column += 1;
    }
    column
}

/// The value of every feature.
pub fn all_features(replay: &Replay) -> Vec<f64> {
    FEATURES.iter().map(|feature| (feature.value)(replay)).collect()
}

/// The values of the paper's features.
pub fn paper_features(replay: &Replay) -> [f64; PAPER_COLUMNS.len()] {
    std::array::from_fn(|column| (FEATURES[column].value)(replay))
}

/// The values of one group's features.
pub fn group_features(replay: &Replay, group: Group) -> impl Iterator<Item = f64> {
    FEATURES[group.columns()].iter().map(|feature| (feature.value)(replay))
}

const fn paper(
    group: Group,
    name: &'static str,
    meaning: &'static str,
    value: fn(&Replay) -> f64,
) -> Feature {
    Feature { name, group: Some(group), meaning, value }
}

const fn extra(name: &'static str, value: fn(&Replay) -> f64) -> Feature {
    Feature { name, group: None, meaning: name, value }
}

const fn names_from<const COUNT: usize>(first: usize) -> [&'static str; COUNT] {
    let (mut names, mut index) = ([""; COUNT], 0);
    while index < COUNT {
        names[index] = FEATURES[first + index].name;
        index += 1;
    }
    names
}

/// One of the paper's four groups of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// E: how the hashtag has grown.
    Evolution,
    /// N: the network among its adopters.
    Network,
    /// G: where its adopters are.
    Geography,
    /// C: how open its adopters are to the rest of the graph.
    Conductance,
}

impl Group {
    /// The groups that need a graph.
    pub const OF_THE_GRAPH: [Self; 2] = [Self::Network, Self::Conductance];

    /// The groups, in the order of their columns.
    pub const ALL: [Self; 4] = [Self::Evolution, Self::Network, Self::Geography, Self::Conductance];

    /// The letter that stands for the group in the name of a feature set.
    pub const fn letter(self) -> char {
        match self {
            Self::Evolution => 'E',
            Self::Network => 'N',
            Self::Geography => 'G',
            Self::Conductance => 'C',
        }
    }

    /// Where the group's features are in [`FEATURES`].
    pub fn columns(self) -> Range<usize> {
        let is_member = |feature: &Feature| feature.group == Some(self);
        let first = FEATURES.iter().position(is_member).unwrap_or(0);
        first..first + FEATURES[first..].iter().take_while(|feature| is_member(feature)).count()
    }
}
