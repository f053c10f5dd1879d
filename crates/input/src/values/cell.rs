//! The text of a cell: whether it is missing, how it is compared, and how a message shows it.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

/// A value, or what is wrong with it. The caller knows the file and the line.
pub(crate) type Parsed<T> = Result<T, String>;

pub(crate) fn utf8(text: &[u8]) -> Parsed<&str> {
    simdutf8::basic::from_utf8(text).map_err(|_| {
        let advice = "name the file's encoding, as in --encoding windows-1252, or save the file as UTF-8";
        format!("{} is not UTF-8; {advice}", shown(text))
    })
}

/// The longest hashtag, id or geography.
pub(crate) const MAX_NAME_BYTES: usize = 1 << 10;

#[inline(always)]
pub(crate) fn check_length(what: &str, text: &[u8]) -> Parsed<()> {
    if text.len() > MAX_NAME_BYTES { Err(too_long(what, text)) } else { Ok(()) }
}

#[cold]
fn too_long(what: &str, text: &[u8]) -> String {
    format!("the {what} {} is longer than the limit of 1 KiB", shown(text))
}

/// A value as a message shows it: quoted, escaped and not too long.
#[cold]
pub(crate) fn shown(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let cut = if text.len() > LONGEST { "…" } else { "" };
    format!("{:?}{cut}", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}

/// Whether a cell is empty, or holds what R, pandas, a database or a spreadsheet writes for a missing value.
#[inline(always)]
pub(crate) fn is_missing(text: &[u8]) -> bool {
    match text.len() {
        0 => true,
        1 => text == b"-",
        2..=4 => matches!(
            text,
            b"NA"
                | b"\\N"
                | b"N/A"
                | b"n/a"
                | b"NaN"
                | b"nan"
                | b"NULL"
                | b"null"
                | b"None"
                | b"<NA>"
                | b"#N/A"
        ),
        _ => false,
    }
}

/// Whether a cell is one of some words, in any letter case.
pub(crate) fn is_one_of(cell: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_spreadsheet_error(text: &[u8]) -> bool {
    ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error.as_bytes()))
}

/// A name without invisible characters at its ends, and with its accents composed.
pub(crate) fn cleaned(text: &[u8]) -> Parsed<Cow<'_, str>> {
    let invisible = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{200b}' | '\u{feff}');
    let text = utf8(text)?.trim_matches(invisible);
    let composed = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    Ok(if composed { text.into() } else { text.nfc().collect::<String>().into() })
}

/// A text as it is compared: NFKC and case-folded.
pub fn case_folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_nfkc = |text: &str| is_nfkc_quick(text.chars()) == IsNormalized::Yes;
    let folded: String = if is_nfkc(text) {
        text.chars().default_case_fold().collect()
    } else {
        text.nfkc().default_case_fold().collect()
    };
    // Folding can take an accent off its letter.
    if is_nfkc(&folded) { folded } else { folded.nfkc().collect() }
}
