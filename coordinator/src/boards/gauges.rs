//! A board's metrics.

use groundswell_core::{Micros, seconds};
use groundswell_proto::v1::Board;
use groundswell_rpc::micros::of_timestamp;
use metrics::{counter, gauge};

/// `lag` is how far the board's present is behind the clock.
pub(super) fn report(board: &Board, lag: Option<Micros>) {
    let (label, counts) = ([("board", board.name.clone())], board.counts.unwrap_or_default());
    let model_age =
        board.as_of.zip(board.model_time).map(|(now, then)| of_timestamp(now) - of_timestamp(then));
    let backlog = board.webhooks.iter().map(|webhook| counts.alerts.saturating_sub(webhook.delivered)).max();
    let gauges = [
        ("groundswell_board_lag_seconds", lag.map(seconds)),
        ("groundswell_board_stale", Some(board.stale.into())),
        ("groundswell_board_model_age_seconds", model_age.map(seconds)),
        ("groundswell_board_hashtags", Some(counts.hashtags as f64)),
        ("groundswell_board_memory_bytes", Some(board.memory_bytes as f64)),
        ("groundswell_board_disk_bytes", Some(board.disk_bytes as f64)),
        ("groundswell_board_webhook_backlog", Some(backlog.unwrap_or(0) as f64)),
    ];
    for (name, value) in gauges {
        if let Some(value) = value {
            gauge!(name, &label).set(value);
        }
    }
    let counters = [
        ("groundswell_board_posts_total", counts.posts),
        ("groundswell_board_skipped_records_total", counts.skipped_records),
        ("groundswell_board_alerts_total", counts.alerts),
        ("groundswell_board_gaps_total", counts.gaps),
        ("groundswell_board_forgotten_hashtags_total", counts.forgotten_hashtags),
    ];
    counters.into_iter().for_each(|(name, total)| counter!(name, &label).absolute(total));
}

/// Clears the gauges of a board that was stopped on purpose, so that no alert rule goes on firing for it.
pub(super) fn clear(name: &str) {
    let time = Some(prost_types::Timestamp::default());
    report(&Board { name: name.into(), as_of: time, model_time: time, ..Board::default() }, Some(0));
}
