//! The spellings of ids, times and hashtags.

use std::io::read_to_string;

use caseless::Caseless;
use groundswell_core::{Error, IoContext, Key, Micros, Progress, Result};
use unicode_normalization::UnicodeNormalization;

use crate::Source;

/// A value, or what is wrong with it. The caller knows the file and the line.
pub(crate) type Parsed<T> = std::result::Result<T, String>;

pub(crate) fn utf8(text: &[u8]) -> Parsed<&str> {
    str::from_utf8(text).map_err(|_| "the text is not UTF-8; save the file as UTF-8".to_owned())
}

fn number(text: &[u8]) -> Option<u64> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| u64::from(byte - b'0'));
    text.iter().try_fold(0u64, |number, &byte| number.checked_mul(10)?.checked_add(digit(byte)?))
}

pub(crate) fn id(text: &[u8]) -> Parsed<Key> {
    match text {
        [] => Err("an id is empty".to_owned()),
        [b'0', _, ..] => Ok(Key::text(text)),
        _ => Ok(number(text).map_or_else(|| Key::text(text), Key::number)),
    }
}

pub(crate) fn time(text: &[u8]) -> Parsed<Micros> {
    let text = utf8(text)?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let micros = || format!("{whole}{fraction:0<6.6}").parse().ok().filter(|_| !whole.is_empty());
    let iso = || text.parse::<jiff::Timestamp>().ok().map(|time| time.as_microsecond());
    micros().or_else(iso).ok_or_else(|| format!("{text:?} is not a time; write Unix seconds or ISO 8601"))
}

/// The key of a user id, as a file's cell would give it.
pub fn user_key(text: &str) -> Result<Key> {
    id(text.trim().as_bytes()).map_err(Error::BadInput)
}

/// A time in any spelling that a file may use.
pub fn parse_time(text: &str) -> Result<Micros> {
    time(text.trim().as_bytes()).map_err(Error::BadInput)
}

/// A hashtag as it is compared: NFKC, case-folded, without its `#`. `None` if nothing is left.
pub fn normalise_hashtag(text: &str) -> Option<String> {
    let folded: String = text.nfkc().default_case_fold().nfkc().collect();
    Some(folded.trim().trim_start_matches('#').to_owned()).filter(|hashtag| !hashtag.is_empty())
}

/// The normalised hashtags of a file that has one on each line, or in its first column.
pub fn read_hashtag_list(source: Source) -> Result<Vec<String>> {
    let opened = source.open(&Progress::default())?;
    let text = read_to_string(opened.reader).reading(&opened.name)?;
    let cells = text.lines().filter_map(|line| line.split([',', ';', '\t']).next());
    Ok(cells.filter(|cell| *cell != "hashtag").filter_map(normalise_hashtag).collect())
}
