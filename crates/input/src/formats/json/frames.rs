//! Finds the objects of JSON that is not one to a line: arrays of any length, and indented documents.
//!
//! The brackets and commas between objects are passed over, so that a chunk can start at any object.

use std::ops::Range;

use crate::scan::{WINDOW, marks};

/// The next object from `start` on, or what stands in its place up to the end of that line. `None` if
/// the text ends first.
pub(super) fn next_record(text: &[u8], start: usize) -> Option<Range<usize>> {
    let start = after_padding(text, start);
    if *text.get(start)? != b'{' {
        return Some(start..start + memchr::memchr2(b'\n', b'{', &text[start..])?);
    }
    let (mut depth, mut in_string, mut escaped) = (0usize, false, None);
    for window in (start..text.len()).step_by(WINDOW) {
        let mut pending = marks(text, window, [b'"', b'\\', b'{', b'}']);
        while pending != 0 {
            let at = window + pending.trailing_zeros() as usize;
            pending &= pending - 1;
            match text.get(at)? {
                _ if escaped == Some(at) => {}
                b'"' => in_string = !in_string,
                b'\\' => escaped = Some(at + 1),
                _ if in_string => {}
                b'{' => depth += 1,
                _ if depth == 1 => return Some(start..at + 1),
                _ => depth -= 1,
            }
        }
    }
    None
}

pub(super) fn after_padding(text: &[u8], start: usize) -> usize {
    start
        + text[start..].iter().take_while(|byte| byte.is_ascii_whitespace() || b"[],".contains(byte)).count()
}

/// The whole records of a text.
pub(super) fn records(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(next_record(text, 0), |record| next_record(text, record.end))
}
