//! A section, and the words and styles that several sections share.

use groundswell_study::{Skipped, Study};
use maud::{Markup, html};

use crate::numbers::{counted, score};

pub struct Section {
    pub id: &'static str,
    /// A word or two for the table of contents.
    pub topic: &'static str,
    /// The question that the section answers.
    pub title: &'static str,
    pub body: Markup,
}

/// Such as "first 50 posts". A lone features.csv does not say how many.
pub(super) fn first_posts(study: &Study) -> String {
    let posts = study.summary.as_ref().map(|summary| counted(summary.settings.predict_at, "post"));
    format!("first {}", posts.as_deref().unwrap_or("posts"))
}

/// Why a part was skipped, with each option that it names kept on one line.
pub(super) fn reason(skipped: &Skipped) -> Markup {
    html! {
        @for word in skipped.reason.split_inclusive(' ') {
            @if word.starts_with("--") { span.option { (word) } } @else { (word.replace('`', "")) }
        }
        "."
    }
}

pub fn score_cells(scores: &[f64]) -> Markup {
    html! { @for &value in scores { td { (score(value)) } } }
}

/// The colour of a feature set tells whether it has N and C, and dashes that it has G.
pub(super) fn set_style(name: &str) -> String {
    let colour = match (name.contains('N'), name.contains('C')) {
        _ if !name.split('+').any(|group| group == "E") => "grey",
        _ if name.contains(['K', 'U']) => "violet",
        (false, false) => "blue",
        (true, false) => "teal",
        (false, true) => "amber",
        (true, true) => "red",
    };
    format!("{colour}{}", if name.contains('G') { " dashed" } else { "" })
}

pub(super) fn group_style(letter: char) -> &'static str {
    match letter {
        'E' => "blue",
        'N' => "teal",
        'G' | 'K' => "violet",
        'U' => "red",
        _ => "amber",
    }
}

/// A finding at the top of the page, which links to its section.
pub fn card(link: &str, topic: &str, body: Markup) -> Markup {
    html! { div { h3 { a href=(link) { (topic) } } p { (body) } } }
}
