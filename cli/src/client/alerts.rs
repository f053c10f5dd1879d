//! Prints the alerts of `watch`, each as a line of JSON.

use std::io;

use groundswell_core::rfc3339;
use groundswell_proto::v1::Alert;
use groundswell_rpc::micros;
use serde::Serialize;

use crate::terminal::print_json;

/// An alert's line of JSON. Its keys are the columns of predictions.csv, after the id.
#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    hashtag: &'a str,
    probability: f64,
    expected_posts: u64,
    expected_low: u64,
    expected_high: u64,
    posts: u64,
    reached_at: String,
    drivers: &'a str,
    #[serde(flatten)]
    trend: Option<TrendKeys>,
}

#[derive(Serialize)]
struct TrendKeys {
    usual_posts: f64,
    target: u64,
    time: String,
}

pub(super) fn print_alert(alert: &Alert) -> io::Result<()> {
    let Alert { probability, expected_posts, expected_low, expected_high, posts, reach_time, .. } = *alert;
    let text = |time| rfc3339(micros::of_timestamp(time));
    let line = Line {
        id: &alert.id,
        hashtag: &alert.hashtag,
        probability,
        expected_posts,
        expected_low,
        expected_high,
        posts,
        reached_at: reach_time.map(text).unwrap_or_default(),
        drivers: &alert.drivers,
        trend: alert.time.map(|time| TrendKeys {
            usual_posts: alert.usual_posts,
            target: alert.target,
            time: text(time),
        }),
    };
    print_json(&serde_json::to_string(&line)?)
}
