//! What is known of one hashtag: from its posts, and from the shards.

use groundswell_core::Micros;

use crate::conductance::Conductance;
use crate::statistics::ratio;

/// A hashtag's first posts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cascade {
    /// The posts, in time order.
    pub posts: Vec<EarlyPost>,
    /// Where its users were known to be at each threshold that it reached, rising.
    pub thresholds: Vec<Geographies>,
    /// Its users' communities at post n, if those are wanted.
    pub communities: Option<Geographies>,
}

/// One of a hashtag's first posts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EarlyPost {
    /// When it was posted.
    pub time: Micros,
    /// Its author's rank: how many adopters came before them.
    pub adopter: u32,
    /// Whether it is a repost.
    pub is_repost: bool,
    /// How many distinct users it mentions.
    pub mentions: u32,
    /// How many posts the whole platform had seen before it.
    pub platform_posts: u64,
}

/// Where a cascade's users were known to be at one of its posts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geographies {
    /// The number of that post.
    pub posts: u32,
    /// The geography of each adopter so far, numbered in order of first appearance.
    pub of_adopters: Vec<Option<u32>>,
    /// Reposts that stay within a geography.
    pub local_reposts: Share,
    /// Mentions that stay within a geography.
    pub local_mentions: Share,
}

/// How many pairs of users share a geography, of those in which both have one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    /// Pairs that share one.
    pub same: usize,
    /// Pairs in which both users have one.
    pub located: usize,
}

impl Share {
    pub(crate) fn ratio(self) -> f64 {
        ratio(self.same, self.located)
    }

    /// Counts a pair by its users' geographies.
    #[inline]
    pub fn count(&mut self, one: Option<u32>, other: Option<u32>) {
        let located = one.is_some() && other.is_some();
        self.located += usize::from(located);
        self.same += usize::from(located && one == other);
    }
}

/// A follow between two adopters, by their ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    /// Who is followed.
    pub followee: u32,
    /// Who follows.
    pub follower: u32,
}

impl Edge {
    /// The adopter whose first post brings the edge inside.
    #[inline]
    pub fn later(self) -> usize {
        self.followee.max(self.follower) as usize
    }
}

/// The sum of the shards' answers for one cascade.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdopterGraph {
    followers: Vec<u32>,
    /// Sorted by [`Edge::later`], so that the edges among the first adopters are a prefix. Within that,
    /// the order is that of the workers' answers, and no feature may depend on it.
    edges: Vec<Edge>,
}

impl AdopterGraph {
    /// Takes each adopter's follower count, and the edges between adopters in any order.
    pub fn new(followers: Vec<u32>, unsorted: &[Edge]) -> Self {
        let mut next = vec![0; followers.len() + 1];
        unsorted.iter().for_each(|edge| next[edge.later() + 1] += 1);
        (1..next.len()).for_each(|rank| next[rank] += next[rank - 1]);
        let mut edges = vec![Edge::default(); unsorted.len()];
        for &edge in unsorted {
            edges[next[edge.later()]] = edge;
            next[edge.later()] += 1;
        }
        Self { followers, edges }
    }

    /// Each adopter's follower count.
    pub fn followers(&self) -> &[u32] {
        &self.followers
    }

    /// The edges, sorted by [`Edge::later`] and in no fixed order within that.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The conductance after each of the adopters' posts.
    pub fn conductance_after_each(&self, posts: &[EarlyPost]) -> Vec<f64> {
        Conductance::new(posts, &self.followers, &self.edges).c
    }

    /// The adopters' followers, summed.
    pub fn volume(&self) -> u64 {
        self.followers.iter().map(|&count| u64::from(count)).sum()
    }

    /// The edges with both ends among the adopters.
    pub fn inside(&self) -> u64 {
        self.edges.len() as u64
    }

    pub(crate) fn among_first(&self, adopters: usize) -> (&[u32], &[Edge]) {
        let edges = self.edges.partition_point(|edge| edge.later() < adopters);
        (&self.followers[..adopters], &self.edges[..edges])
    }
}
