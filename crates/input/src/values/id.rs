//! Ids of users and posts: any text, with numbers as the fast case.

use groundswell_core::{Error, Key, Result};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::cell::{MAX_NAME_BYTES, Parsed, check_length, cleaned, is_missing, is_spreadsheet_error, shown};
use super::decimal::{Decimal, is_grouped};
use crate::{IdCase, scan};

/// Above this, a number that has passed through a float has lost digits.
const LARGEST_EXACT_FLOAT: u64 = 1 << 53;

/// No account has this many followers.
const SMALLEST_SURE_ID: u64 = 1_000_000_000;

/// The key of a user id, as a file's cell would give it.
pub fn user_key(text: &str, case: IdCase) -> Result<Key> {
    key(text.trim().as_bytes(), case).map_err(Error::BadInput)
}

#[inline(always)]
pub(crate) fn key(text: &[u8], case: IdCase) -> Parsed<Key> {
    match plain_key(text, case) {
        Some(key) => Ok(key),
        None => unusual_key(text, case),
    }
}

/// The key of an id that needs no cleaning or checking: a plain number, or ASCII that starts with a letter.
#[inline(always)]
pub(crate) fn plain_key(text: &[u8], case: IdCase) -> Option<Key> {
    match *text {
        [b'1'..=b'9', ..] | [b'0'] => scan::number(text).map(Key::number),
        [b'a'..=b'z' | b'A'..=b'Z', .., b'!'..=b'~'] if text.len() <= MAX_NAME_BYTES && !is_missing(text) => {
            ascii_key(text, case)
        }
        _ => None,
    }
}

/// The key of a text, if it is ASCII.
#[inline(always)]
fn ascii_key(text: &[u8], case: IdCase) -> Option<Key> {
    if scan::is_lower_ascii(text) { Some(Key::text(text)) } else { key_with_capitals(text, case) }
}

#[inline(never)]
fn key_with_capitals(text: &[u8], case: IdCase) -> Option<Key> {
    let mut folded = SmallVec::<[u8; 96]>::from_slice(text);
    if case == IdCase::Ignored {
        folded.make_ascii_lowercase();
    }
    text.is_ascii().then(|| Key::text(&folded))
}

/// Whether a cell could be a number of followers, such as `102`, `1,234` or `1.2K`.
pub(crate) fn may_be_count(cell: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(cell) else { return false };
    let number = text.trim_end_matches(['k', 'K', 'M']).parse::<f64>();
    number.is_ok_and(|number| number < SMALLEST_SURE_ID as f64) || is_grouped(text) && text.len() <= 11
}

#[inline(never)]
fn unusual_key(cell: &[u8], case: IdCase) -> Parsed<Key> {
    check_length("id", cell)?;
    // Hexadecimal ids and UUIDs start with a digit more often than not.
    let is_word = |byte: &u8| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'e');
    if matches!(cell, [b'0'..=b'9', .., b'!'..=b'~'])
        && cell.iter().any(is_word)
        && let Some(key) = ascii_key(cell, case)
    {
        return Ok(key);
    }
    if let [b'@', handle @ ..] = cell
        && let Some(key) = plain_key(handle, case)
    {
        return Ok(key);
    }
    let cell_text = cleaned(cell)?;
    // ="123" is how a file keeps a spreadsheet from rounding an id.
    let in_formula = cell_text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let text = in_formula.or(cell_text.strip_prefix('@')).unwrap_or(&cell_text);
    if text.is_empty() {
        return Err("an id is empty".to_owned());
    }
    if let Some(cause) = why_no_id(&cell_text, text) {
        return Err(format!("{} {cause}", shown(cell)));
    }
    if text.starts_with(|letter: char| letter.is_numeric()) {
        let digits: String = text.nfkc().collect();
        if let Some(number) =
            rewritten_number(&digits).map_err(|cause| format!("the id {} {cause}", shown(cell)))?
        {
            return Ok(Key::number(number));
        }
        let is_separator = |byte: u8| b" ,;|".contains(&byte);
        if text.bytes().any(is_separator)
            && text.bytes().all(|byte| byte.is_ascii_digit() || is_separator(byte))
        {
            return Err(format!("{} is a list, where one id should be", shown(cell)));
        }
    }
    Ok(Key::text(if case == IdCase::Ignored { text.to_lowercase() } else { text.to_owned() }.as_bytes()))
}

/// Why a cell holds something other than an id, if it does. `id` is the cell without an `@` or `="…"`.
fn why_no_id(cell: &str, id: &str) -> Option<&'static str> {
    if is_missing(cell.as_bytes())
        || is_spreadsheet_error(cell.as_bytes())
        || matches!(id, "[deleted]" | "[removed]")
    {
        return Some("stands where an id is missing");
    }
    // A display name may be in brackets too.
    let is_structure = match id.as_bytes() {
        [b'[' | b'{', b'"' | b'\'' | b'[' | b'{' | b']' | b'}' | b' ' | b'0'..=b'9', ..]
        | [b'[' | b'{', b'u', b'\'', ..] => id.ends_with([']', '}']),
        [b'[', inside @ .., b']'] => inside.contains(&b','),
        _ => false,
    };
    if is_structure {
        return Some("is a list or an object, where one id should be");
    }
    matches!(id.as_bytes(), [b'(', b'a'..=b'z', .., b')']).then_some("is a remark, where an id should be")
}

/// The whole number that a program has rewritten as `text`, unless that has lost digits.
fn rewritten_number(text: &str) -> Result<Option<u64>, &'static str> {
    if is_grouped(text) {
        return Err("has thousands separators; export the ids again as text");
    }
    let is_float = text.contains(['.', ',', '+']);
    let Some(decimal) = Decimal::parse(text).filter(|_| is_float || !text.contains(['e', 'E'])) else {
        return Ok(None);
    };
    let number = decimal.whole.parse::<u64>().ok();
    if decimal.rounded || is_float && number.is_none_or(|number| number >= LARGEST_EXACT_FLOAT) {
        return Err("has lost digits, as happens when a spreadsheet or pandas takes ids for floating-point \
                    numbers; export the ids again as text");
    }
    let is_canonical = decimal.whole == "0" || !decimal.whole.starts_with('0');
    Ok(number.filter(|_| is_canonical && decimal.fraction.bytes().all(|digit| digit == b'0')))
}
