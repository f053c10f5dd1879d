//! The features of a hashtag's first posts, as plain maths: no files, no sockets.
//!
//! A [`Cascade`] is what the posts say, and an [`AdopterGraph`] is what the shards say of its adopters.
//! A [`Replay`] joins the two as they stood at any post, and gives the features that
//! docs/method.md defines. Adopters are known only by rank, and geographies in order of appearance,
//! so nothing here depends on how one load happened to number them.

mod cascade;
mod conductance;
mod forecast;
mod geography;
mod network;

pub use cascade::{AdopterGraph, Cascade, EarlyPost, Edge, Geographies, Share};
pub use forecast::EXTRA_COLUMNS;

use conductance::Conductance;
use groundswell_core::{Micros, seconds};

/// A cascade and its part of the graph, as they stood at one post.
pub struct Replay<'a> {
    posts: &'a [EarlyPost],
    geographies: &'a Geographies,
    /// The follower count of each adopter so far.
    followers: &'a [u32],
    /// The edges between them.
    edges: &'a [Edge],
    /// For each of them, whether nobody that they follow adopted earlier.
    self_initiated: Vec<bool>,
    conductance: Conductance,
}

impl<'a> Replay<'a> {
    /// Replays `cascade` up to the post at which `geographies` were noted.
    pub fn new(cascade: &'a Cascade, geographies: &'a Geographies, graph: &'a AdopterGraph) -> Self {
        let posts = &cascade.posts[..geographies.posts as usize];
        let (followers, edges) = graph.among_first(geographies.of_adopters.len());
        Self {
            posts,
            geographies,
            followers,
            edges,
            self_initiated: network::self_initiated(followers.len(), edges),
            conductance: Conductance::new(posts, followers, edges),
        }
    }

    /// The paper's 29 features: groups E, N, G and C. Adopters with `heavy_at` followers are heavy.
    pub fn paper_features(&self, heavy_at: u32) -> [f64; 29] {
        let groups =
            [&self.evolution()[..], &self.network(heavy_at), &self.geography(), &self.conductance.features()]
                .concat();
        std::array::from_fn(|column| groups[column])
    }

    /// The features named by [`EXTRA_COLUMNS`], for forecasts that look `horizon` ahead.
    pub fn extra_features(&self, horizon: Micros) -> Vec<f64> {
        forecast::features(self, horizon)
    }

    /// The conductance after each post.
    pub fn conductance(&self) -> &[f64] {
        self.conductance.series()
    }

    fn evolution(&self) -> [f64; 4] {
        let reposts = self.posts.iter().filter(|post| post.is_repost).count();
        let mentions: u64 = self.posts.iter().map(|post| u64::from(post.mentions)).sum();
        let time_to_threshold = self.posts[self.posts.len() - 1].time - self.posts[0].time;
        [self.followers.len() as f64, reposts as f64, mentions as f64, seconds(time_to_threshold)]
    }
}

/// The share of a set's `volume` of follows that leave it, when `inside` of them do not.
pub fn conductance(volume: u64, inside: u64) -> f64 {
    if volume == 0 { 1.0 } else { (volume - inside) as f64 / volume as f64 }
}

/// A ratio of counts, which is 0 when there is nothing to divide by.
fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
