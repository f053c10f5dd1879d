//! A trend model's backtest on the page.

use groundswell_core::length_in_words;
use groundswell_model::{TrendBacktest, TrendTraining};
use maud::{Markup, html};

use super::rankings::{FEW_TAKE_OFFS, NO_BACKTEST, default_alerts, graph_effect, rankings, take_offs};
use crate::chart::{Chart, Scale, Series, bar};
use crate::numbers::{count, counted, date, duration, percent, score, share};
use crate::sections::{Section, card, score_cells};

/// A band with fewer moments than this is left off the calibration chart.
const FEWEST_IN_A_BAND: usize = 20;

/// The top of a page that has no study.
pub fn answer(training: &TrendTraining) -> Markup {
    html! {
        p.topic { "Groundswell report" }
        h1 { "Can the posts so far tell which hashtags will take off next?" }
        @if let Some(backtest) = &training.backtest { p.verdict { (verdict(backtest)) } }
        p.lead { (terms(training)) }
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
    let Some(TrendBacktest { skill, .. }) = &training.backtest else { return html! { (NO_BACKTEST) } };
    html! {
        "Trained only on the past, the trend model scores " b { (score(skill.model)) } " at picking early take-offs. "
        "The best ranking by pace scores " (score(skill.best_pace())) ", Mastodon’s rule " (score(skill.mastodon))
        " and guessing " (score(skill.chance)) ". " (graph_effect(skill).unwrap_or_default())
    }
}

/// The sections, if there is a backtest.
pub fn sections(training: &TrendTraining) -> Vec<Section> {
    let Some(backtest) = &training.backtest else { return Vec::new() };
    vec![
        Section {
            id: "trend-skill",
            topic: "Trends",
            title: "Does the trend model see take-offs coming?",
            body: skill(training, backtest),
        },
        Section {
            id: "trend-alerts",
            topic: "Alerts",
            title: "How early were the alerts, and how many were false?",
            body: alerts(backtest),
        },
        Section {
            id: "trend-calibration",
            topic: "Calibration",
            title: "Do its numbers mean what they say?",
            body: calibration(backtest),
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

fn skill(training: &TrendTraining, backtest: &TrendBacktest) -> Markup {
    let rankings = rankings(&backtest.skill);
    let best = rankings.iter().map(|ranking| ranking.2).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        p {
            (terms(training)) " The posts give " (counted(training.moments, "moment")) ", one for each active hashtag "
            "every H/8. In " (count(training.early)) " it was early, below half of its target, and "
            (count(training.early_take_offs)) " of those took off."
            @if training.share_of_hashtags < 1.0 { " These are from a random " (percent(training.share_of_hashtags)) " of the hashtags." }
        }
        div.pair {
            figure {
                h3 { "Skill" }
                table.bars {
                    thead { tr { th { "Ranking" } th.graphic {} th { "Skill" } } }
                    @for (name, style, skill) in rankings {
                        tr { th scope="row" { (name) } (bar(style, skill / best, None)) td { (score(skill)) } }
                    }
                }
                figcaption {
                    "The area under the precision-recall curve of the early moments, as the mean over the steps. "
                    (graph_effect(&backtest.skill).unwrap_or_default())
                }
            }
            figure {
                h3 { "At each step" }
                table {
                    thead { tr { th { "Trained on" } th { "Took off" } th { "Model" } th { "Best pace" } } }
                    @for step in &backtest.steps {
                        tr {
                            th scope="row" { (date(step.cut_micros)) }
                            td { (count(step.early_take_offs)) "/" (count(step.early)) }
                            (score_cells(&[step.skill.model, step.skill.best_pace()]))
                        }
                    }
                }
                figcaption { "At each step a model learned from the outcomes known by then, and forecast the moments up to the next." }
            }
        }
    }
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

fn alerts(backtest: &TrendBacktest) -> Markup {
    html! {
        p { (alerts_finding(backtest)) }
        figure {
            table {
                thead { tr { th { "Threshold" } th { "Alerts" } th { "False" } th { "True and early" } th { "Warning" } } }
                @for record in &backtest.alerts {
                    tr {
                        th scope="row" { (percent(record.alert_at)) }
                        td { (count(record.alerts)) }
                        td { (count(record.false_alerts)) small { (percent(share(record.false_alerts, record.alerts))) } }
                        td { (count(record.early)) }
                        td {
                            @if let Some([low, median, high]) = record.lead_seconds.map(|leads| leads.map(warning)) {
                                (median) @if low != high { small { (low) " to " (high) } }
                            } @else { "-" }
                        }
                    }
                }
            }
            figcaption {
                "One alert for each surge, judged every H/8; " code { "watch" } " also judges a hashtag as it grows, and so "
                "alerts sooner. An alert is false if the next horizon fell short of the target. Warning is the time from a true "
                "alert until the hashtag’s recent authors reached the target, rounded up to H/8: the median, and the middle half."
            }
        }
    }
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

fn calibration(backtest: &TrendBacktest) -> Markup {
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
    html! {
        p {
            "Expected posts are judged by the mean of |ln(1 + expected) − ln(1 + outcome)|. " (sizes_finding(backtest))
            " Expecting the pace over H/4 to hold gives an error of " (score(backtest.error.pace)) "."
        }
        div.pair {
            (chart.figure("Each dot is a band of probability. Above the diagonal, the forecasts were too cautious."))
            figure {
                h3 { "By band" }
                table {
                    thead { tr { th { "Probability" } th { "Moments" } th { "Forecast" } th { "Took off" } } }
                    @for band in &backtest.calibration {
                        tr {
                            th scope="row" { (format!("{}–{}%", (1e3 * band.from).round() / 10.0, (1e3 * band.to).round() / 10.0)) }
                            td { (count(band.moments)) }
                            td { (percent(band.forecast)) }
                            td { (percent(band.observed)) }
                        }
                    }
                }
            }
        }
    }
}
