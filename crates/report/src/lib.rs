//! A study for people to read: one self-contained HTML page, its figures and tables as files, and a few lines for the terminal.
//!
//! The page is built with maud, which escapes every text put into it, so a hashtag that holds markup stays
//! text. It has no script and loads nothing, and its content security policy forbids both.

mod added_groups;
mod caveats;
mod chart;
mod explain;
mod export;
mod glossary;
mod numbers;
mod page;
mod sections;
mod table;
mod text;
mod trend;
mod verdict;

use groundswell_model::TrendTraining;
use groundswell_study::Study;
use maud::html;

pub use explain::{explain_html, explain_text};
use export::Exports;

pub use export::ResultFile;
pub use page::STYLE;
pub use text::text;
pub use trend::trend_text;

/// report.html and the files that it links to, for a study, a trend model's backtest, or both.
pub fn files(study: Option<&Study>, trend: Option<&TrendTraining>) -> Vec<ResultFile> {
    let mut exports = Exports::default();
    let answer = match study {
        Some(study) => sections::answer(study, trend.map(trend::finding), &mut exports),
        None => trend.map(trend::answer).unwrap_or_default(),
    };
    let mut sections = study.map(|study| sections::all(study, &mut exports)).unwrap_or_default();
    sections.extend(trend.map(|trend| trend::sections(trend, &mut exports)).unwrap_or_default());
    sections.extend(study.map(sections::method));
    let body = html! {
        header { (answer) }
        main {
            @for section in &sections {
                details.fold {
                    summary { span.topic { (section.topic) } h2 { (section.title) } }
                    section id=(section.id) { (section.body) }
                }
            }
        }
    };
    [("report.html".into(), page::page("report", "", body).into())].into_iter().chain(exports.files).collect()
}
