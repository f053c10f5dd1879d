//! Ids of users and posts: any text, with numbers as the fast case.

use groundswell_core::{Error, Key, Result};
use unicode_normalization::UnicodeNormalization;

use super::cell::{Parsed, is_missing, is_spreadsheet_error, shown, tidy};
use super::decimal::{Decimal, is_grouped};
use crate::scan;

/// Above this, a number that has passed through a float has lost digits.
const LARGEST_EXACT_FLOAT: u64 = 1 << 53;

/// The key of a user id, as a file's cell would give it.
pub fn user_key(text: &str) -> Result<Key> {
    key(text.trim().as_bytes()).map_err(Error::BadInput)
}

#[inline(always)]
pub(crate) fn key(text: &[u8]) -> Parsed<Key> {
    match plain_key(text) {
        Some(key) => Ok(key),
        None => unusual_key(text),
    }
}

/// The key of an id that needs no second look.
#[inline(always)]
pub(crate) fn plain_key(text: &[u8]) -> Option<Key> {
    match *text {
        [b'1'..=b'9', ..] | [b'0'] => scan::number(text).map(Key::number),
        [b'a'..=b'z' | b'A'..=b'Z', .., b'!'..=b'~'] if text.is_ascii() && !is_missing(text) => {
            Some(Key::text(text))
        }
        _ => None,
    }
}

#[inline(never)]
fn unusual_key(cell: &[u8]) -> Parsed<Key> {
    // Hexadecimal ids and UUIDs start with a digit more often than not.
    let is_word = |byte: &u8| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'e');
    if matches!(cell, [b'0'..=b'9', .., b'!'..=b'~']) && cell.is_ascii() && cell.iter().any(is_word) {
        return Ok(Key::text(cell));
    }
    let tidied = tidy(cell)?;
    // ="123" is how a file keeps a spreadsheet from rounding an id.
    let guarded = tidied.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let text = guarded.or(tidied.strip_prefix('@')).unwrap_or(&tidied);
    if text.is_empty() {
        return Err("an id is empty".to_owned());
    }
    if is_missing(tidied.as_bytes()) || is_spreadsheet_error(tidied.as_bytes()) {
        return Err(format!("{} stands where an id is missing", shown(cell)));
    }
    if text.starts_with(['[', '{']) {
        return Err(format!("{} is a list or an object, where one id should be", shown(cell)));
    }
    if text.starts_with('(') && text.ends_with(')') {
        return Err(format!("{} is a remark, where an id should be", shown(cell)));
    }
    if text.starts_with(|letter: char| letter.is_numeric()) {
        let digits: String = text.nfkc().collect();
        if let Some(number) =
            rewritten_number(&digits).map_err(|cause| format!("the id {} {cause}", shown(cell)))?
        {
            return Ok(Key::number(number));
        }
        let is_between_numbers = |byte: u8| b" ,;|".contains(&byte);
        if text.bytes().any(is_between_numbers)
            && text.bytes().all(|byte| byte.is_ascii_digit() || is_between_numbers(byte))
        {
            return Err(format!("{} is a list, where one id should be", shown(cell)));
        }
    }
    Ok(Key::text(text.as_bytes()))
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
