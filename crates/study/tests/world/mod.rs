//! Made-up rows whose law is known, for the tests of the study and of its report.

use groundswell_cascade::Counted;
use groundswell_core::SECOND;
use groundswell_dataset::{Dataset, Row, Settings, Summary};
use groundswell_features::EXTRA_COLUMNS;
use groundswell_graph::FollowerBin;
use groundswell_model::seeded;
use groundswell_study::Options;
use rand::RngExt;

pub const CONDUCTANCE: usize = groundswell_features::column("conductance");
const HOUR: i64 = 3600 * SECOND;
const SWEEP: [u32; 3] = [10, 40, 200];

/// Few trees and folds, for speed.
pub fn quick() -> Options {
    Options { folds: Some(4), trees: Some(30), repeats: Some(1), ..Options::default() }
}

/// Adds a column, as a user or `--communities` would.
pub fn add_column(dataset: &mut Dataset, name: &str, mut value: impl FnMut(&Row) -> f64) {
    dataset.extra_columns.push(name.into());
    for row in &mut dataset.rows {
        let value = value(row);
        row.features.push(value);
    }
}

/// n is 20 and M is 100. Final size shows in `conductance` alone, and more clearly as more posts are seen.
pub fn world(rows: i64) -> Dataset {
    let mut random = seeded(1);
    let row = |number: i64| {
        let appeal: f64 = random.random();
        let posts = (20.0 * 8f64.powf(appeal)) as u64 + if appeal > 0.97 { 100 } else { 0 };
        let mut features_at = |seen: u32| -> [f64; 29] {
            let mut features = std::array::from_fn(|_| random.random());
            features[CONDUCTANCE] = appeal + features[CONDUCTANCE] * (10.0 / f64::from(seen)).powi(2);
            features
        };
        let sweep =
            SWEEP.into_iter().filter(|&seen| u64::from(seen) <= posts).map(&mut features_at).collect();
        let mut features = features_at(20).to_vec();
        features.extend(EXTRA_COLUMNS.map(|_| random.random::<f64>()));
        Row {
            hashtag: format!("#tag{number:04}"),
            posts,
            viral: posts >= 100,
            features,
            reached_at: Some(number * HOUR),
            posts_at_horizon: Some(posts),
            viral_at: (posts >= 100).then_some((number + 2) * HOUR),
            conductance: vec![1.0, 0.9, appeal as f32],
            sweep,
        }
    };
    let settings = Settings {
        predict_at: 20,
        viral_at: 100,
        horizon_micros: 5 * HOUR,
        sweep: SWEEP.into(),
        ..Settings::default()
    };
    let mut summary = Summary { settings, curve_posts: vec![1, 10, 20], ..Summary::default() };
    summary.posts.last_micros = (rows + 5) * HOUR;
    summary.graph.follower_bins =
        [(0, 0, 7), (1, 1, 90), (2, 5, 40)].map(|(from, to, users)| FollowerBin { from, to, users }).into();
    summary.geography.top = vec![Counted { name: "Lagos".into(), count: 12 }];
    Dataset {
        rows: (0..rows).map(row).collect(),
        extra_columns: EXTRA_COLUMNS.map(String::from).into(),
        summary: Some(summary),
    }
}
