//! Group C: the share of the adopters' follows that lead outside, and how fast it changes.
//!
//! Posts are counted from 0 here, and from 1 in docs/method.md.

use groundswell_core::{Micros, seconds};

use crate::{EarlyPost, Edge, conductance};

/// The windows of the first derivative, in posts.
pub(crate) const WINDOWS: [usize; 4] = [20, 50, 100, 250];

/// Below this many posts, windows shrink in proportion so that they stay distinct.
const FULL_WINDOWS_FROM: usize = 300;

/// The conductance and the time at each post.
pub(crate) struct Conductance {
    c: Vec<f64>,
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

    pub(crate) fn series(&self) -> &[f64] {
        &self.c
    }

    pub(crate) fn features(&self) -> [f64; 8] {
        let last = self.c.len() - 1;
        let [d1_20, d1_50, d1_100, d1_250] = WINDOWS.map(|k| self.d1(last, k));
        let recent = self.c.len().saturating_sub(self.w(100))..self.c.len();
        let d1_stdev = standard_deviation(recent.clone().map(|i| self.d1(i, 50)).collect());
        let d2_stdev = standard_deviation(recent.map(|i| self.d2(i)).collect());
        [self.c[last], d1_20, d1_50, d1_100, d1_250, self.d2(last), d1_stdev, d2_stdev]
    }

    /// Posts a second over the window of `d1(n, k)`.
    pub(crate) fn posting_rate(&self, k: usize) -> f64 {
        let last = self.c.len() - 1;
        (last - self.b(last, k)) as f64 / self.gap(last, self.b(last, k))
    }

    fn w(&self, k: usize) -> usize {
        (k * self.c.len().min(FULL_WINDOWS_FROM)).div_ceil(FULL_WINDOWS_FROM)
    }

    fn b(&self, i: usize, k: usize) -> usize {
        i.saturating_sub(self.w(k))
    }

    fn d1(&self, i: usize, k: usize) -> f64 {
        (self.c[i] - self.c[self.b(i, k)]) / self.gap(i, self.b(i, k))
    }

    fn d2(&self, i: usize) -> f64 {
        (self.d1(i, 50) - self.d1(i, 100)) / self.gap(self.b(i, 50), self.b(i, 100))
    }

    /// The seconds between two posts, and at least one.
    fn gap(&self, later: usize, earlier: usize) -> f64 {
        seconds(self.t[later] - self.t[earlier]).max(1.0)
    }
}

pub(crate) fn standard_deviation(values: Vec<f64>) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}
