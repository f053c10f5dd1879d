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
mod section;
mod thresholds;

use groundswell_study::Study;

pub use answer::answer;
pub use section::{Section, card, score_cells};

use crate::numbers::by_sign;
use section::{first_posts, group_style, reason, set_style};

/// The sections whose parts were run, in reading order.
pub fn all(study: &Study) -> Vec<Section> {
    let sections = [
        study.backtest.as_ref().map(backtest::section),
        study.data.as_ref().map(|profile| data::section(study, profile)),
        feature_sets::section(study),
        study.information_gain.as_ref().map(information::section),
        study.correlation.as_ref().map(correlation::section),
        study.thresholds.as_ref().map(thresholds::section),
        study.conductance.as_ref().map(conductance::section),
        study.beyond_speed.as_ref().map(|findings| beyond_speed::section(study, findings)),
        Some(method::section(study)),
    ];
    sections.into_iter().flatten().collect()
}
