//! What every page has around its body.

use groundswell_core::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The style sheet of reports, which the page of a board builds on.
pub const STYLE: &str = include_str!("style.css");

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
