//! Numbers as spreadsheets and statistics programs rewrite them: `123.0`, `1,5`, `9.06e+17`, `1,234`.

/// The digits of a number, split at its decimal point.
pub(super) struct Decimal {
    pub whole: String,
    pub fraction: String,
    /// Whether an exponent stands for digits that are no longer written.
    pub rounded: bool,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        if whole.is_empty() || !all_digits(whole) || !all_digits(fraction) {
            return None;
        }
        let exponent = usize::from(exponent.parse::<u8>().ok()?);
        let (moved, left) = fraction.split_at(exponent.min(fraction.len()));
        let whole = format!("{whole}{moved:0<exponent$}");
        // R writes 100000 as 1e+05, which has lost nothing.
        let is_round = mantissa.len() == 1 && whole.len() < 12;
        Some(Self { whole, fraction: left.to_owned(), rounded: exponent > fraction.len() && !is_round })
    }
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` is digits in groups of three, such as `1,234` or `12 345 678`, with any decimals.
pub(super) fn is_grouped(text: &str) -> bool {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let [first, second, rest @ ..] = &groups[..] else { return false };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && second.len() == 3
        && rest.iter().rev().skip(1).all(|group| group.len() == 3)
        && groups.iter().all(|group| all_digits(group))
}
