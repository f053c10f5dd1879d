//! How well a trend model's probabilities and expected posts matched the outcomes of its backtest.

use groundswell_model::{ForecastBand, TrendBacktest};
use maud::{Markup, html};

use crate::caveats;
use crate::chart::{Scale, calibration_chart};
use crate::export::Exports;
use crate::numbers::{percent, score};
use crate::table::Table;

/// A band with fewer moments than this is left off the calibration chart.
const MIN_MOMENTS_IN_A_BAND: usize = 20;

/// A hashtag's moments overlap, so about this many of them count as one independent forecast.
const MOMENTS_IN_A_CASE: f64 = 4.0;

pub fn sizes_finding(backtest: &TrendBacktest) -> Markup {
    html! {
        "The error is " b { (score(backtest.error.model)) } ", where expecting no change gives "
        (score(backtest.error.no_change)) ". The 80% interval held " (percent(backtest.coverage)) " of outcomes."
    }
}

pub fn body(backtest: &TrendBacktest, exports: &mut Exports) -> Markup {
    let bands = backtest.calibration.iter().filter(|band| band.moments >= MIN_MOMENTS_IN_A_BAND);
    let points = bands.map(|band| (band.forecast, band.observed)).collect();
    let chart = calibration_chart("Trend model", points, Scale::percent([0.0, 1.0]));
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
pub fn failed_calibration(backtest: &TrendBacktest) -> Markup {
    let bands = backtest.calibration.iter().map(|band| ForecastBand {
        cases: band.moments as f64 / MOMENTS_IN_A_CASE,
        forecast: band.forecast,
        observed: band.observed,
    });
    html! { @if let Some(how) = caveats::failed_calibration(bands) { " " b { "Calibration failed." } " " (how) } }
}
