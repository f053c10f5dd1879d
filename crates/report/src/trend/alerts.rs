//! The alerts that a trend model would have raised in its backtest.

use groundswell_model::TrendBacktest;
use maud::{Markup, html};

use super::rankings::default_alerts;
use crate::export::Exports;
use crate::numbers::{count, counted, duration, percent};
use crate::table::Table;

pub fn finding(backtest: &TrendBacktest) -> Markup {
    html! {
        @if let Some(record) = default_alerts(backtest) {
            "A threshold of " (percent(record.alert_at)) " would have raised " b { (counted(record.alerts, "alert")) }
            ", " (count(record.false_alerts)) " of them false. " (count(record.early))
            " of the true ones came while the hashtag was below half of its target."
        }
    }
}

pub fn body(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    let table = Table::of("trend-alerts", "Alerts at each threshold", &backtest.alerts)
        .number("alert_at", "Threshold", percent, |record| record.alert_at)
        .count("alerts", "Alerts", |record| record.alerts)
        .count("false_alerts", "False", |record| record.false_alerts)
        .count("true_and_early", "True and early", |record| record.early)
        .number("warning_seconds", "Warning", warning, |record| {
            record.lead_seconds.map(|[_, median, _]| median)
        });
    let note = html! {
        "One alert for each surge, judged every H/8; " code { "watch" } " also judges a hashtag as it grows, and so "
        "alerts sooner. An alert is false if the next horizon fell short of the target. Warning is the median time from "
        "a true alert until the hashtag’s recent authors reached the target, rounded up to H/8."
    };
    html! { p { (finding(backtest)) } (exports.table(&table.finish(), note)) }
}

fn warning(seconds: f64) -> String {
    if seconds > 0.0 { duration(seconds) } else { "none".into() }
}
