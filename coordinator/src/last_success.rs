//! When each kind of job, and a backup, last succeeded. The journal keeps that, so it outlasts restarts and the jobs.

use groundswell_core::Result;
use prost_types::Timestamp;

use crate::disk::Store;

pub(crate) const BACKUP: &str = "backup";
const PREFIX: &str = "success/";

/// Sets the metric for a success, and returns the change to the journal that stores it.
pub(crate) fn record(kind: &str, time: Timestamp) -> (String, Option<Vec<u8>>) {
    report(kind, time.seconds);
    (format!("{PREFIX}{kind}"), Some(time.seconds.to_string().into()))
}

pub(crate) fn get(store: &Store, kind: &str) -> Result<Option<Timestamp>> {
    let seconds = store.get(&format!("{PREFIX}{kind}"))?.and_then(|value| parse(&value));
    Ok(seconds.map(|seconds| Timestamp { seconds, nanos: 0 }))
}

/// Sets the metrics for the successes from before this process started.
pub(crate) fn report_stored(store: &Store) -> Result<()> {
    for entry in store.entries(PREFIX) {
        let (key, value) = entry?;
        if let Some(seconds) = parse(&value) {
            report(&key[PREFIX.len()..], seconds);
        }
    }
    Ok(())
}

fn parse(value: &[u8]) -> Option<i64> {
    str::from_utf8(value).ok()?.parse().ok()
}

fn report(kind: &str, seconds: i64) {
    metrics::gauge!("groundswell_last_success_timestamp_seconds", "kind" => kind.to_owned())
        .set(seconds as f64);
}
