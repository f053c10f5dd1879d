//! The fast path for short posts that are one line without doubled quotes, and whose ids need no cleaning.

use groundswell_core::Key;

use super::split::{Dialect, unquoted};
use crate::fields::Column;
use crate::output::Output;
use crate::scan::{Marks, numbers_ending, plain_word_length};
use crate::table::Table;
use crate::values::id::plain_key;
use crate::{IdCase, Repost};

const MAX_CELLS: usize = 14;
/// A number is loaded as the 16 bytes that end with it.
const BEHIND: usize = 16;
/// Offsets in a row are single bytes, and so need no bounds checks in a window of this size.
const WINDOW: usize = BEHIND + 256 + 32;

const COLUMNS: [Column; 6] =
    [Column::Time, Column::User, Column::Id, Column::Hashtags, Column::RepostOf, Column::Mentions];

/// A chunk, with the ends of its cells marked beforehand.
pub(super) struct ShortPosts<'a> {
    text: &'a [u8],
    ends: Marks,
    table: &'a Table,
    /// The index of each of [`COLUMNS`], or that of a cell that is always empty.
    indices: [usize; 6],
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

impl<'a> ShortPosts<'a> {
    /// `None` unless the table has only the basic columns of posts.
    pub fn new(text: &'a [u8], table: &'a Table, dialect: Dialect) -> Option<Self> {
        let fits = table.has_basic_posts()
            && table.plan.whole_cells.is_some()
            && table.mapping.fields.len() <= MAX_CELLS
            && !dialect.splits_at_blanks
            && !(dialect.is_unquoted && text.contains(&b'"'));
        fits.then(|| Self {
            text,
            ends: Marks::among(text, [dialect.separator, b'\n', b'\r', b'"']),
            table,
            indices: COLUMNS.map(|column| table.plan.index_of(column).unwrap_or(MAX_CELLS)),
            separator: dialect.separator,
        })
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

    /// Finds a row's cells and returns its length, if it has as many cells as the header.
    #[inline(always)]
    fn split(&self, row_start: usize, row: &mut Row<'a>) -> Option<usize> {
        row.window = self.text.get(row_start.wrapping_sub(BEHIND)..)?.first_chunk()?;
        let byte = |at: u8| row.window[BEHIND + usize::from(at)];
        let mut marks = RowMarks::new(&self.ends, row_start)?;
        let (mut start, mut mark) = (0, self.separator);
        for cell in &mut row.cells[..self.table.mapping.fields.len()] {
            if mark != self.separator {
                return None;
            }
            let mut end = marks.next_offset()?;
            (*cell, mark) = ([start, end], byte(end));
            if mark == b'"' && end == start {
                let mut closing = marks.next_offset()?;
                while byte(closing) == self.separator {
                    closing = marks.next_offset()?;
                }
                end = marks.next_offset()?;
                if byte(closing) != b'"' || end != closing + 1 {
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

    /// Whether a cell is empty cannot be predicted, so the usual rows are pushed without a branch on that.
    #[inline(always)]
    fn push(&self, row: &Row<'_>, output: &mut Output) -> Option<()> {
        let cell = |column: usize| {
            let [start, end] = row.cells[self.indices[column] % 16];
            Cell { window: row.window, start: start.into(), end: end.into() }
        };
        let (time, user, id, hashtags, original, mentions) =
            (cell(0), cell(1), cell(2), cell(3), cell(4), cell(5));
        let (time, user) = match numbers(time, user) {
            Some([time, user]) if time != 0 && user != 0 => {
                (self.table.times.of_number(time).ok()?, Key::number(user))
            }
            _ => (self.time(time.text())?, key(user.text(), output.id_case)?),
        };
        let id = if id.is_empty() { None } else { Some(key(id.text(), IdCase::Exact)?) };
        if hashtags.is_one_word_or_empty() {
            let count = output.posts.hashtags.len() + usize::from(!hashtags.is_empty());
            output.posts.hashtags.push_prefix(hashtags.onwards(), hashtags.length());
            output.posts.hashtags.truncate(count);
        } else {
            output.push_hashtag_list(hashtags.text()).ok()?;
        }
        let Some([author, mentioned]) = numbers(original, mentions) else {
            let repost = self.push_references(original.text(), mentions.text(), output)?;
            output.finish_post(time, user, id, repost);
            return Some(());
        };
        let has_mention = (mentioned != 0) & (self.table.posts.has_our_names | (author == 0));
        let count = output.posts.mentions.len() + usize::from(has_mention);
        output.posts.mentions.push(Key::number(mentioned));
        output.posts.mentions.truncate(count);
        let repost = if author == 0 { Repost::No } else { Repost::Of(Key::number(author)) };
        output.finish_post(time, user, id, repost);
        Some(())
    }

    #[inline(never)]
    fn time(&self, text: &[u8]) -> Option<i64> {
        self.table.times.parse(text).ok()
    }

    /// Pushes a post's mentions, and returns whom it reposts.
    #[inline(never)]
    fn push_references(&self, original: &[u8], mentions: &[u8], output: &mut Output) -> Option<Repost> {
        let repost =
            if original.is_empty() { Repost::No } else { Repost::Of(key(original, output.id_case)?) };
        if !mentions.is_empty() && (self.table.posts.has_our_names || repost == Repost::No) {
            output.push_mention_list(mentions).ok()?;
        }
        Some(repost)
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

    /// Whether it is empty, or one short hashtag that needs no normalising and cannot stand for a missing value.
    #[inline(always)]
    fn is_one_word_or_empty(self) -> bool {
        let Some(bytes) = self.onwards().first_chunk::<16>() else { return false };
        let start = [bytes[0], bytes[1], bytes[2]];
        (plain_word_length(bytes) == self.length()) & (start != *b"nan") & (start != *b"nul")
    }

    #[inline(always)]
    fn text(self) -> &'a [u8] {
        unquoted(&self.window[BEHIND + self.start..BEHIND + self.end])
    }
}

/// The numbers in two cells, if each is empty or up to 16 digits that do not start with 0. An empty cell gives zero.
#[inline(always)]
fn numbers<'a>(first: Cell<'a>, second: Cell<'a>) -> Option<[u64; 2]> {
    let fits = |cell: Cell<'_>| (cell.length() <= 16) & (cell.onwards()[0] != b'0');
    let digits = |cell: Cell<'a>| Some((cell.window[cell.end..].first_chunk()?, cell.length()));
    if fits(first) & fits(second) { numbers_ending(digits(first)?, digits(second)?) } else { None }
}

/// Steps through the marks in the first 224 bytes of a row, loading those of 56 bytes at a time.
struct RowMarks<'a> {
    marks: &'a Marks,
    row_start: usize,
    /// The offset in the row of the lowest bit of `bits`.
    base: u8,
    bits: u64,
}

impl<'a> RowMarks<'a> {
    const STEP: u8 = 56;

    #[inline(always)]
    fn new(marks: &'a Marks, row_start: usize) -> Option<Self> {
        Some(Self { marks, row_start, base: 0, bits: marks.bits_from(row_start)? })
    }

    #[inline(always)]
    fn next_offset(&mut self) -> Option<u8> {
        while self.bits == 0 {
            self.base = Some(self.base + Self::STEP).filter(|&base| base < 4 * Self::STEP)?;
            self.bits = self.marks.bits_from(self.row_start + usize::from(self.base))?;
        }
        let offset = self.base + self.bits.trailing_zeros() as u8;
        self.bits &= self.bits - 1;
        Some(offset)
    }
}

/// This is not inlined, to keep the loop small.
#[inline(never)]
fn key(cell: &[u8], case: IdCase) -> Option<Key> {
    plain_key(cell, case)
}
