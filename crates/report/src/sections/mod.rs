//! The report's sections, one for each part of the study. Each says its finding in words before any chart.

mod answer;
mod backtest;
mod beyond_speed;
mod conductance;
mod correlation;
mod data;
mod feature_sets;
mod information;
mod method;
mod styles;
mod thresholds;
mod words;

use groundswell_study::Study;

use crate::export::Exports;
use crate::page::{Section, card};

pub use answer::answer;
pub use backtest::{Ranking, rankings};
pub use method::section as method;

use styles::{group_style, set_style};
use words::{first_posts, reason};

/// The sections whose parts were run, in reading order.
pub fn all(study: &Study, exports: &mut Exports) -> Vec<Section> {
    let sections = [
        study.backtest.as_ref().map(|backtest| backtest::section(backtest, exports)),
        feature_sets::section(study, exports),
        study.beyond_speed.as_ref().map(|findings| beyond_speed::section(study, findings, exports)),
        study.conductance.as_ref().map(|curves| conductance::section(study, curves, exports)),
        study.information_gain.as_ref().map(|gain| information::section(gain, exports)),
        study.correlation.as_ref().map(|correlations| correlation::section(correlations, exports)),
        study.thresholds.as_ref().map(|sweep| thresholds::section(sweep, exports)),
        study.data.as_ref().map(|profile| data::section(study, profile, exports)),
    ];
    sections.into_iter().flatten().collect()
}
