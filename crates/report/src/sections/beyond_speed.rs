//! Whether conductance adds anything beyond speed.

use groundswell_study::{BeyondSpeed, Study};
use maud::{Markup, html};

use super::Section;
use crate::caveats;
use crate::chart::IntervalRow;
use crate::export::Exports;
use crate::numbers::{by_sign, counted, range, score, share, signed, signed_range};
use crate::table::Table;

/// An interval that reaches this is too wide to show that conductance does not help.
const USEFUL_GAIN: f64 = 0.05;

pub fn finding(study: &Study, findings: &BeyondSpeed) -> Markup {
    let gain = findings.gain;
    html! {
        @if let Some(why) = caveats::graph_gain_inconclusive(study, gain) {
            b { "The data cannot tell" } " whether conductance adds anything to speed: " (why) "."
        } @else {
            "On random folds, once a forest knows how fast the posts are coming, conductance "
            b { (by_sign(gain.interval, ["still helps", "makes no clear difference", "makes it worse"])) }
            ": AUC changes by " (signed(gain.value)) " (paired 95% interval " (signed_range(gain.interval)) ")."
            @if gain.interval.low <= 0.0 && gain.interval.high >= USEFUL_GAIN {
                " There are too few hashtags to rule out a useful gain."
            }
        }
    }
}

pub fn section(study: &Study, findings: &BeyondSpeed, exports: &mut Exports) -> Section {
    const TITLE: &str = "Conductance beyond speed";
    let rows = [
        IntervalRow { name: "E + rates", style: "blue", auc: findings.speed },
        IntervalRow { name: "E + rates + C", style: "amber", auc: findings.with_conductance },
    ];
    let table = Table::of("beyond-speed", TITLE, rows.iter().zip([None, Some(findings.gain)]))
        .text("features", "Features", |(row, _)| row.name)
        .number("auc", "AUC", score, |(row, _)| row.auc.value)
        .interval("auc", range, |(row, _)| Some(row.auc.interval))
        .number("gain", "Gain", signed, |(_, gain)| gain.map(|gain| gain.value))
        .interval("gain", signed_range, |(_, gain)| gain.map(|gain| gain.interval));
    let note = html! {
        "The dotted line is chance. Both forests have " (counted(findings.trees, "tree")) " and were tested on the same folds and "
        "resamples, so judge by the paired interval, not by whether these two overlap."
        (exports.table_links(&table.finish()))
    };
    let body = html! {
        p { (finding(study, findings)) }
        p {
            "Conductance’s trends divide by the time that the last few posts took, so they may help merely "
            "by revealing speed. Here both forests are given the posting rates over the same windows, and "
            "only one has conductance."
        }
        (exports.intervals("beyond-speed", [TITLE, "Features"], &rows, share(study.viral, study.rows), note))
    };
    Section {
        id: "beyond-speed",
        topic: "Beyond speed",
        title: "Is conductance more than speed in disguise?",
        body,
    }
}
