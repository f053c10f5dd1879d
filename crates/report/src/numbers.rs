//! Formats numbers, lengths of time and dates for a reader.

use groundswell_core::{Micros, SECOND, length_in_words};
pub use groundswell_core::{count, counted, listed};
use groundswell_study::Interval;

/// A figure from 0 to 1, such as an AUC.
pub fn score(value: f64) -> String {
    format!("{value:.3}")
}

/// A difference of such figures, with its sign.
pub fn signed(value: f64) -> String {
    format!("{value:+.3}").replace('-', "−")
}

pub fn range(interval: Interval) -> String {
    format!("{}–{}", score(interval.low), score(interval.high))
}

pub fn signed_range(interval: Interval) -> String {
    format!("{} to {}", signed(interval.low), signed(interval.high))
}

/// The words that [`by_sign`] takes to compare one score with another.
pub const COMPARISONS: [&str; 3] = ["ahead of", "within noise of", "behind"];

/// The words for a difference that lies above zero, that may be zero, or that lies below it.
pub fn by_sign(difference: Interval, [above, unclear, below]: [&str; 3]) -> &str {
    match difference {
        Interval { low, .. } if low > 0.0 => above,
        Interval { high, .. } if high < 0.0 => below,
        _ => unclear,
    }
}

pub fn percent(share: f64) -> String {
    let decimals = if share > 0.0 && share < 0.0995 { 1 } else { 0 };
    format!("{:.decimals$}%", share * 100.0)
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub fn duration(seconds: f64) -> String {
    length_in_words((seconds * SECOND as f64) as Micros)
}

/// The day in UTC.
pub fn date(time: Micros) -> String {
    jiff::Timestamp::from_microsecond(time)
        .map_or_else(|_| format!("second {}", time / SECOND), |time| time.strftime("%-d %b %Y").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(
            [0u64, 999, 1000, 123_456, 7_700_000].map(count),
            ["0", "999", "1,000", "123,456", "7,700,000"]
        );
        assert_eq!([0.0, 0.063, 0.0999, 0.5].map(percent), ["0%", "6.3%", "10%", "50%"]);
        assert_eq!([listed(&["a"]), listed(&["a", "b", "c"])], ["a", "a, b and c"]);
        assert_eq!([date(0), signed(-0.01), counted(1, "post")], ["1 Jan 1970", "−0.010", "1 post"]);
    }
}
