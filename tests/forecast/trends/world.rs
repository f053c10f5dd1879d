//! The made-up world's settings, its trend model, and the rows of results.

use serde_json::Value;

use crate::common::{GRAPH, Prepared, Sandbox};

pub const SETTINGS: &str = "--horizon 1d --predict-at 4 --viral-at 15";
pub const TREND_MODEL: &str = "--model trend/model.gsm";

/// A made-up world, and a trend model that was trained on it and its graph.
pub fn trained() -> Sandbox {
    static FILES: Prepared = Prepared::new();
    FILES.copy(|| {
        let sandbox = Sandbox::with_world();
        sandbox.ok(&format!("train --posts posts.csv {GRAPH} {SETTINGS} --out trend"));
        sandbox
    })
}

/// A row's time, in Unix seconds.
pub fn seconds(row: &Value, column: &str) -> i64 {
    row[column].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second()
}

/// A row of history.csv or an alert, as predictions.csv would have it.
pub fn as_prediction(row: &Value) -> Value {
    let mut row = row.clone();
    row.as_object_mut().unwrap().retain(|key, _| key != "time" && key != "id");
    row
}
