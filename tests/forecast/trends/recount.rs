//! Recent, usual and target, against a recount that follows their definitions word for word.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::world::seconds;
use crate::common::Sandbox;
use crate::forecast::DAY;

const PREDICT_AT: usize = 3;
const VIRAL_AT: f64 = 6.0;

/// The times of each hashtag's counted posts.
fn counted(posts: &[(i64, u32, u32)], horizon: i64) -> BTreeMap<u32, Vec<i64>> {
    let mut counted: Vec<(i64, u32, u32)> = Vec::new();
    for &(time, author, hashtag) in posts {
        if !counted.iter().any(|&(earlier, a, h)| (a, h) == (author, hashtag) && time - earlier < horizon) {
            counted.push((time, author, hashtag));
        }
    }
    let mut times = BTreeMap::<_, Vec<_>>::new();
    counted.into_iter().for_each(|(time, _, hashtag)| times.entry(hashtag).or_default().push(time));
    times
}

#[test]
fn recent_usual_and_target_equal_a_naive_recount() {
    for (seed, horizon, grain) in [(0, 6 * 3600, 1), (1, DAY, 3600), (2, 3 * DAY, DAY)] {
        let (sandbox, mut random) = (Sandbox::new(), StdRng::seed_from_u64(seed));
        let mut post = || {
            let time = (1_700_000_000 + random.random_range(0..40 * horizon)) / grain * grain;
            (time, random.random_range(0..12), random.random_range(0..8u32).min(random.random_range(0..8)))
        };
        let mut posts = Vec::from_iter((0..1_500).map(|_| post()));
        posts.sort_by_key(|post| post.0);
        let rows = posts.iter().map(|(time, author, hashtag)| format!("{time},{author},h{hashtag}\n"));
        sandbox.write("posts.csv", "time,user,hashtags\n".to_owned() + &String::from_iter(rows));
        let step = horizon / 3;
        sandbox.ok(&format!(
            "predict --posts posts.csv --horizon {horizon} --predict-at {PREDICT_AT} --viral-at {VIRAL_AT} --every {step} --out out"
        ));

        let history = sandbox.rows("out/history.csv");
        let key =
            |row: &serde_json::Value| (seconds(row, "time"), row["hashtag"].as_str().unwrap().to_owned());
        let mut listed = BTreeMap::from_iter(history.iter().map(|row| (key(row), row)));
        let (first, last, memory) = (posts[0].0, posts[posts.len() - 1].0, 7.0 * horizon.max(DAY) as f64);
        for (hashtag, times) in counted(&posts, horizon) {
            let recent_at =
                |now: i64| times.iter().filter(|&&time| now - horizon < time && time <= now).count();
            for now in (first..=last).filter(|now| now % step == 0 && recent_at(*now) >= PREDICT_AT) {
                let row = listed.remove(&(now, format!("#h{hashtag}"))).expect("an active hashtag is listed");
                assert_eq!(row["posts"], recent_at(now), "seed {seed}: {row}");
                let became_active = |&&time: &&i64| time <= now && recent_at(time - 1) < PREDICT_AT;
                assert_eq!(Some(&seconds(row, "reached_at")), times.iter().rfind(became_active), "{row}");
                // There the definition divides by zero.
                if now - horizon == first {
                    continue;
                }
                let weight = |time: i64| (-(now - horizon - time) as f64 / memory).exp();
                let sum: f64 =
                    times.iter().filter(|&&time| time <= now - horizon).map(|&time| weight(time)).sum();
                let usual =
                    if sum > 0.0 { horizon as f64 / memory * sum / (1.0 - weight(first)) } else { 0.0 };
                assert!(
                    (row["usual_posts"].as_f64().unwrap() - usual).abs() <= 1e-9 * usual,
                    "{usual}: {row}"
                );
                assert_eq!(row["target"], VIRAL_AT.max((3.0 * usual).ceil()) as u64, "seed {seed}: {row}");
            }
        }
        assert!(history.len() > 300 && listed.is_empty(), "seed {seed}: {listed:?}");
    }
}
