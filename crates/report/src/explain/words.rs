//! Wording that the parts of an explanation share.

use groundswell_core::{Micros, SECOND, length_in_words};
use groundswell_explain::{Evidence, Explanation, Spread};

use crate::numbers::{percent, share};

pub const YEAR: Micros = 31_557_600 * SECOND;

/// A percentage that is never rounded to all or to none.
pub fn part_of(part: usize, whole: usize) -> String {
    match share(part, whole) {
        share if share > 0.99 && part < whole => "over 99%".into(),
        share if share < 0.001 && part > 0 => "under 0.1%".into(),
        share => percent(share),
    }
}

/// A length of time, which may be years.
pub fn length(length: Micros) -> String {
    if length < 2 * YEAR {
        length_in_words(length)
    } else {
        format!("{:.1} years", length as f64 / YEAR as f64)
    }
}

/// Whether most of the exposures by some adopters rest on a follow alone, which shows only that a contact was possible.
pub fn rests_on_follows(spread: &Spread, is_source: impl Fn(usize) -> bool + Copy) -> bool {
    let exposures =
        spread.adopters.iter().filter_map(|it| it.exposure).filter(move |it| is_source(it.by as usize));
    exposures.clone().filter(|it| it.evidence == Evidence::Follow).count() * 2 >= exposures.count().max(1)
}

/// How long after a hashtag's first post a time is.
pub fn after_start(spread: &Spread, time: Micros) -> String {
    match time - spread.began_at() {
        0 => "at the start".into(),
        later => length(later),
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
