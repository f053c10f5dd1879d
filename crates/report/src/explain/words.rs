//! Wording that the parts of an explanation share.

use groundswell_core::{Micros, length_in_words};
use groundswell_explain::{Explanation, Spread};

use crate::numbers::{percent, share};

/// The colours of the first few adopters or geographies of a table.
pub const COLOURS: [&str; 5] = ["red", "blue", "teal", "amber", "violet"];

/// A percentage that is never rounded to all or to none.
pub fn part_of(part: usize, whole: usize) -> String {
    match share(part, whole) {
        share if share > 0.99 && part < whole => "over 99%".into(),
        share if share < 0.001 && part > 0 => "under 0.1%".into(),
        share => percent(share),
    }
}

/// How long after a hashtag's first post a time is.
pub fn after_start(spread: &Spread, time: Micros) -> String {
    match time - spread.began_at() {
        0 => "at the start".into(),
        length => length_in_words(length),
    }
}

/// The evidence that exposures could rest on.
pub fn evidence(explanation: &Explanation) -> &'static str {
    if explanation.has_follows() { "repost, mention or follow" } else { "repost or mention" }
}

/// The indices of up to `most` of some items, evenly spaced from the first to the last.
pub fn evenly(items: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = items.min(most);
    (0..taken).map(move |index| index * (items - 1) / (taken - 1).max(1))
}
