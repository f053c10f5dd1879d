//! Forecasts through the real binary: features that do not leak, `predict` and `watch`.

mod dates;
mod leak;
mod memory;
mod predict;
mod retries;
mod trends;
mod versions;
mod watch;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::common::{GRAPH, Prepared, Sandbox};

/// With these, the made-up world gives the forecaster's correction its full weight.
const METHOD: &str = "--predict-at 10 --viral-at 40 --horizon 3d";
const MODEL: &str = "--model trained/model.gsm";
const DAY: i64 = 86_400;

/// Each hashtag's probability, time of reaching n, and drivers.
type Forecasts = BTreeMap<String, (f64, String, String)>;

/// A made-up world, and a model trained on it.
fn trained() -> Sandbox {
    static FILES: Prepared = Prepared::new();
    FILES.copy(|| {
        let sandbox = Sandbox::with_world();
        train(&sandbox, &format!("{GRAPH} --posts posts.csv"), "");
        sandbox
    })
}

fn train(sandbox: &Sandbox, extraction: &str, training: &str) {
    sandbox.ok(&format!("extract {extraction} {METHOD} --out trained"));
    sandbox.ok(&format!("train trained {training} --out trained"));
}

/// The rows of the world's posts.csv, which are in time order.
struct Posts {
    header: String,
    rows: Vec<String>,
}

impl Posts {
    fn of(sandbox: &Sandbox) -> Self {
        let mut rows: Vec<String> =
            sandbox.read("posts.csv").lines().map(|line| format!("{line}\n")).collect();
        let header = rows.remove(0);
        assert_eq!(header, "time,user,hashtags,repost_of,mentions\n");
        assert!(rows.is_sorted_by_key(|row| time(row)));
        Self { header, rows }
    }

    /// A file of some rows.
    fn file(&self, rows: &[String]) -> String {
        self.header.clone() + &rows.concat()
    }

    /// A file of the posts of one day, counted from 0. Two files in three also repeat some earlier posts.
    fn overlapping_day(&self, day: i64) -> String {
        let up_to = |seconds| self.rows.partition_point(|row| time(row) < time(&self.rows[0]) + seconds);
        let overlap = day % 3 * DAY * 2 / 3;
        self.file(&self.rows[up_to(day * DAY - overlap)..up_to((day + 1) * DAY)])
    }

    fn change_times(&mut self, change: impl Fn(i64) -> i64) {
        for row in &mut self.rows {
            *row = format!("{},{}", change(time(row)), row.split_once(',').unwrap().1);
        }
    }

    /// The index of a hashtag's nth post.
    fn nth_of(&self, hashtag: &str, n: usize) -> usize {
        let has_it = |row: &str| row.split(',').nth(2).unwrap().split(' ').any(|it| it == &hashtag[1..]);
        (0..self.rows.len()).filter(|&index| has_it(&self.rows[index])).nth(n - 1).unwrap()
    }
}

fn time(row: &str) -> i64 {
    row.split(',').next().unwrap().parse().unwrap()
}

/// The rows of the predictions.csv in a folder, in order, as `watch` would write them.
fn predictions(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    sandbox.rows(&format!("{folder}/predictions.csv"))
}

fn forecasts(rows: &[Value]) -> Forecasts {
    let entry = |row: &Value| {
        let text = |key: &str| row[key].as_str().unwrap().to_owned();
        (text("hashtag"), (row["probability"].as_f64().unwrap(), text("reached_at"), text("drivers")))
    };
    let forecasts: Forecasts = rows.iter().map(entry).collect();
    assert_eq!(forecasts.len(), rows.len(), "a hashtag has two forecasts");
    forecasts
}

/// What one `predict --all` makes of some input.
fn all_at_once(sandbox: &Sandbox, input: &str) -> Forecasts {
    sandbox.ok(&format!("predict {input} {MODEL} --all --out at-once"));
    let forecasts = forecasts(&predictions(sandbox, "at-once"));
    assert!(forecasts.len() > 30);
    forecasts
}
