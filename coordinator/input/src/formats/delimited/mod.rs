//! Delimited text.

use std::borrow::Cow;

/// The length of the first whole row of `text`, and its cells.
pub(crate) fn split<'a>(text: &'a [u8], cells: &mut Vec<Cow<'a, [u8]>>) -> usize {
    cells.clear();
    let (mut start, mut quoted) = (0, false);
    for (at, &byte) in text.iter().enumerate() {
        quoted ^= byte == b'"';
        if !quoted && (byte == b',' || byte == b'\n') {
            cells.push(unquote(&text[start..at]));
            start = at + 1;
            if byte == b'\n' {
                return start;
            }
        }
    }
    cells.push(unquote(&text[start..]));
    text.len()
}

fn unquote(cell: &[u8]) -> Cow<'_, [u8]> {
    match cell.trim_ascii() {
        [b'"', inside @ .., b'"'] => {
            String::from_utf8_lossy(inside).replace("\"\"", "\"").into_bytes().into()
        }
        cell => cell.into(),
    }
}

/// The end of the last whole row.
pub(crate) fn cut(text: &[u8]) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text).count();
    for at in memchr::memrchr2_iter(b'"', b'\n', text) {
        if text[at] == b'"' {
            quotes -= 1;
        } else if quotes.is_multiple_of(2) {
            return Some(at + 1);
        }
    }
    None
}

pub(crate) fn header(text: &[u8]) -> (Vec<String>, usize) {
    let mut cells = Vec::new();
    let length = split(text, &mut cells);
    (cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect(), length)
}
