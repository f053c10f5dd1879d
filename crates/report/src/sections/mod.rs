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
mod thresholds;

use groundswell_study::{Interval, Skipped, Study};
use maud::{Markup, html};

pub use answer::answer;

use crate::numbers::{counted, score};

pub struct Section {
    pub id: &'static str,
    /// A word or two for the table of contents.
    pub topic: &'static str,
    /// The question that the section answers.
    pub title: &'static str,
    pub body: Markup,
}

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

/// Such as "first 50 posts". A lone features.csv does not say how many.
fn first_posts(study: &Study) -> String {
    let posts = study.summary.as_ref().map(|summary| counted(summary.settings.predict_at, "post"));
    format!("first {}", posts.as_deref().unwrap_or("posts"))
}

/// The words for a difference that lies above zero, that may be zero, or that lies below it.
fn by_sign(difference: Interval, [above, unclear, below]: [&str; 3]) -> &str {
    match difference {
        Interval { low, .. } if low > 0.0 => above,
        Interval { high, .. } if high < 0.0 => below,
        _ => unclear,
    }
}

/// Why a part was skipped, with each option that it names kept on one line.
fn reason(skipped: &Skipped) -> Markup {
    html! {
        @for word in skipped.reason.split_inclusive(' ') {
            @if word.starts_with("--") { span.option { (word) } } @else { (word.replace('`', "")) }
        }
        "."
    }
}

fn score_cells(scores: &[f64]) -> Markup {
    html! { @for &value in scores { td { (score(value)) } } }
}

/// The colour of a feature set tells whether it has N and C, and dashes that it has G.
fn set_style(name: &str) -> String {
    let colour = match (name.contains('N'), name.contains('C')) {
        _ if !name.split('+').any(|group| group == "E") => "grey",
        (false, false) => "blue",
        (true, false) => "teal",
        (false, true) => "amber",
        (true, true) => "red",
    };
    format!("{colour}{}", if name.contains('G') { " dashed" } else { "" })
}

fn group_style(letter: char) -> &'static str {
    match letter {
        'E' => "blue",
        'N' => "teal",
        'G' => "violet",
        _ => "amber",
    }
}
