//! Rows that a stray quote has swallowed.
//!
//! Programs that write tabs often quote nothing, so a post that starts with a quote seems to open a cell, which
//! runs on to the next quote. Such a cell is told from a real one by its lines, which are all rows.

use std::ops::Range;

use groundswell_core::SECOND;

use super::Delimited;
use super::split::{Cells, bare};
use crate::chunks::lines;
use crate::columns::Column;
use crate::output::{BadRow, Output};

/// A number in a post's text is not taken for the time of a row if it is further than this from the post's.
const NEARBY: u64 = 10 * 365 * 86_400 * SECOND as u64;

impl Delimited {
    /// Whether a row that spans lines, or whose quote is never closed, is better read a line at a time.
    #[inline(never)]
    pub(super) fn has_stray_quote(&self, row: &[u8], cells: &Cells) -> bool {
        if cells.fault.is_some() {
            return true;
        }
        let time_place = self.places[Column::Time as usize];
        let cells_of = |line| <[u8]>::split(line, |&byte| byte == self.dialect.separator);
        let time_of = |line| self.table.times.parse(bare(cells_of(line).nth(time_place)?)).ok();
        let mut lines =
            row.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).peekable();
        let first_time = lines.peek().and_then(|&line| time_of(line));
        let is_dated_alike = |line| match (first_time, time_of(line)) {
            (Some(first), Some(time)) => first.abs_diff(time) < NEARBY,
            // Without times, only tabs or a line break in a column that is read are telling.
            _ if self.table.mapping.has(Column::Time) => false,
            _ => self.dialect.separator == b'\t' || cells.broken.is_some_and(|it| self.places.contains(&it)),
        };
        lines.all(|line| cells_of(line).count() >= self.table.mapping.names.len() && is_dated_alike(line))
    }

    /// Reads each line of `row` by itself. In free text between tabs, a quote that is not closed is text.
    /// Elsewhere it makes a bad row.
    #[cold]
    pub(super) fn push_each_line(
        &self,
        text: &[u8],
        row: Range<usize>,
        output: &mut Output,
    ) -> Result<(), BadRow> {
        let mut cells = Cells::default();
        let starts: Vec<usize> = lines(&text[row.clone()]).map(|(start, _)| row.start + start).collect();
        for start in starts {
            let end = memchr::memchr(b'\n', &text[start..row.end]).map_or(row.end, |length| start + length);
            self.dialect.split(&text[..end], start, &mut cells);
            let open_cell = self.table.mapping.column_at(cells.spans.len());
            let is_free_text = matches!(open_cell, None | Some(Column::Text | Column::Location));
            if cells.fault.is_some() && self.dialect.separator == b'\t' && is_free_text {
                self.dialect.split_unquoted(text, start..end, &mut cells);
            }
            self.push_or_reject(text, start..end, &cells, output)?;
        }
        Ok(())
    }
}
