//! A study for people to read: one self-contained HTML page, and a few lines for the terminal.
//!
//! The page is built with maud, which escapes every text put into it, so a hashtag that holds markup stays
//! text. It has no script and loads nothing, and its content security policy forbids both.

mod added_groups;
mod chart;
mod explain;
mod glossary;
mod numbers;
mod page;
mod sections;
mod text;
mod trend;

use groundswell_model::TrendTraining;
use groundswell_study::Study;
use maud::html;

pub use explain::{explain_html, explain_text};
pub use page::STYLE;
pub use text::text;
pub use trend::trend_text;

/// The whole of report.html, for a study, a trend model's backtest, or both.
pub fn html(study: Option<&Study>, trend: Option<&TrendTraining>) -> String {
    let sections = trend.map(trend::sections).into_iter().chain(study.map(sections::all));
    let sections = Vec::from_iter(sections.flatten());
    let answer =
        study.map(|study| sections::answer(study, trend.map(trend::finding))).or(trend.map(trend::answer));
    let body = html! {
        header { (answer.unwrap_or_default()) }
        nav aria-label="Contents" {
            @for section in &sections { a href={ "#" (section.id) } { (section.topic) } }
        }
        main {
            @for section in &sections {
                section id=(section.id) {
                    p.topic { (section.topic) }
                    h2 { (section.title) }
                    (section.body)
                }
            }
        }
    };
    page::page("report", "", body)
}
