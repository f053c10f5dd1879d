//! explain.html: for each hashtag an answer, and then a section for each part of the evidence.

mod answer;
mod basis;
mod conductance;
mod drawing;
mod exposure;
mod geography;
mod growth;
mod layout;
mod text;
mod time_axis;
mod words;

use groundswell_explain::{Explanation, Spread};
use maud::{Markup, html};

use crate::page::{card, page};

pub use text::explain_text;

/// The whole of explain.html.
pub fn explain_html(explanation: &Explanation) -> String {
    let spreads = || (1..).zip(&explanation.spreads);
    let body = html! {
        @if explanation.spreads.len() > 1 {
            nav.hashtags aria-label="Hashtags" {
                @for (number, spread) in spreads() { a href={ "#hashtag-" (number) } { bdi { (spread.hashtag) } } }
            }
        }
        main {
            @for (number, spread) in spreads() { (article(number, spread, explanation)) }
            (section("basis", "Basis", "What does this page rest on?", basis::body(explanation)))
        }
    };
    page("explanation", include_str!("style.css"), body)
}

fn article(number: usize, spread: &Spread, explanation: &Explanation) -> Markup {
    let id = |part: &str| format!("{part}-{number}");
    let card = |part, topic, finding: Markup| card(&format!("#{}", id(part)), topic, finding);
    html! {
        article id=(id("hashtag")) {
            header {
                (answer::answer(spread, explanation))
                div.findings {
                    (card("adopters", "Who mattered", exposure::finding(spread)))
                    (card("conductance", "Conductance", html! { (conductance::finding(spread, explanation)) }))
                    (card("geography", "Geography", html! { (geography::finding(spread)) }))
                }
            }
            (section(&id("growth"), "Growth", "When did it grow?", growth::body(spread)))
            (section(&id("adopters"), "Adopters", "Who exposed whom?", exposure::body(spread, explanation)))
            (section(
                &id("conductance"),
                "Conductance",
                "Did it stay within a community?",
                conductance::body(spread, explanation),
            ))
            (section(&id("geography"), "Geography", "Where did it go?", geography::body(spread)))
        }
    }
}

fn section(id: &str, topic: &str, question: &str, body: Markup) -> Markup {
    html! { section id=(id) { p.topic { (topic) } h2 { (question) } (body) } }
}
