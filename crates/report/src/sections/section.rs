//! A section, and the words and styles that several sections share.

use groundswell_study::{Skipped, Study};
use maud::{Markup, html};

use crate::numbers::counted;

pub struct Section {
    pub id: &'static str,
    /// A word or two for its place among the others.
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

/// The colour of a feature set tells whether it has N and C, and dashes that it has G. Groups K and U have
/// colours of their own, dashed in the larger set.
pub(super) fn set_style(name: &str) -> String {
    let colour = match (name.contains('N'), name.contains('C')) {
        _ if !name.split('+').any(|group| group == "E") => "grey",
        _ if name.contains('K') => "violet",
        _ if name.contains('U') => "ink",
        (false, false) => "blue",
        (true, false) => "teal",
        (false, true) => "amber",
        (true, true) => "red",
    };
    let is_dashed = if name.contains(['K', 'U']) { name.contains('C') } else { name.contains('G') };
    format!("{colour}{}", if is_dashed { " dashed" } else { "" })
}

pub(super) fn group_style(letter: char) -> &'static str {
    match letter {
        'E' => "blue",
        'N' => "teal",
        'G' | 'K' => "violet",
        'U' => "ink",
        _ => "amber",
    }
}

/// A finding at the top of the page, which links to its section.
pub fn card(link: &str, topic: &str, body: Markup) -> Markup {
    html! { div { h3 { a href=(link) { (topic) } } p { (body) } } }
}
