//! The backtest: forecasts made with only what was known at the time.

use groundswell_core::length_in_words;
use groundswell_model::{Backtest, Skill};
use groundswell_study::Estimate;
use maud::{Markup, html};

use super::{Section, by_sign, score_cells};
use crate::chart::{Chart, IntervalRow, Scale, Series, interval_rows};
use crate::numbers::{count, counted, date, duration, percent, score, signed, signed_range};

const COMPARISONS: [&str; 3] = ["ahead of", "within noise of", "behind"];

pub fn finding(backtest: &Backtest) -> Markup {
    html! {
        "Trained only on the past, the forecaster scores " b { (score(backtest.forecaster.auc)) }
        ", where guessing scores " (score(backtest.chance)) ". It is "
        (by_sign(backtest.gain_over_paper, COMPARISONS)) " the paper’s forest (" (score(backtest.paper.auc))
        ") and " (by_sign(backtest.gain_over_pace, COMPARISONS)) " a plain ranking by recent pace ("
        (score(backtest.pace.auc)) ")."
    }
}

pub fn section(backtest: &Backtest) -> Section {
    let methods = [
        ("Forecaster", "red", &backtest.forecaster),
        ("Recent pace", "blue", &backtest.pace),
        ("Paper’s forest", "teal", &backtest.paper),
    ];
    let rows = methods.map(|(name, style, skill)| IntervalRow {
        name,
        style,
        auc: Estimate { value: skill.auc, interval: skill.interval },
    });
    let gain = |other: &Skill| signed(backtest.forecaster.auc - other.auc);
    let body = html! {
        p {
            "This is the test to trust before acting on a forecast. At "
            (counted(backtest.steps.len(), "moment")) " in the data, each model learned from the outcomes "
            "known by then, and ranked the hashtags that next reached " (counted(backtest.predict_at, "post"))
            ". Of those " (count(backtest.rows)) ", " (count(backtest.positives)) " took off: they reached "
            (counted(backtest.viral_at, "post")) " within " (length_in_words(backtest.horizon_micros)) "."
        }
        figure {
            (interval_rows("Ranking", &rows, backtest.chance))
            figcaption {
                "The mean over the steps; the dotted line is chance. The forecaster differs from recent pace "
                "by " (gain(&backtest.pace)) " (paired 95% interval " (signed_range(backtest.gain_over_pace))
                ") and from the paper’s forest by " (gain(&backtest.paper)) " ("
                (signed_range(backtest.gain_over_paper)) ")."
            }
        }
        div.pair { (calibration(backtest)) div { (alerts(backtest, &methods)) (steps(backtest)) } }
    };
    Section { id: "backtest", topic: "Backtest", title: "Would the forecasts have come true?", body }
}

fn calibration(backtest: &Backtest) -> Markup {
    let points = || backtest.calibration.iter().map(|bin| (bin.forecast, bin.observed));
    let scale = Scale::percent(points().flat_map(|(forecast, observed)| [forecast, observed]).chain([0.0]));
    let chart = Chart {
        title: "Calibration",
        x_title: "Probability forecast",
        y_title: "Share that took off",
        series: vec![
            Series::new("Perfect", "grey dotted", [(0.0, 0.0), (1.0, 1.0)]),
            Series::new("Forecaster", "red dots", points()),
        ],
        x: scale.clone(),
        y: scale,
    };
    chart.figure(
        "Each dot is a group of hashtags with like forecasts. Above the diagonal, they were too cautious.",
    )
}

fn alerts(backtest: &Backtest, methods: &[(&str, &str, &Skill)]) -> Markup {
    html! {
        figure {
            h3 { "Alerts on each step’s top " (backtest.top) }
            table {
                thead { tr { th { "Ranking" } th { "Took off" } th { "Warning" } } }
                @for (name, _, skill) in methods {
                    tr {
                        th scope="row" { (name) }
                        td { (percent(skill.precision_at_top)) }
                        td {
                            @if let Some(lead) = &skill.lead {
                                (duration(lead.median_seconds))
                                small { (duration(lead.low_seconds)) " to " (duration(lead.high_seconds)) }
                            } @else { "none" }
                        }
                    }
                }
            }
            figcaption {
                "Warning is the time from a true alert to post " (count(backtest.viral_at))
                ": the median, and the middle half."
            }
        }
    }
}

fn steps(backtest: &Backtest) -> Markup {
    html! {
        figure {
            h3 { "AUC at each step" }
            table {
                thead { tr {
                    th { "Trained on" } th { "Took off" } th { "Forecaster" } th { "Pace" } th { "Paper" }
                } }
                @for step in &backtest.steps {
                    tr {
                        th scope="row" { (date(step.cut_micros)) }
                        td { (count(step.positives)) "/" (count(step.rows)) }
                        (score_cells(&[step.forecaster_auc, step.pace_auc, step.paper_auc]))
                    }
                }
            }
        }
    }
}
