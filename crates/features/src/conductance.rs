//! Group C: the share of the adopters' follows that lead outside, and how fast it changes.
//!
//! Posts are counted from 0 here, and from 1 in docs/method.md.

use groundswell_core::{Micros, seconds};

use crate::cascade::{EarlyPost, Edge};
use crate::statistics::standard_deviation;

/// Below this many posts, windows shrink in proportion so that they stay distinct.
const FULL_WINDOWS_FROM: usize = 300;

/// The share of a set's `volume` of follows that leave it, when `inside` of them do not.
pub fn conductance(volume: u64, inside: u64) -> f64 {
    if volume == 0 { 1.0 } else { (volume - inside) as f64 / volume as f64 }
}

/// The conductance and the time at each post.
pub(crate) struct Conductance {
    pub(crate) c: Vec<f64>,
    t: Vec<Micros>,
}

impl Conductance {
    pub(crate) fn new(posts: &[EarlyPost], followers: &[u32], edges: &[Edge]) -> Self {
        let (mut adopters, mut volume, mut inside) = (0, 0, 0);
        let after_each_post = posts.iter().map(|post| {
            if post.adopter as usize == adopters {
                volume += u64::from(followers[adopters]);
                inside += edges[inside..].iter().take_while(|edge| edge.later() == adopters).count();
                adopters += 1;
            }
            conductance(volume, inside as u64)
        });
        Self { c: after_each_post.collect(), t: posts.iter().map(|post| post.time).collect() }
    }

    /// The standard deviation of a derivative over the last w(100) posts.
    pub(crate) fn recent_deviation(&self, derivative: impl Fn(usize) -> f64) -> f64 {
        let recent = self.c.len().saturating_sub(self.w(100))..self.c.len();
        standard_deviation(&Vec::from_iter(recent.map(derivative)))
    }

    /// Posts a second over the window of `d1(n, k)`.
    pub(crate) fn posting_rate(&self, k: usize) -> f64 {
        let last = self.c.len() - 1;
        (last - self.b(last, k)) as f64 / self.gap(last, self.b(last, k))
    }

    /// The length of the window that is k posts long in a large cascade.
    fn w(&self, k: usize) -> usize {
        (k * self.c.len().min(FULL_WINDOWS_FROM)).div_ceil(FULL_WINDOWS_FROM)
    }

    /// The post with which that window begins, when it ends at post i.
    fn b(&self, i: usize, k: usize) -> usize {
        i.saturating_sub(self.w(k))
    }

    /// The first derivative at post i.
    pub(crate) fn d1(&self, i: usize, k: usize) -> f64 {
        (self.c[i] - self.c[self.b(i, k)]) / self.gap(i, self.b(i, k))
    }

    /// The second derivative at post i.
    pub(crate) fn d2(&self, i: usize) -> f64 {
        (self.d1(i, 50) - self.d1(i, 100)) / self.gap(self.b(i, 50), self.b(i, 100))
    }

    /// The seconds between two posts, and at least one.
    fn gap(&self, later: usize, earlier: usize) -> f64 {
        seconds(self.t[later] - self.t[earlier]).max(1.0)
    }
}
