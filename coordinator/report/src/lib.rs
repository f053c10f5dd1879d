//! A study for people to read: one self-contained HTML page, and a few lines for the terminal.

mod text;

use groundswell_study::Study;

pub use text::text;

/// The whole of report.html.
pub fn html(study: &Study) -> String {
    maud::html! { (maud::DOCTYPE) meta charset="utf-8"; title { "Groundswell" } pre { (text(study)) } }
        .into_string()
}
