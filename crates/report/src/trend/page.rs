//! A trend model's backtest on the page.

use groundswell_core::{length_in_words, rfc3339};
use groundswell_model::{ForecastBand, TrendBacktest, TrendTraining};
use maud::{Markup, html};

use super::rankings::{FEW_TAKE_OFFS, NO_BACKTEST, default_alerts, graph_effect, rankings, take_offs};
use crate::caveats;
use crate::chart::standalone::{self, Bar};
use crate::chart::{Chart, Scale, Series, bar};
use crate::export::Exports;
use crate::numbers::{count, counted, date, duration, percent, score};
use crate::sections::{Section, card};
use crate::table::Table;

/// A band with fewer moments than this is left off the calibration chart.
const FEWEST_IN_A_BAND: usize = 20;

/// A hashtag's moments overlap, so about this many of them count as one independent forecast.
const MOMENTS_IN_A_CASE: f64 = 4.0;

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
                (card("#trend-alerts", "Alerts", alerts_finding(backtest)))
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
        @if take_offs(backtest) < FEW_TAKE_OFFS {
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
            body: skill(training, backtest, exports),
        },
        Section {
            id: "trend-alerts",
            topic: "Trend alerts",
            title: "How early were the alerts, and how many were false?",
            body: alerts(backtest, exports),
        },
        Section {
            id: "trend-calibration",
            topic: "Trend odds",
            title: "Do the trend model’s numbers mean what they say?",
            body: calibration(backtest, exports),
        },
    ]
}

fn verdict(backtest: &TrendBacktest) -> String {
    match backtest.skill.model / backtest.skill.best_pace() {
        _ if take_offs(backtest) < FEW_TAKE_OFFS => "Too few took off to tell.".into(),
        ratio if ratio >= 1.15 => format!("Yes: {ratio:.1} times as well as their pace alone."),
        ratio if ratio >= 0.85 => "About as well as their pace alone.".into(),
        _ => "Less well than their pace alone.".into(),
    }
}

fn terms(training: &TrendTraining) -> Markup {
    let settings = training.settings;
    html! {
        "A hashtag is active when " (counted(settings.predict_at, "author")) " used it in the last horizon, H, of "
        (length_in_words(settings.horizon)) ". It takes off if in the next it reaches its target: "
        (counted(settings.viral_at, "author")) ", or three times its usual number if that is more."
    }
}

fn skill(training: &TrendTraining, backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    html! {
        p {
            (terms(training)) " The posts give " (counted(training.moments, "moment")) ", one for each active hashtag "
            "every H/8. In " (count(training.early)) " it was early, below half of its target, and "
            (count(training.early_take_offs)) " of those took off."
            @if training.share_of_hashtags < 1.0 { " These are from a random " (percent(training.share_of_hashtags)) " of the hashtags." }
        }
        div.pair { (skills(backtest, exports)) (steps(backtest, exports)) }
    }
}

fn skills(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    const TITLE: &str = "Skill at picking early take-offs";
    let rankings = rankings(&backtest.skill);
    let best = rankings.iter().map(|ranking| ranking.2).fold(f64::MIN_POSITIVE, f64::max);
    let cells = Vec::from_iter(rankings.iter().map(|&(_, style, skill)| bar(style, skill / best, None)));
    let bars =
        Vec::from_iter(rankings.iter().map(|&(name, style, value)| Bar { name: name.into(), style, value }));
    let note = html! {
        "The area under the precision-recall curve of the early moments, as the mean over the steps. "
        (graph_effect(&backtest.skill).unwrap_or_default())
        (exports.svg_link("trend-skill", standalone::bars(TITLE, "Area under the precision-recall curve", &bars, None)))
    };
    let table = Table::of("trend-skill", TITLE, rankings)
        .text("ranking", "Ranking", |ranking| ranking.0)
        .score("skill", "Skill", |ranking| ranking.2);
    exports.table_with_bars(&table.finish(), &cells, note)
}

fn steps(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    let table = Table::of("trend-steps", "Skill at each step", &backtest.steps)
        .text("trained_at", "", |step| rfc3339(step.cut_micros))
        .text("", "Trained on", |step| date(step.cut_micros))
        .count("early_moments", "", |step| step.early)
        .count("took_off", "", |step| step.early_take_offs)
        .text("", "Took off", |step| format!("{}/{}", count(step.early_take_offs), count(step.early)))
        .score("model", "Model", |step| step.skill.model)
        .score("best_pace", "Best pace", |step| step.skill.best_pace());
    let note = "At each step a model learned from the outcomes known by then, and forecast the moments up to the next.";
    exports.table(&table.finish(), note)
}

fn alerts_finding(backtest: &TrendBacktest) -> Markup {
    html! {
        @if let Some(record) = default_alerts(backtest) {
            "A threshold of " (percent(record.alert_at)) " would have raised " b { (counted(record.alerts, "alert")) }
            ", " (count(record.false_alerts)) " of them false. " (count(record.early))
            " of the true ones came while the hashtag was below half of its target."
        }
    }
}

fn alerts(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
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
    html! { p { (alerts_finding(backtest)) } (exports.table(&table.finish(), note)) }
}

fn warning(seconds: f64) -> String {
    if seconds > 0.0 { duration(seconds) } else { "none".into() }
}

fn sizes_finding(backtest: &TrendBacktest) -> Markup {
    html! {
        "The error is " b { (score(backtest.error.model)) } ", where expecting no change gives "
        (score(backtest.error.no_change)) ". The 80% interval held " (percent(backtest.coverage)) " of outcomes."
    }
}

fn calibration(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    let bands = backtest.calibration.iter().filter(|band| band.moments >= FEWEST_IN_A_BAND);
    let chart = Chart {
        title: "Calibration",
        x_title: "Probability forecast",
        y_title: "Share that took off",
        series: vec![
            Series::new("Perfect", "grey dotted", [(0.0, 0.0), (1.0, 1.0)]),
            Series::new("Trend model", "red dots", bands.map(|band| (band.forecast, band.observed))),
        ],
        x: Scale::percent([0.0, 1.0]),
        y: Scale::percent([0.0, 1.0]),
    };
    let note = html! {
        "Each dot is a band of probability. Above the diagonal, the forecasts were too cautious."
        (failed_calibration(backtest))
    };
    let in_percent = |share: f64| (1e3 * share).round() / 10.0;
    let table = Table::of("trend-calibration", "Calibration by band", &backtest.calibration)
        .text("", "Probability", |band| format!("{}–{}%", in_percent(band.from), in_percent(band.to)))
        .score("from", "", |band| band.from)
        .score("to", "", |band| band.to)
        .count("moments", "Moments", |band| band.moments)
        .number("forecast", "Forecast", percent, |band| band.forecast)
        .number("observed", "Took off", percent, |band| band.observed);
    html! {
        p {
            "Expected posts are judged by the mean of |ln(1 + expected) − ln(1 + outcome)|. " (sizes_finding(backtest))
            " Expecting the pace over H/4 to hold gives an error of " (score(backtest.error.pace)) "."
        }
        div.pair {
            (exports.chart("trend-calibration", &chart, note))
            (exports.table(&table.finish(), ""))
        }
    }
}

/// Says so if the probabilities were far from what came true.
fn failed_calibration(backtest: &TrendBacktest) -> Markup {
    let bands = backtest.calibration.iter().map(|band| ForecastBand {
        cases: band.moments as f64 / MOMENTS_IN_A_CASE,
        forecast: band.forecast,
        observed: band.observed,
    });
    html! { @if let Some(how) = caveats::failed_calibration(bands) { " " b { "Calibration failed." } " " (how) } }
}
