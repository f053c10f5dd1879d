//! How the figures were made, what to be wary of, and what was left out.

use groundswell_dataset::GraphOrigin;
use groundswell_study::{Study, Undersample};
use maud::html;

use super::{Section, reason};
use crate::numbers::counted;

pub fn section(study: &Study) -> Section {
    let protocol = study.protocol;
    let origin = study.summary.as_ref().map(|summary| summary.graph_origin).unwrap_or_default();
    let body = html! {
        p {
            "The study follows “On the Role of Conductance, Geography and Topology in Predicting Hashtag "
            "Virality”. A random forest of " (counted(protocol.trees, "tree")) " is tested by "
            (protocol.folds) "-fold stratified cross-validation, with seed " (protocol.seed) ". "
            @match protocol.undersample {
                Undersample::None => "Training folds keep all of their hashtags. ",
                Undersample::Ratio(ratio) => {
                    "Training folds keep at most " (ratio) " other hashtags for each viral one; test folds "
                    "keep all. "
                }
            }
            @if protocol.repeats > 1 {
                "That is done " (protocol.repeats) " times, on new folds each time"
                @if protocol.repeat_trees < protocol.trees { " and with " (protocol.repeat_trees) " trees after the first" }
                ", and each figure is the mean. Intervals of AUC include the luck of the folds and the forests, and "
                "that of which hashtags are in the data. "
            } @else {
                "Intervals of AUC come from resampling the hashtags. To include the luck of the folds, give "
                span.option { "--repeats" } ". "
            }
            "Every figure here is also in " code { "metrics.json" } "."
        }
        p {
            "Random folds can flatter the results: they let a forest learn from hashtags later than those it is "
            "tested on, which a backtest does not."
            @if origin == GraphOrigin::Follows {
                " And if the graph was collected after the posts, follows made because of a hashtag give its "
                "outcome away."
            }
        }
        @if !study.skipped.is_empty() {
            h3 { "Parts skipped" }
            ul { @for skipped in &study.skipped { li { code { (skipped.part) } ": " (reason(skipped)) } } }
        }
        @if let Some(summary) = study.summary.as_ref().filter(|_| origin != GraphOrigin::None) {
            p.note { "Graph fingerprint " code { (summary.graph.fingerprint) } }
        }
    };
    Section { id: "method", topic: "Method", title: "How was this measured?", body }
}
