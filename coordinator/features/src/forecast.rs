//! The features that follow the paper's 29, which docs/forecasting.md defines.
//!
//! Most are sums or means in which a post's weight fades with its age at the nth post, on a time scale
//! tied to the horizon. They use ages and counts within the cascade only, so none can tell the date.

use groundswell_core::{Micros, seconds};

use crate::conductance::{WINDOWS, standard_deviation};
use crate::{EarlyPost, Replay};

/// The names of the features that follow the paper's 29.
pub const EXTRA_COLUMNS: [&str; 26] = [
    "rate_20",
    "rate_50",
    "rate_100",
    "rate_250",
    "pace",
    "pace_slow",
    "pace_4",
    "pace_16",
    "pace_64",
    "seconds_last_half",
    "seconds_last_quarter",
    "acceleration",
    "burstiness",
    "platform_share",
    "platform_share_last_half",
    "platform_share_last_quarter",
    "recent_new_authors",
    "recent_reposts",
    "recent_log_followers",
    "recent_isolated",
    "recent_log_exposures",
    "log_followers_stdev",
    "most_followers",
    "reach",
    "reach_16",
    "reach_growth",
];

pub(crate) fn features(replay: &Replay, horizon: Micros) -> Vec<f64> {
    let (posts, horizon) = (replay.posts, seconds(horizon.max(1)));
    let [usual, slow, by_4, by_16, by_64] =
        [1.0, 3.0, 1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0].map(|scale| Fading::new(posts, scale * horizon));
    [
        &WINDOWS.map(|k| replay.conductance.posting_rate(k))[..],
        &[&usual, &slow, &by_4, &by_16, &by_64].map(Fading::pace),
        &timing(posts, horizon),
        &audience(replay, &usual, &by_16),
    ]
    .concat()
}

/// Each post's weight: exp(−age / time scale).
struct Fading(Vec<f64>);

impl Fading {
    fn new(posts: &[EarlyPost], time_scale: f64) -> Self {
        let now = posts[posts.len() - 1].time;
        Self(posts.iter().map(|post| (-seconds(now - post.time) / time_scale).exp()).collect())
    }

    fn pace(&self) -> f64 {
        self.0.iter().sum()
    }

    fn sum(&self, value_of_post: impl Fn(usize) -> f64) -> f64 {
        self.0.iter().enumerate().map(|(post, weight)| weight * value_of_post(post)).sum()
    }

    fn mean(&self, value_of_post: impl Fn(usize) -> f64) -> f64 {
        self.sum(value_of_post) / self.pace()
    }
}

fn timing(posts: &[EarlyPost], horizon: f64) -> [f64; 7] {
    let last = posts.len() - 1;
    let (half, quarter) = (posts.len() / 2, last.saturating_sub((posts.len() / 4).max(2)));
    let age = |post: usize| seconds(posts[last].time - posts[post].time);
    let share_since = |post: usize| {
        (last - post + 1) as f64 / (posts[last].platform_posts - posts[post].platform_posts + 1) as f64
    };
    // Keeps the ratio finite when many posts share one time.
    let moment = horizon / 1000.0;
    let acceleration = ((age(0) - age(half) + moment) / (age(half) + moment)).ln();
    let gaps = posts.windows(2).map(|pair| seconds(pair[1].time - pair[0].time)).collect();
    let burstiness = if age(0) > 0.0 { standard_deviation(gaps) / (age(0) / last as f64) } else { 0.0 };
    [
        age(half),
        age(quarter),
        acceleration,
        burstiness,
        share_since(0),
        share_since(half),
        share_since(quarter),
    ]
}

fn audience(replay: &Replay, usual: &Fading, by_16: &Fading) -> [f64; 10] {
    let Replay { posts, followers, edges, .. } = *replay;
    let (mut exposures, mut isolated) = (vec![0u32; followers.len()], vec![true; followers.len()]);
    for edge in edges {
        exposures[edge.follower as usize] += u32::from(edge.followee < edge.follower);
        isolated[edge.follower as usize] = false;
        isolated[edge.followee as usize] = false;
    }
    let mut adopters = 0;
    let is_first = |post: &EarlyPost| {
        let is_first = post.adopter == adopters;
        adopters += u32::from(is_first);
        f64::from(is_first)
    };
    let is_first: Vec<f64> = posts.iter().map(is_first).collect();
    let log_followers: Vec<f64> = followers.iter().map(|&count| f64::from(count).ln_1p()).collect();

    let author = |post: usize| posts[post].adopter as usize;
    let reached = |post: usize| is_first[post] * f64::from(followers[author(post)]);
    let joined =
        |posts: std::ops::Range<usize>| 1.0 + posts.map(|post| is_first[post] + reached(post)).sum::<f64>();
    [
        usual.mean(|post| is_first[post]),
        usual.mean(|post| posts[post].is_repost.into()),
        usual.mean(|post| log_followers[author(post)]),
        usual.mean(|post| isolated[author(post)].into()),
        usual.mean(|post| f64::from(exposures[author(post)]).ln_1p()),
        standard_deviation(log_followers.clone()),
        followers.iter().copied().max().unwrap_or(0).into(),
        usual.sum(reached),
        by_16.sum(reached),
        (joined(posts.len() / 2..posts.len()) / joined(0..posts.len() / 2)).ln(),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::LN_2;

    use groundswell_core::SECOND;

    use super::*;
    use crate::{AdopterGraph, Cascade, Edge, Geographies};

    /// Four posts by adopters 0, 1, 0 and 2, of whom 1 follows 0, with a horizon of 100 seconds.
    fn example(start: Micros, platform_before: u64) -> Vec<f64> {
        let post = |(second, adopter, platform): (i64, u32, u64)| EarlyPost {
            time: start + second * SECOND,
            adopter,
            is_repost: adopter == 1,
            platform_posts: platform_before + platform,
            mentions: 0,
        };
        let posts = [(0, 0, 0), (100, 1, 10), (200, 0, 12), (300, 2, 19)].map(post).to_vec();
        let geographies = Geographies { posts: 4, of_adopters: vec![None; 3], ..Geographies::default() };
        let graph = AdopterGraph::new(vec![7, 0, 3], &[Edge { followee: 0, follower: 1 }]);
        Replay::new(&Cascade { posts, ..Cascade::default() }, &geographies, &graph)
            .extra_features(100 * SECOND)
    }

    #[test]
    fn a_small_cascade_worked_out_on_paper() {
        let features = example(0, 0);
        assert_eq!(features.len(), EXTRA_COLUMNS.len());
        let [first, second, third] = [-3.0, -2.0, -1.0].map(f64::exp);
        let pace = first + second + third + 1.0;
        let expected = [
            ("pace", pace),
            ("seconds_last_half", 100.0),
            ("acceleration", (200.1f64 / 100.1).ln()),
            ("burstiness", 0.0),
            ("platform_share", 4.0 / 20.0),
            ("platform_share_last_half", 2.0 / 8.0),
            ("recent_new_authors", 1.0 - third / pace),
            ("recent_reposts", second / pace),
            ("recent_log_followers", LN_2 * (3.0 * (first + third) + 2.0) / pace),
            ("recent_isolated", 1.0 / pace),
            ("recent_log_exposures", LN_2 * second / pace),
            ("most_followers", 7.0),
            ("reach", 7.0 * first + 3.0),
            ("reach_growth", -LN_2),
        ];
        for (name, value) in expected {
            let column = EXTRA_COLUMNS.iter().position(|&column| column == name).unwrap();
            assert!((features[column] - value).abs() < 1e-12, "{name} is {}", features[column]);
        }
    }

    #[test]
    fn no_feature_tells_the_date() {
        assert_eq!(example(1_700_000_000 * SECOND, 5_000_000), example(0, 0));
    }
}
