//! The fast path for short posts that are one line without doubled quotes, and whose ids need no second look.

use groundswell_core::Key;

use super::split::bare;
use crate::fields::{COLUMN_COUNT, Column};
use crate::output::Output;
use crate::scan::{Marks, number_ending, plain_word_length};
use crate::table::Table;
use crate::values::id::plain_key;
use crate::values::is_missing;
use crate::{IdCase, Repost};

pub(super) const MAX_CELLS: usize = 14;
/// A number is loaded as the 16 bytes that end with it.
const BEHIND: usize = 16;
/// Places in a row are bytes, and so need no bounds checks in a window of this size.
const WINDOW: usize = BEHIND + 256 + 32;

/// A chunk, with the ends of its cells marked beforehand.
pub(super) struct PlainPosts<'a> {
    text: &'a [u8],
    ends: Marks,
    table: &'a Table,
    /// The place of each column, or that of a cell that is always empty.
    places: [usize; COLUMN_COUNT],
    separator: u8,
}

/// A row, and the start and end of each of its cells.
struct Row<'a> {
    window: &'a [u8; WINDOW],
    cells: [[u8; 2]; 16],
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    window: &'a [u8; WINDOW],
    start: usize,
    end: usize,
}

impl<'a> PlainPosts<'a> {
    pub fn new(text: &'a [u8], table: &'a Table, places: [usize; COLUMN_COUNT], separator: u8) -> Self {
        let places = places.map(|place| place.min(MAX_CELLS));
        Self { text, ends: Marks::among(text, [separator, b'\n', b'\r', b'"']), table, places, separator }
    }

    /// Reads rows from `start` on for as long as they are plain, and tells where the first other row
    /// starts. The chunk's last row is always left.
    #[inline(never)]
    pub fn read(&self, mut start: usize, output: &mut Output) -> usize {
        let mut row = Row { window: &[0; WINDOW], cells: [[0; 2]; 16] };
        while let Some(length) = self.split(start, &mut row) {
            if self.push(&row, output).is_none() {
                output.keep_posts(output.posts.posts.len());
                break;
            }
            start += length;
        }
        start
    }

    /// Tells the row's length, if it has as many cells as the header.
    #[inline(always)]
    fn split(&self, row_start: usize, row: &mut Row<'a>) -> Option<usize> {
        row.window = self.text.get(row_start.wrapping_sub(BEHIND)..)?.first_chunk()?;
        let byte = |at: u8| row.window[BEHIND + usize::from(at)];
        let (mut marks, mut start, mut mark) = (self.ends.wide_from(row_start)?, 0, self.separator);
        for cell in &mut row.cells[..self.table.mapping.fields.len()] {
            if mark != self.separator || marks == 0 {
                return None;
            }
            let mut end = take_first(&mut marks);
            (*cell, mark) = ([start, end], byte(end));
            if mark == b'"' && end == start {
                let mut closing = take_first(&mut marks);
                while marks != 0 && byte(closing) == self.separator {
                    closing = take_first(&mut marks);
                }
                end = take_first(&mut marks);
                if byte(closing) != b'"' || end != closing + 1 || end == u128::BITS as u8 {
                    return None;
                }
                (*cell, mark) = ([start + 1, closing], byte(end));
            }
            start = end + 1;
        }
        match mark {
            b'\n' => Some(start.into()),
            b'\r' if byte(start) == b'\n' => Some(usize::from(start) + 1),
            _ => None,
        }
    }

    #[inline(always)]
    fn push(&self, row: &Row<'_>, output: &mut Output) -> Option<()> {
        let cell = |column: Column| {
            let [start, end] = row.cells[self.places[column as usize] % 16];
            Cell { window: row.window, start: start.into(), end: end.into() }
        };
        let time = match cell(Column::Time).number() {
            Some(number) => self.table.times.of_number(number).ok()?,
            None => self.written_time(cell(Column::Time).text())?,
        };
        let user = cell(Column::User).key(output.id_case)?;
        let id = if cell(Column::Id).is_empty() { None } else { Some(cell(Column::Id).key(IdCase::Exact)?) };
        let repost = if cell(Column::RepostOf).is_empty() {
            Repost::No
        } else {
            Repost::Of(cell(Column::RepostOf).key(output.id_case)?)
        };
        let hashtags = cell(Column::Hashtags);
        if hashtags.is_hashtag() {
            output.posts.hashtags.push_prefix(hashtags.onwards(), hashtags.length());
        } else if !hashtags.is_empty() {
            output.push_hashtag_list(hashtags.text()).ok()?;
        }
        if !cell(Column::Mentions).is_empty() && (self.table.posts.is_plain || repost == Repost::No) {
            match cell(Column::Mentions).number() {
                Some(number) => output.posts.mentions.push(Key::number(number)),
                None => output.push_mention_list(cell(Column::Mentions).text()).ok()?,
            }
        }
        output.finish_post(time, user, id, repost);
        Some(())
    }

    #[inline(never)]
    fn written_time(&self, text: &[u8]) -> Option<i64> {
        self.table.times.parse(text).ok()
    }
}

impl<'a> Cell<'a> {
    #[inline(always)]
    fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.end.wrapping_sub(self.start)
    }

    /// Its bytes, and those that follow it.
    #[inline(always)]
    fn onwards(self) -> &'a [u8] {
        &self.window[BEHIND + self.start..]
    }

    /// Whether it is one short hashtag that needs no normalising.
    #[inline(always)]
    fn is_hashtag(self) -> bool {
        self.onwards().first_chunk().is_some_and(|bytes| plain_word_length(bytes) == self.length())
            && !self.is_empty()
            && (self.onwards()[0] != b'n' || !is_missing(self.text()))
    }

    #[inline(always)]
    fn text(self) -> &'a [u8] {
        bare(&self.window[BEHIND + self.start..BEHIND + self.end])
    }

    #[inline(always)]
    fn number(self) -> Option<u64> {
        let length = self.length();
        let is_canonical = (1..=16).contains(&length) && self.window[BEHIND + self.start] != b'0';
        number_ending(self.window[self.end..].first_chunk().filter(|_| is_canonical)?, length)
    }

    #[inline(always)]
    fn key(self, case: IdCase) -> Option<Key> {
        match self.number() {
            Some(number) => Some(Key::number(number)),
            None => longer_key(self.text(), case),
        }
    }
}

/// Clears the lowest bit, and gives its place: 128 if there is none.
#[inline(always)]
fn take_first(marks: &mut u128) -> u8 {
    let place = marks.trailing_zeros() as u8;
    *marks &= marks.wrapping_sub(1);
    place
}

/// Kept out of the loop, which is for short numbers.
#[inline(never)]
fn longer_key(cell: &[u8], case: IdCase) -> Option<Key> {
    plain_key(cell, case)
}
