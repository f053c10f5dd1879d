//! Splits delimited text into rows and cells.
//!
//! A quote opens a cell only at the cell's start, and is text anywhere else. [`Dialect::split`] and
//! [`Dialect::end_of_records`] must agree on this, or a chunk would end inside a cell.

use std::ops::Range;

use crate::chunks::{after_last_line, line_end};
use crate::scan::{WINDOW, marks};

const NEVER_CLOSED: &str = "a quote is never closed; pass --format unquoted if quotes are part of the text";
const CLOSED_EARLY: &str =
    "a quoted cell goes on after its closing quote; pass --format unquoted if quotes are part of the text";

/// How cells are separated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    pub separator: u8,
    /// Whether any run of spaces and tabs is one separator.
    pub splits_at_blanks: bool,
    /// Whether quotes are ordinary text, so that each line is a row.
    pub is_unquoted: bool,
}

/// The cells of one row, as ranges of the text.
#[derive(Default)]
pub(super) struct Cells {
    pub spans: Vec<Range<usize>>,
    /// The [`bit_of`] each cell that has a doubled quote.
    pub escaped: u64,
    pub fault: Option<&'static str>,
}

impl Cells {
    /// The cell at `index` without the spaces and quotes around it. It is empty if the row is shorter.
    #[inline(always)]
    pub fn get<'a>(&self, text: &'a [u8], index: usize) -> &'a [u8] {
        self.spans.get(index).map_or(&[], |span| unquoted(&text[span.start..span.end]))
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.spans.clear();
        (self.escaped, self.fault) = (0, None);
    }
}

/// The bit for the cell at an index. All from the 64th on share one.
#[inline(always)]
pub(super) fn bit_of(index: usize) -> u64 {
    1 << index.min(63)
}

/// Steps through the separators, line ends and quotes of a text. A closure in its place would not be inlined.
struct MarkCursor<'a> {
    text: &'a [u8],
    wanted: [u8; 4],
    window: usize,
    pending: u64,
}

impl MarkCursor<'_> {
    /// The offset of the next one, and its byte unless the text has ended.
    #[inline(always)]
    fn next_mark(&mut self) -> (usize, Option<u8>) {
        while self.pending == 0 {
            self.window += WINDOW;
            self.pending = marks(self.text, self.window, self.wanted);
        }
        let at = self.window + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        (at, self.text.get(at).copied())
    }
}

impl Dialect {
    pub const fn new(separator: u8) -> Self {
        Self { separator, splits_at_blanks: separator == b' ', is_unquoted: false }
    }

    /// Splits the row at `start`, and tells where the next one starts.
    #[inline(always)]
    pub fn split(self, text: &[u8], start: usize, cells: &mut Cells) -> usize {
        cells.clear();
        if self.is_unquoted {
            return self.split_unquoted(text, start, cells);
        }
        let wanted = if self.splits_at_blanks {
            [b'\n', b'"', b' ', b'\t']
        } else {
            [b'\n', b'"', self.separator, self.separator]
        };
        let mut cell_start = start;
        let mut cursor = MarkCursor { text, wanted, window: start, pending: marks(text, start, wanted) };
        loop {
            let (at, byte) = cursor.next_mark();
            if byte != Some(b'"') {
                if !self.splits_at_blanks || at > cell_start {
                    cells.spans.push(cell_start..at);
                }
                cell_start = at + 1;
                if matches!(byte, None | Some(b'\n')) {
                    return cell_start.min(text.len());
                }
            } else if self.opens(text, at) {
                let mut first_break = None;
                loop {
                    match cursor.next_mark() {
                        (at, Some(b'"')) if text.get(at + 1) == Some(&b'"') => {
                            cells.escaped |= bit_of(cells.spans.len());
                            cursor.next_mark();
                        }
                        (at, Some(b'"')) => {
                            if text.get(at + 1) != Some(&self.separator) && !self.closes(&text[at + 1..]) {
                                cells.fault = Some(CLOSED_EARLY);
                            }
                            break;
                        }
                        (at, Some(b'\n')) => first_break = first_break.or(Some(at + 1)),
                        (_, Some(_)) => {}
                        (_, None) => {
                            cells.fault = Some(NEVER_CLOSED);
                            return first_break.unwrap_or(text.len());
                        }
                    }
                }
            }
        }
    }

    fn split_unquoted(self, text: &[u8], mut start: usize, cells: &mut Cells) -> usize {
        let end = line_end(text, start);
        for cell in text[start..end].split(|&byte| byte == self.separator) {
            cells.spans.push(start..start + cell.len());
            start += cell.len() + 1;
        }
        end
    }

    /// The end of the last whole row.
    pub fn end_of_records(self, text: &[u8]) -> Option<usize> {
        if self.is_unquoted || memchr::memchr(b'"', text).is_none() {
            return after_last_line(text);
        }
        // A lone quote after ordinary text closes a cell or is text itself. Either way no cell is open
        // after it, so the scan can start there.
        let whole_lines = &text[..after_last_line(text)?];
        let leaves_none_open = |&at: &usize| {
            at > 0
                && text[at + 1] != b'"'
                && !matches!(text[at - 1], b'"' | b' ')
                && !self.ends_cell(text[at - 1])
        };
        let last_such_quote = memchr::memrchr_iter(b'"', whole_lines).find(leaves_none_open);
        last_such_quote
            .and_then(|quote| self.end_of_records_from(text, quote + 1))
            .or_else(|| self.end_of_records_from(text, 0))
    }

    fn end_of_records_from(self, text: &[u8], start: usize) -> Option<usize> {
        let (mut end, mut inside, mut after_closing) = (None, false, None);
        for window in (start..text.len()).step_by(WINDOW) {
            let mut pending = marks(text, window, [b'\n', b'"']);
            while pending != 0 {
                let at = window + pending.trailing_zeros() as usize;
                pending &= pending - 1;
                match text.get(at) {
                    Some(b'"') if inside => (inside, after_closing) = (false, Some(at + 1)),
                    Some(b'"') => inside = after_closing == Some(at) || self.opens(text, at),
                    Some(_) if !inside => end = Some(at + 1),
                    _ => {}
                }
            }
        }
        end
    }

    /// Whether the quote at an offset stands at the start of a cell.
    #[inline(always)]
    fn opens(self, text: &[u8], quote: usize) -> bool {
        let before = text[..quote].iter().rev().find(|&&byte| byte != b' ' || self.splits_at_blanks);
        before.is_none_or(|&byte| self.ends_cell(byte))
    }

    /// Whether a cell ends after a quote.
    fn closes(self, after_quote: &[u8]) -> bool {
        let after = after_quote.iter().find(|&&byte| byte != b' ' || self.splits_at_blanks);
        after.is_none_or(|&byte| byte == b'\r' || self.ends_cell(byte))
    }

    #[inline(always)]
    fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || self.splits_at_blanks && matches!(byte, b' ' | b'\t')
    }

    /// The cells of a text's first row: at least one.
    pub fn first_row(self, text: &[u8]) -> Vec<String> {
        let mut cells = Cells::default();
        self.split(text, 0, &mut cells);
        let cell = |span: Range<usize>| String::from_utf8_lossy(&unescaped(&text[span])).into_owned();
        cells.spans.resize(cells.spans.len().max(1), 0..0);
        cells.spans.into_iter().map(cell).collect()
    }
}

/// A cell without the spaces and quotes around it.
#[inline(always)]
pub(super) fn unquoted(cell: &[u8]) -> &[u8] {
    match cell {
        [] | [b'#'..=255, .., b'#'..=255] => cell,
        [b'"', inside @ .., b'"'] if matches!(inside, [] | [b'!'..=255, .., b'!'..=255]) => inside,
        _ => match cell.trim_ascii() {
            [b'"', inside @ .., b'"'] => inside.trim_ascii(),
            trimmed => trimmed,
        },
    }
}

/// The same, with doubled quotes made single.
pub(super) fn unescaped(cell: &[u8]) -> Vec<u8> {
    let mut text = unquoted(cell).to_vec();
    if cell.trim_ascii_start().starts_with(b"\"") {
        let mut is_second = false;
        text.retain(|&byte| {
            let keep = !(is_second && byte == b'"');
            is_second = keep && byte == b'"';
            keep
        });
    }
    text
}
