//! Counts, times, lengths of time and names, as a person reads them.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::{Micros, seconds};

/// A whole number, with commas between its thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    match number.try_into().unwrap_or_default() {
        number @ ..1000 => number.to_string(),
        number => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// A count and its noun, which takes an s unless the count is one.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Items joined as in "a, b and c".
pub fn listed(items: &[impl AsRef<str>]) -> String {
    match &Vec::from_iter(items.iter().map(AsRef::as_ref))[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// The first five items and the number of the others, as in "a, b, c, d, e and 3 more".
pub fn first_few(items: &[impl AsRef<str>]) -> String {
    let named = Vec::from_iter(items.iter().take(5).map(AsRef::as_ref));
    match items.len() - named.len() {
        0 => named.join(", "),
        others => format!("{} and {others} more", named.join(", ")),
    }
}

/// A length of time to about two figures, such as "3.5 days".
pub fn length_in_words(length: Micros) -> String {
    let units = [("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0), ("second", 1.0)];
    let (unit, size) = units.into_iter().find(|(_, size)| seconds(length) >= *size).unwrap_or(units[3]);
    let exact = seconds(length) / size;
    let count = if exact < 10.0 { (exact * 10.0).round() / 10.0 } else { exact.round() };
    format!("{count} {unit}{}", if count == 1.0 { "" } else { "s" })
}

/// A time to the minute, such as "2025-03-01 14:05 UTC".
pub fn time_in_words(time: Micros) -> String {
    Timestamp::from_microsecond(time)
        .map_or_else(|_| time.to_string(), |it| it.strftime("%F %R UTC").to_string())
}

/// A time in RFC 3339.
pub fn rfc3339(time: Micros) -> String {
    Timestamp::from_microsecond(time).map(|time| time.to_string()).unwrap_or_default()
}

/// Text for a CSV cell, behind an apostrophe if a spreadsheet would otherwise take it for a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SECOND;

    #[test]
    fn formulas_stay_text() {
        assert_eq!(["=1+1", "\t@sum", "#a=b"].map(spreadsheet_text), ["'=1+1", "'\t@sum", "#a=b"]);
    }

    #[test]
    fn lengths_take_the_largest_unit() {
        let words = [0, 3600, 302_400, 28_252_800].map(|seconds| length_in_words(seconds * SECOND));
        assert_eq!(words, ["0 seconds", "1 hour", "3.5 days", "327 days"]);
    }
}
