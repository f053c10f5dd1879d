//! Finds the records of a JSON file.

use std::ops::Range;

use crate::chunks::{after_last_line, lines};
use crate::fields::container_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Framing {
    Lines,
    /// Arrays of any length, and indented documents. The brackets and commas between objects are passed over, so
    /// that a chunk can start at any object.
    Objects,
    /// Server-sent events, as Mastodon streams them.
    Events,
}

impl Framing {
    /// The end of the last whole record.
    pub fn end_of_records(self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Lines => after_last_line(text),
            Self::Objects => objects(text).last().map(|record| record.end),
            Self::Events => {
                // An event's name stays with its data.
                let (last, _) = lines(&text[..after_last_line(text)?])
                    .filter(|(_, line)| !line.starts_with(b"event:"))
                    .last()?;
                memchr::memchr(b'\n', &text[last..]).map(|length| last + length + 1)
            }
        }
    }

    /// Calls `each` with where each record starts, and the record unless it is an event that holds no post.
    pub fn for_each<'a>(self, text: &'a [u8], each: &mut dyn FnMut(usize, Option<&'a [u8]>)) {
        match self {
            Self::Lines => lines(text).for_each(|(start, line)| each(start, Some(line))),
            Self::Objects => {
                let mut end = 0;
                for object in objects(text) {
                    end = object.end;
                    each(object.start, Some(&text[object]));
                }
                let rest = after_padding(text, end);
                if rest < text.len() {
                    each(rest, Some(&text[rest..]));
                }
            }
            Self::Events => {
                let mut is_update = true;
                for (start, line) in lines(text) {
                    match memchr::memchr(b':', line).map(|colon| (&line[..colon], &line[colon + 1..])) {
                        Some((b"event", name)) => is_update = name.trim_ascii() == b"update",
                        Some((b"data", data)) => {
                            each(start, is_update.then_some(data));
                            is_update = true;
                        }
                        Some((b"" | b"id" | b"retry", _)) => {}
                        _ => each(start, Some(line)),
                    }
                }
            }
        }
    }
}

/// The next object from `start` on, or any other text up to the end of its line. `None` if the text ends first.
fn next_object(text: &[u8], start: usize) -> Option<Range<usize>> {
    let start = after_padding(text, start);
    if *text.get(start)? != b'{' {
        return Some(start..start + memchr::memchr2(b'\n', b'{', &text[start..])?);
    }
    Some(start..container_end(text, start)?)
}

fn after_padding(text: &[u8], start: usize) -> usize {
    start
        + text[start..].iter().take_while(|byte| byte.is_ascii_whitespace() || b"[],".contains(byte)).count()
}

fn objects(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(next_object(text, 0), |record| next_object(text, record.end))
}
