//! The frame of every page, and the parts that pages are built from.

use groundswell_core::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The style sheet of reports, which the page of a board builds on.
pub const STYLE: &str = include_str!("style.css");

pub struct Section {
    pub id: &'static str,
    /// A word or two for its place among the others.
    pub topic: &'static str,
    /// The question that the section answers.
    pub title: &'static str,
    pub body: Markup,
}

/// A whole page. A result is recognised by a title that begins with "Groundswell".
pub fn page(title: &str, extra_style: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Groundswell " (title) }
                style { (PreEscaped(STYLE)) (PreEscaped(extra_style)) }
            }
            body { (body) }
        }
    };
    format!("{}\n", printable(&page.into_string()))
}

/// A finding at the top of the page, which links to its section.
pub fn card(link: &str, topic: &str, body: Markup) -> Markup {
    html! { div { h3 { a href=(link) { (topic) } } p { (body) } } }
}

pub fn figure(title: &str, body: Markup, note: Markup) -> Markup {
    html! { figure { h3 { (title) } (body) figcaption { (note) } } }
}

/// A row of large figures, each with its noun.
pub fn tiles(tiles: &[(String, &str)]) -> Markup {
    html! { dl.tiles { @for (figure, noun) in tiles { div { dt { (noun) } dd { (figure) } } } } }
}
