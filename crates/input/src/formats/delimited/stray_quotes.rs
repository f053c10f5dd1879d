//! Rows that a stray quote has swallowed.
//!
//! Programs that write tabs often quote nothing, so a post that starts with a quote seems to open a cell, which
//! runs on to the next quote. Where that cannot be a cell, the lines are read one by one. Where it can, and its
//! lines look like rows too, only the user can tell.

use std::ops::Range;

use groundswell_core::SECOND;

use super::Delimited;
use super::split::{Cells, bare};
use crate::Format;
use crate::chunks::lines;
use crate::columns::Column;
use crate::output::{BadRow, Output};

/// A number in a post's text is not taken for the time of a row if it is further than this from the post's.
const NEARBY: u64 = 10 * 365 * 86_400 * SECOND as u64;

impl Delimited {
    /// Pushes a row that spans lines, or whose quotes are at fault.
    #[inline(never)]
    pub(super) fn push_doubtful(
        &self,
        text: &[u8],
        row: Range<usize>,
        cells: &Cells,
        output: &mut Output,
    ) -> Result<(), BadRow> {
        if cells.fault.is_some() {
            return self.push_each_line(text, row, output);
        }
        // A doubled quote shows that the file's writer knew about quoting.
        let is_believed = cells.has_escapes || self.format == Some(Format::Csv);
        let swallowed = if is_believed { None } else { self.swallowed_rows(&text[row.clone()]) };
        let Some(rows) = swallowed else {
            return self.push_or_reject(text, row, cells, output);
        };
        output.tally.bad_rows += rows as u64;
        let cause = format!(
            "a quoted cell holds lines that look like rows ({rows}); pass --format unquoted if the quotes are part of \
             the text, or --format csv if it is one cell"
        );
        output.reject(row.start, cause)
    }

    /// How many of a row's later lines have a time and ids like those of its first, if most do.
    fn swallowed_rows(&self, row: &[u8]) -> Option<usize> {
        let cells_of = |line| <[u8]>::split(line, |&byte| byte == self.dialect.separator);
        let cell = |line, column: Column| cells_of(line).nth(self.places[column as usize]).map(bare);
        let time_of = |line| self.table.times.parse(cell(line, Column::Time)?).ok();
        let shape = |id: &[u8]| (id.iter().all(u8::is_ascii_digit), id.contains(&b' '));
        let shapes =
            |line| [Column::User, Column::Follower, Column::Followee].map(|it| cell(line, it).map(shape));

        let mut lines = lines(row).map(|(_, line)| line);
        let first = lines.next()?;
        let has_times = self.table.mapping.has(Column::Time);
        let is_alike = |&line: &_| {
            let is_whole = match has_times {
                true => {
                    time_of(first).zip(time_of(line)).is_some_and(|(one, other)| one.abs_diff(other) < NEARBY)
                }
                false => cells_of(line).count() >= self.table.mapping.names.len(),
            };
            is_whole && shapes(line) == shapes(first)
        };
        let (alike, unlike): (Vec<_>, Vec<_>) = lines.partition(is_alike);
        // Without a time, one line says too little.
        (alike.len() >= unlike.len().max(if has_times { 1 } else { 2 })).then_some(alike.len())
    }

    /// Pushes the line at `start`, taking quotes as text, and tells where the next starts.
    pub(super) fn push_unquoted(
        &self,
        text: &[u8],
        start: usize,
        cells: &mut Cells,
        output: &mut Output,
    ) -> Result<usize, BadRow> {
        let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
        self.dialect.split_unquoted(text, start..end, cells);
        self.push_or_reject(text, start..end, cells, output).map(|()| end)
    }

    /// Reads each line of `row` by itself. In free text between tabs, a quote that is not closed is text.
    /// Elsewhere it makes a bad row.
    #[cold]
    fn push_each_line(&self, text: &[u8], row: Range<usize>, output: &mut Output) -> Result<(), BadRow> {
        let mut cells = Cells::default();
        let starts: Vec<usize> = lines(&text[row.clone()]).map(|(start, _)| row.start + start).collect();
        for start in starts {
            let end = memchr::memchr(b'\n', &text[start..row.end]).map_or(row.end, |length| start + length);
            self.dialect.split(&text[..end], start, &mut cells);
            let open_cell = self.table.mapping.column_at(cells.spans.len());
            let is_free_text = matches!(open_cell, None | Some(Column::Text | Column::Location));
            if cells.fault.is_some() && self.dialect.separator == b'\t' && is_free_text {
                self.push_unquoted(text, start, &mut cells, output)?;
            } else {
                self.push_or_reject(text, start..end, &cells, output)?;
            }
        }
        Ok(())
    }
}
