//! An explanation in a terminal.

use groundswell_explain::{Explanation, Spread};

use super::{answer, conductance, geography};
use crate::numbers::count;

const LEADERS_NAMED: usize = 3;

/// A paragraph for each hashtag. Every line ends in a newline.
pub fn explain_text(explanation: &Explanation) -> String {
    explanation.spreads.iter().map(|spread| paragraph(spread, explanation)).collect()
}

fn paragraph(spread: &Spread, explanation: &Explanation) -> String {
    let leaders = spread
        .leaders(LEADERS_NAMED, |adopter| adopter.exposed)
        .into_iter()
        .map(|rank| &spread.adopters[rank]);
    let leaders =
        Vec::from_iter(leaders.map(|adopter| format!("{} ({})", adopter.name(), count(adopter.exposed))));
    let lines = [
        ("Size", answer::size(spread, explanation)),
        ("Spread", answer::verdict(spread, explanation)),
        ("Evidence", answer::links(spread, explanation)),
        ("Exposed most", leaders.join(", ")),
        ("Conductance", conductance::finding(spread, explanation)),
        ("Geography", geography::finding(spread)),
    ];
    let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
    format!("\n{}\n", spread.hashtag)
        + &String::from_iter(lines.map(|(label, text)| format!("  {label:<13}{text}\n")))
}
