//! The features that follow the paper's 29, which docs/nth-post.md defines.
//!
//! Most are sums or means in which a post's weight decays with its age at the nth post, on a time scale
//! tied to the horizon. They use ages and counts within the cascade only, so none can tell the date.

use std::ops::Range;

use groundswell_core::seconds;

use super::{DecayWeights, Replay};
use crate::cascade::EarlyPost;
use crate::statistics::standard_deviation;

impl DecayWeights {
    pub(crate) fn pace(&self) -> f64 {
        self.0.iter().sum()
    }

    pub(crate) fn sum(&self, value_of_post: impl Fn(usize) -> f64) -> f64 {
        self.0.iter().enumerate().map(|(post, weight)| weight * value_of_post(post)).sum()
    }

    pub(crate) fn mean(&self, value_of_post: impl Fn(usize) -> f64) -> f64 {
        self.sum(value_of_post) / self.pace()
    }
}

impl Replay<'_> {
    /// Weights that decay over one horizon.
    pub(crate) fn weights(&self) -> &DecayWeights {
        self.shared.weights.get_or_init(|| self.weights_over(1.0))
    }

    pub(crate) fn weights_over(&self, horizons: f64) -> DecayWeights {
        let time_scale = horizons * self.horizon_seconds();
        DecayWeights((0..self.posts.len()).map(|post| (-self.age_of(post) / time_scale).exp()).collect())
    }

    /// The post with which the last half begins.
    pub(crate) fn half(&self) -> usize {
        self.posts.len() / 2
    }

    /// The post with which the last quarter begins.
    pub(crate) fn last_quarter(&self) -> usize {
        self.last().saturating_sub((self.posts.len() / 4).max(2))
    }

    pub(crate) fn acceleration(&self) -> f64 {
        // Keeps the ratio finite when many posts share one time.
        let moment = self.horizon_seconds() / 1000.0;
        let last_half = self.age_of(self.half());
        ((self.age_of(0) - last_half + moment) / (last_half + moment)).ln()
    }

    pub(crate) fn burstiness(&self) -> f64 {
        let gaps = Vec::from_iter(self.posts.windows(2).map(|pair| seconds(pair[1].time - pair[0].time)));
        let mean_gap = self.age_of(0) / self.last() as f64;
        if mean_gap > 0.0 { standard_deviation(&gaps) / mean_gap } else { 0.0 }
    }

    pub(crate) fn platform_share_since(&self, post: usize) -> f64 {
        let all_posts = self.posts[self.last()].platform_posts - self.posts[post].platform_posts + 1;
        (self.last() - post + 1) as f64 / all_posts as f64
    }

    /// 1 for an adopter's first post, and 0 for a later one.
    pub(crate) fn is_first(&self, post: usize) -> f64 {
        let firsts = self.shared.is_first.get_or_init(|| {
            let mut adopters = 0;
            let is_first = |post: &EarlyPost| {
                let is_first = post.adopter == adopters;
                adopters += u32::from(is_first);
                is_first
            };
            self.posts.iter().map(is_first).collect()
        });
        firsts[post].into()
    }

    /// The followers whom a post newly reaches.
    pub(crate) fn reached(&self, post: usize) -> f64 {
        self.is_first(post) * f64::from(self.followers[self.author(post)])
    }

    pub(crate) fn reach_growth(&self) -> f64 {
        let joined = |posts: Range<usize>| {
            1.0 + posts.map(|post| self.is_first(post) + self.reached(post)).sum::<f64>()
        };
        (joined(self.half()..self.posts.len()) / joined(0..self.half())).ln()
    }

    pub(crate) fn log_followers(&self) -> &[f64] {
        let logarithms = || self.followers.iter().map(|&count| f64::from(count).ln_1p()).collect();
        self.shared.log_followers.get_or_init(logarithms)
    }

    pub(crate) fn recent_isolated(&self) -> f64 {
        let mut isolated = vec![true; self.adopters()];
        for edge in self.edges {
            isolated[edge.follower as usize] = false;
            isolated[edge.followee as usize] = false;
        }
        self.weights().mean(|post| isolated[self.author(post)].into())
    }

    pub(crate) fn recent_log_exposures(&self) -> f64 {
        let mut exposures = vec![0u32; self.adopters()];
        for edge in self.edges {
            exposures[edge.follower as usize] += u32::from(edge.followee < edge.follower);
        }
        self.weights().mean(|post| f64::from(exposures[self.author(post)]).ln_1p())
    }

    fn horizon_seconds(&self) -> f64 {
        seconds(self.parameters.horizon.max(1))
    }
}
