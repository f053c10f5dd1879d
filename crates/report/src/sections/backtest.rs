//! The backtest: forecasts made with only what was known at the time.

use groundswell_core::{length_in_words, rfc3339};
use groundswell_model::{Backtest, Skill};
use groundswell_study::Estimate;
use maud::{Markup, html};

use super::Section;
use crate::caveats;
use crate::chart::{IntervalRow, Scale, calibration_chart};
use crate::export::Exports;
use crate::numbers::{
    COMPARISONS, by_sign, count, counted, date, duration, percent, range, score, signed, signed_range,
};
use crate::table::Table;
use crate::verdict::beats_luck;

/// One of the methods that a backtest compares.
pub struct Ranking<'a> {
    pub name: &'static str,
    pub style: &'static str,
    pub skill: &'a Skill,
}

pub fn rankings(backtest: &Backtest) -> [Ranking<'_>; 3] {
    [
        Ranking { name: "Forecaster", style: "red", skill: &backtest.forecaster },
        Ranking { name: "Recent pace", style: "blue", skill: &backtest.pace },
        Ranking { name: "Paper’s forest", style: "teal", skill: &backtest.paper },
    ]
}

pub fn finding(backtest: &Backtest) -> Markup {
    let Backtest { forecaster, pace, paper, .. } = backtest;
    html! {
        "To take off is to reach " (counted(backtest.viral_at, "post")) " within "
        (length_in_words(backtest.horizon_micros)) ". "
        @if let Some(why) = caveats::too_few_take_offs(backtest) {
            "Forward in time, " (why) ". Give more posts, or get more hashtags with a lower "
            span.option { "--predict-at" } " and " span.option { "--viral-at" } "."
        } @else {
            "Of " (counted(backtest.rows, "hashtag")) " that were forecast from the past alone, "
            (count(backtest.positives)) " did. The forecaster’s AUC is " b { (score(forecaster.auc)) }
            ", where guessing scores " (score(backtest.chance)) " and luck can reach " (score(backtest.luck.high))
            ". That is " (by_sign(backtest.gain_over_pace, COMPARISONS)) " a plain ranking by recent pace ("
            (score(pace.auc)) "), and " (by_sign(backtest.gain_over_paper, COMPARISONS)) " the paper’s forest ("
            (score(paper.auc)) ")" @if !beats_luck(paper, backtest) { ", which does no better than luck might" } "."
        }
    }
}

pub fn figure(backtest: &Backtest, exports: &mut Exports) -> Markup {
    let row = |name, style, value, interval| IntervalRow { name, style, auc: Estimate { value, interval } };
    let random = row("Random", "grey", backtest.chance, backtest.luck);
    let others =
        rankings(backtest).map(|Ranking { name, style, skill }| row(name, style, skill.auc, skill.interval));
    let rows = Vec::from_iter([random].into_iter().chain(others));
    let note = "Each model learned only from outcomes known at the time, so this is the test to trust. Bars are 95% \
                intervals. The bar of Random is the range of random rankings, which with few take-offs lies \
                mostly above their share.";
    exports.intervals("backtest", ["Forward in time", "Ranking"], &rows, backtest.chance, note)
}

pub fn section(backtest: &Backtest, exports: &mut Exports) -> Section {
    let gain = |other: &Skill| signed(backtest.forecaster.auc - other.auc);
    let body = html! {
        p {
            "At " (counted(backtest.steps.len(), "moment")) " in the data, each model learned from the outcomes "
            "known by then, and ranked the hashtags that next reached " (counted(backtest.predict_at, "post"))
            ". AUC is the mean over those steps. The forecaster’s differs from that of recent pace by "
            (gain(&backtest.pace)) " (paired 95% interval " (signed_range(backtest.gain_over_pace))
            ") and from that of the paper’s forest by " (gain(&backtest.paper)) " ("
            (signed_range(backtest.gain_over_paper)) ")."
        }
        (skills(backtest, exports))
        div.pair { (calibration(backtest, exports)) (steps(backtest, exports)) }
    };
    Section { id: "backtest", topic: "Backtest", title: "Would the forecasts have come true?", body }
}

fn skills(backtest: &Backtest, exports: &mut Exports) -> Markup {
    let rows = rankings(backtest);
    let table = Table::of("backtest", "Skill forward in time", rows)
        .text("ranking", "Ranking", |row| row.name)
        .score("auc", "AUC", |row| row.skill.auc)
        .interval("auc", range, |row| Some(row.skill.interval))
        .score("chance", "Chance", |_| backtest.chance)
        .number("precision_at_top", &format!("Top {} right", backtest.top), percent, |row| {
            row.skill.precision_at_top
        })
        .number("warning_seconds", "Warning", duration, |row| {
            row.skill.lead.as_ref().map(|lead| lead.median_seconds)
        });
    let note = format!(
        "Warning is the median time to post {}, for the hashtags in each step’s top {} that took off.",
        count(backtest.viral_at),
        backtest.top
    );
    exports.table(&table.finish(), note)
}

fn calibration(backtest: &Backtest, exports: &mut Exports) -> Markup {
    let points = || backtest.calibration.iter().map(|bin| (bin.forecast, bin.observed));
    let scale = Scale::percent(points().flat_map(|(forecast, observed)| [forecast, observed]).chain([0.0]));
    let chart = calibration_chart("Forecaster", points().collect(), scale);
    let note = html! {
        "Each dot is a group of hashtags with similar forecasts. Above the diagonal, they were too cautious. "
        (caveats::calibration(backtest).unwrap_or_default())
    };
    exports.chart("calibration", &chart, note)
}

fn steps(backtest: &Backtest, exports: &mut Exports) -> Markup {
    let table = Table::of("backtest-steps", "AUC at each step", &backtest.steps)
        .text("trained_at", "", |step| rfc3339(step.cut_micros))
        .text("", "Trained on", |step| date(step.cut_micros))
        .count("hashtags", "", |step| step.rows)
        .count("took_off", "", |step| step.positives)
        .text("", "Took off", |step| format!("{}/{}", count(step.positives), count(step.rows)))
        .score("forecaster", "Forecaster", |step| step.forecaster_auc)
        .score("pace", "Pace", |step| step.pace_auc)
        .score("paper", "Paper", |step| step.paper_auc);
    exports.table(&table.finish(), "")
}
