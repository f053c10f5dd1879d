//! A trend model's backtest on the page: the verdict, the findings, and the list of sections.

use groundswell_model::{TrendBacktest, TrendTraining};
use maud::{Markup, html};

use super::calibration::{self, failed_calibration, sizes_finding};
use super::rankings::{MIN_TAKE_OFFS, NO_BACKTEST, graph_effect, take_offs};
use super::skill::terms;
use super::{alerts, skill};
use crate::export::Exports;
use crate::numbers::{counted, score};
use crate::page::{Section, card};

/// The top of a page that has no study.
pub fn answer(training: &TrendTraining) -> Markup {
    html! {
        p.topic { "Groundswell report" }
        h1 { "Can the posts so far tell which hashtags will take off next?" }
        @if let Some(backtest) = &training.backtest { p.verdict { (verdict(backtest)) } }
        p.lead { (terms(training)) }
        p.note { "Skill is the area under the curve of precision and recall. A perfect ranking scores 1." }
        @if let Some(backtest) = &training.backtest {
            div.findings {
                (card("#trend-skill", "Skill", finding(training)))
                (card("#trend-alerts", "Alerts", alerts::finding(backtest)))
                (card("#trend-calibration", "Expected posts", sizes_finding(backtest)))
            }
        } @else { p { (NO_BACKTEST) } }
    }
}

/// The skill in a sentence.
pub fn finding(training: &TrendTraining) -> Markup {
    let Some(backtest @ TrendBacktest { skill, .. }) = &training.backtest else {
        return html! { (NO_BACKTEST) };
    };
    html! {
        "Trained only on the past, the trend model scores " b { (score(skill.model)) } " at picking early take-offs. "
        "The best ranking by pace scores " (score(skill.best_pace())) ", Mastodon’s rule " (score(skill.mastodon))
        " and guessing " (score(skill.chance)) ". "
        @if take_offs(backtest) < MIN_TAKE_OFFS {
            "With only " (counted(take_offs(backtest), "take-off")) ", the data cannot tell which is better."
        } @else { (graph_effect(skill).unwrap_or_default()) }
        (failed_calibration(backtest))
    }
}

/// The sections, if there is a backtest.
pub fn sections(training: &TrendTraining, exports: &mut Exports) -> Vec<Section> {
    let Some(backtest) = &training.backtest else { return Vec::new() };
    vec![
        Section {
            id: "trend-skill",
            topic: "Trends",
            title: "Does the trend model see take-offs coming?",
            body: skill::body(training, backtest, exports),
        },
        Section {
            id: "trend-alerts",
            topic: "Trend alerts",
            title: "How early were the alerts, and how many were false?",
            body: alerts::body(backtest, exports),
        },
        Section {
            id: "trend-calibration",
            topic: "Trend odds",
            title: "Do the trend model’s numbers mean what they say?",
            body: calibration::body(backtest, exports),
        },
    ]
}

fn verdict(backtest: &TrendBacktest) -> String {
    match backtest.skill.model / backtest.skill.best_pace() {
        _ if take_offs(backtest) < MIN_TAKE_OFFS => "Too few took off to tell.".into(),
        ratio if ratio >= 1.15 => format!("Yes: {ratio:.1} times as well as their pace alone."),
        ratio if ratio >= 0.85 => "About as well as their pace alone.".into(),
        _ => "Less well than their pace alone.".into(),
    }
}
