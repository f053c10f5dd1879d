//! The features that follow the paper's, against values worked out on paper.

use std::f64::consts::LN_2;

use groundswell_core::{Micros, SECOND};
use groundswell_features::*;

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
    let parameters = Parameters { heavy_at: 3_000, horizon: 100 * SECOND };
    all_features(&Replay::new(&Cascade { posts, ..Cascade::default() }, &geographies, &graph, parameters))
}

#[test]
fn a_small_cascade_worked_out_on_paper() {
    let features = example(0, 0);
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
        let column = column(name);
        assert!((features[column] - value).abs() < 1e-12, "{name} is {}", features[column]);
    }
}

#[test]
fn no_feature_tells_the_date() {
    assert_eq!(example(1_700_000_000 * SECOND, 5_000_000), example(0, 0));
}
