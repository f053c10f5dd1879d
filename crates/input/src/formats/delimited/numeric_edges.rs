//! The fast path for rows that are two plain numbers, which is what most large graphs are.

use groundswell_core::Key;

use super::split::Dialect;
use crate::FollowBatch;
use crate::fields::Column;
use crate::scan::{Marks, number_pair};
use crate::table::Table;

/// A number is loaded as the 24 bytes that end with it.
const BEHIND: usize = 24;
/// Two numbers of 19 digits and the bytes after each fit in 48 bytes. A larger window needs no bounds checks.
const AHEAD: usize = 72;

/// A chunk, with its non-digits marked beforehand so that a row's end is known soon after its start.
pub(super) struct NumericEdges<'a> {
    text: &'a [u8],
    non_digits: Marks,
    separator: u8,
    is_followee_first: bool,
}

impl<'a> NumericEdges<'a> {
    /// `None` unless the table is such an edge list, and the start of the chunk has few letters or quotes.
    pub fn new(text: &'a [u8], table: &Table, dialect: Dialect) -> Option<Self> {
        let is_followee_first = match [Column::Follower, Column::Followee].map(|end| table.plan.index_of(end))
        {
            [Some(0), Some(1)] => false,
            [Some(1), Some(0)] => true,
            _ => return None,
        };
        let others = text.iter().take(400).filter(|&&byte| byte == b'"' || byte.is_ascii_alphabetic());
        (table.has_basic_follows() && others.count() <= 10).then(|| Self {
            text,
            non_digits: Marks::non_digits(text),
            separator: dialect.separator,
            is_followee_first,
        })
    }

    /// Reads rows from `start` on for as long as they are plain, and tells where the first other row
    /// starts. The chunk's last row is always left.
    #[inline(never)]
    pub fn read(&self, mut start: usize, batch: &mut FollowBatch) -> usize {
        // Vectors of its own let the loop keep their lengths in registers.
        let (followers, followees) =
            (std::mem::take(&mut batch.followers), std::mem::take(&mut batch.followees));
        let (mut firsts, mut seconds) =
            if self.is_followee_first { (followees, followers) } else { (followers, followees) };
        while let Some(window) = self.text.get(start.wrapping_sub(BEHIND)..).and_then(<[u8]>::first_chunk)
            && let Some(marks) = self.non_digits.bits_from(start)
            && let Some(((first, second), length)) = pair(window, marks, self.separator)
        {
            firsts.push(Key::number(first));
            seconds.push(Key::number(second));
            start += length;
        }
        (batch.followers, batch.followees) =
            if self.is_followee_first { (seconds, firsts) } else { (firsts, seconds) };
        start
    }
}

/// The two numbers of the row at `BEHIND`, and its length.
#[inline(always)]
fn pair(window: &[u8; BEHIND + AHEAD], marks: u64, separator: u8) -> Option<((u64, u64), usize)> {
    let row = &window[BEHIND..];
    let marks = marks | 3 << 48;
    let middle = marks.trailing_zeros() as usize % 64;
    let end = (marks & (marks - 1)).trailing_zeros() as usize % 64;
    let length = match [row[middle], row[end], row[end + 1]] {
        [mark, b'\n', _] if mark == separator => end + 1,
        [mark, b'\r', b'\n'] if mark == separator => end + 2,
        _ => return None,
    };
    let digits = |start: usize, end: usize| {
        let count = end - start;
        let is_canonical = (1..=19).contains(&count) && (row[start] != b'0' || count == 1);
        window[end..].first_chunk().filter(|_| is_canonical).map(|bytes| (bytes, count))
    };
    Some((number_pair(digits(0, middle)?, digits(middle + 1, end)?), length))
}
