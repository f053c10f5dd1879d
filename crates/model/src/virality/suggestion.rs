//! What to change when a dataset has too few outcomes for a backtest.

use groundswell_core::{Micros, SECOND};
use groundswell_dataset::Row;

use crate::backtest_positives;
use crate::virality::history::History;

/// Settings that were tried on the data and allow a backtest, or else advice on how to get more rows.
pub(crate) fn suggestion(history: &History) -> String {
    let History { dataset, settings, .. } = history;
    if let Some(suggestion) = dataset.summary.as_ref().and_then(|summary| summary.suggestion.clone()) {
        return suggestion;
    }
    if let Some(viral_at) = workable_threshold(history) {
        return format!("keep the horizon and use --viral-at {viral_at}");
    }
    if let Some(horizon) = workable_horizon(history) {
        return format!("use --horizon {horizon} --viral-at {}", settings.viral_at);
    }
    let times = || dataset.rows.iter().filter_map(|row| row.reached_at);
    let span = times().max().unwrap_or(0).saturating_sub(times().min().unwrap_or(0));
    let tenth = round_horizons().take_while(|(length, _)| *length <= span / 10).last();
    let shorter = tenth.filter(|(length, _)| *length < settings.horizon_micros);
    let horizon = shorter.map(|(_, text)| format!(" --horizon {text}")).unwrap_or_default();
    let lower = (settings.predict_at / 2).max(2);
    format!("give more posts, or get more rows with --predict-at {lower} --viral-at {}{horizon}", 2 * lower)
}

/// The highest of a few percentiles of size that would allow a backtest as M.
fn workable_threshold(History { cases, settings, .. }: &History) -> Option<u64> {
    let mut sizes: Vec<u64> = cases.iter().map(|case| case.posts_at_horizon).collect();
    sizes.sort_unstable();
    let thresholds =
        [90, 80, 70, 50].iter().filter_map(|percentile| sizes.get(sizes.len() * percentile / 100));
    thresholds.copied().find(|&viral_at| {
        let outcomes = cases.iter().map(|case| (case.reached_at, case.posts_at_horizon >= viral_at));
        backtest_positives(outcomes, settings.horizon_micros) > 0
    })
}

/// The nearest horizon that would allow a backtest. The time of a hashtag's Mth post gives its outcome for any horizon.
fn workable_horizon(history: &History) -> Option<String> {
    let works = |horizon: Micros| {
        let outcome = |row: &Row| {
            let reached_at = row.reached_at?;
            let end = reached_at.saturating_add(horizon);
            (end <= history.last_post).then_some((reached_at, row.viral_at.is_some_and(|time| time <= end)))
        };
        backtest_positives(history.dataset.rows.iter().filter_map(outcome), horizon) > 0
    };
    let workable = round_horizons().filter(|(length, _)| works(*length));
    workable.min_by_key(|(length, _)| length.abs_diff(history.settings.horizon_micros)).map(|(_, text)| text)
}

/// Horizons that a person would choose, rising, each with its form for `--horizon`.
pub fn round_horizons() -> impl Iterator<Item = (Micros, String)> {
    let units: [(&str, Micros, &[Micros]); 3] = [
        ("m", 60, &[1, 5, 15, 30]),
        ("h", 3600, &[1, 3, 6, 12]),
        ("d", 86_400, &[1, 2, 3, 5, 7, 14, 30, 60, 90, 180, 365, 730]),
    ];
    units.into_iter().flat_map(|(unit, seconds, counts)| {
        counts.iter().map(move |count| (count * seconds * SECOND, format!("{count}{unit}")))
    })
}
