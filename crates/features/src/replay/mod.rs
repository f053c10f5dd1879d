//! A cascade joined to its part of the graph. The submodules add what each group of features needs.

mod geography;
mod network;
mod recent;

use std::cell::OnceCell;

use groundswell_core::{Micros, seconds};

use crate::cascade::{AdopterGraph, Cascade, EarlyPost, Edge, Geographies};
use crate::conductance::Conductance;

/// The settings that features depend on.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    /// An adopter with this many followers is heavy.
    pub heavy_at: u32,
    /// How far ahead a forecast looks.
    pub horizon: Micros,
}

/// A cascade and its part of the graph, as they stood at one post.
pub struct Replay<'a> {
    pub(crate) posts: &'a [EarlyPost],
    pub(crate) geographies: &'a Geographies,
    /// The follower count of each adopter so far.
    pub(crate) followers: &'a [u32],
    /// The edges between them.
    pub(crate) edges: &'a [Edge],
    pub(crate) conductance: Conductance,
    parameters: Parameters,
    shared: Shared,
}

/// What several features need, worked out when the first of them does.
#[derive(Default)]
struct Shared {
    self_initiated: OnceCell<Vec<bool>>,
    components: OnceCell<Vec<usize>>,
    adopters_by_geography: OnceCell<Vec<usize>>,
    weights: OnceCell<DecayWeights>,
    is_first: OnceCell<Vec<bool>>,
    log_followers: OnceCell<Vec<f64>>,
}

/// Each post's weight: exp(−age / time scale).
pub(crate) struct DecayWeights(Vec<f64>);

impl<'a> Replay<'a> {
    /// Replays `cascade` up to the post at which `geographies` were noted.
    pub fn new(
        cascade: &'a Cascade,
        geographies: &'a Geographies,
        graph: &'a AdopterGraph,
        parameters: Parameters,
    ) -> Self {
        let posts = &cascade.posts[..geographies.posts as usize];
        let (followers, edges) = graph.among_first(geographies.of_adopters.len());
        let conductance = Conductance::new(posts, followers, edges);
        Self { posts, geographies, followers, edges, conductance, parameters, shared: Shared::default() }
    }

    /// The conductance after each post.
    pub fn conductance(&self) -> &[f64] {
        &self.conductance.c
    }

    pub(crate) fn last(&self) -> usize {
        self.posts.len() - 1
    }

    pub(crate) fn adopters(&self) -> usize {
        self.followers.len()
    }

    pub(crate) fn author(&self, post: usize) -> usize {
        self.posts[post].adopter as usize
    }

    /// The seconds from a post to the last.
    pub(crate) fn age_of(&self, post: usize) -> f64 {
        seconds(self.posts[self.last()].time - self.posts[post].time)
    }

    pub(crate) fn reposts(&self) -> f64 {
        self.posts.iter().filter(|post| post.is_repost).count() as f64
    }

    pub(crate) fn mentions(&self) -> f64 {
        self.posts.iter().map(|post| u64::from(post.mentions)).sum::<u64>() as f64
    }
}
