//! Reads the rows of delimited text whose layout is known.

use std::borrow::Cow;
use std::sync::Arc;

use super::Delimited;
use super::edge_list::is_digits;
use super::extra_cells::{ExtraCells, MAY_BE_ADJACENCY};
use super::header::is_comment;
use super::numeric_edges::NumericEdges;
use super::short_posts::ShortPosts;
use super::split::{Cells, Dialect, bit_of, unescaped};
use crate::chunks::line_end;
use crate::fields::{CellRow, Plan, Record};
use crate::output::Output;
use crate::table::Records;
use crate::values::{Parsed, shown};

const CODE_FENCE: &[u8] = b"```";

impl Delimited {
    pub fn parse(&self, text: &[u8], output: &mut Output) {
        // The fast paths give the same rows as the general one, but do not record how ids are spelt.
        let has_fast_paths = output.spellings.is_none();
        let edges = has_fast_paths.then(|| NumericEdges::new(text, &self.table, self.dialect)).flatten();
        let posts = has_fast_paths.then(|| ShortPosts::new(text, &self.table, self.dialect)).flatten();
        let (mut cells, mut start) = (Cells::default(), 0);
        let (mut row, mut record) = (CellRow::new(self.table.columns), Record::default());
        // After a quote that breaks the rules, each line that its cell would have spanned is a row by itself.
        let mut bad_quote_end = 0;
        while start < text.len() {
            // The fast paths read only lines whose quotes all close, which are rows either way.
            if let Some(edges) = &edges {
                start = edges.read(start, &mut output.follows);
            } else if let Some(posts) = &posts {
                start = posts.read(start, output);
            }
            let within = if start < bad_quote_end { &text[..line_end(text, start)] } else { text };
            let mut end = self.dialect.split(within, start, &mut cells);
            if cells.fault.is_some() {
                (bad_quote_end, end) = (bad_quote_end.max(end), line_end(text, start));
            }
            let line = &text[start..end];
            match self.push(text, line, &cells, &mut row, &mut record, output) {
                Ok(()) => {}
                Err(_) if self.holds_no_data(text, line, &cells) => output.is_fatal = false,
                Err(cause) => output.reject(start, cause),
            }
            start = end;
        }
    }

    #[inline(always)]
    fn push<'a>(
        &self,
        text: &'a [u8],
        line: &[u8],
        cells: &Cells,
        row: &mut CellRow<'a>,
        record: &mut Record<'a>,
        output: &mut Output,
    ) -> Parsed<()> {
        if let Some(fault) = cells.fault {
            return Err(fault.to_owned());
        }
        if cells.spans.len() != self.table.mapping.fields.len() {
            self.check_width(text, cells, output)?;
        }
        let starts_like_header = !line[0].is_ascii_digit() && self.header_line.first() == Some(&line[0]);
        if starts_like_header || matches!(line[0], b'\xef' | b'`' | b'#' | b'%' | b't' | b'T') {
            // Files that were joined repeat their headers, each perhaps after a byte-order mark.
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
            if line == self.header_line || self.is_remark(line) {
                return Ok(());
            }
            if self.is_row_of_totals(line) {
                return Err("it is a row of totals".to_owned());
            }
        }
        if self.extra_cells == ExtraCells::Neighbours {
            return push_neighbours(text, cells, output);
        }
        if let Some(whole_cells) = &self.table.plan.whole_cells
            && cells.escaped & self.unescaped_cells == 0
        {
            whole_cells.iter().for_each(|&(column, index)| row.set_text(column, cells.get(text, index)));
            if self.table.try_push(row, output) {
                return Ok(());
            }
        }
        read_cells(record, &self.table.plan, text, cells)?;
        self.table.push_cells(record, output)
    }

    /// Fails if a row that is not as wide as the header has too few cells or too many.
    fn check_width(&self, text: &[u8], cells: &Cells, output: &mut Output) -> Parsed<()> {
        let (count, width) = (cells.spans.len(), self.table.mapping.fields.len());
        let surplus = || (width..count).map(|index| cells.get(text, index)).filter(|cell| !cell.is_empty());
        match self.extra_cells {
            ExtraCells::Neighbours => return Ok(()),
            _ if count < self.fewest_cells => {}
            ExtraCells::Ignored => return Ok(()),
            _ if surplus().next().is_none() => return Ok(()),
            ExtraCells::Attributes if surplus().all(|cell| str::from_utf8(cell).is_ok_and(is_digits)) => {
                output.is_fatal = true;
                return Err(MAY_BE_ADJACENCY.to_owned());
            }
            ExtraCells::Attributes | ExtraCells::Named => {}
        }
        let line =
            cells.spans.first().zip(cells.spans.last()).map(|(first, last)| &text[first.start..last.end]);
        let expected =
            if count < self.fewest_cells && self.header_line.is_empty() { self.fewest_cells } else { width };
        Err(format!(
            "{expected} cells are expected, and {} has {count}",
            shown(line.unwrap_or_default().trim_ascii())
        ))
    }

    /// Whether a line is a code fence, or a comment in a file that has comments.
    fn is_remark(&self, line: &[u8]) -> bool {
        line == CODE_FENCE || self.has_comments && is_comment(line)
    }

    fn is_row_of_totals(&self, line: &[u8]) -> bool {
        self.starts_with_number
            && line.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"total"))
            && line.get(5) == Some(&self.dialect.separator)
    }

    /// Whether a row that could not be read is only blank cells, a comment or a code fence.
    #[cold]
    fn holds_no_data(&self, text: &[u8], line: &[u8], cells: &Cells) -> bool {
        let is_blank =
            cells.fault.is_none() && (0..cells.spans.len()).all(|index| cells.get(text, index).is_empty());
        is_blank || line.trim_ascii().starts_with(b"# ") || self.is_remark(line.trim_ascii())
    }
}

/// The rows of `text` that can be read, as records.
pub(super) fn sample(text: &[u8], dialect: Dialect, plan: Arc<Plan>) -> Records<'_> {
    let (mut cells, mut next) = (Cells::default(), 0);
    let records = std::iter::from_fn(move || {
        next = (next < text.len()).then(|| dialect.split(text, next, &mut cells))?;
        let mut record = Record::default();
        Some(read_cells(&mut record, &plan, text, &cells).ok().map(|()| record))
    });
    Box::new(records.flatten())
}

fn read_cells<'a>(record: &mut Record<'a>, plan: &Plan, text: &'a [u8], cells: &Cells) -> Parsed<()> {
    record.read_cells(plan, &|index| match cells.spans.get(index) {
        Some(span) if cells.escaped & bit_of(index) != 0 => unescaped(&text[span.clone()]).into(),
        _ => Cow::Borrowed(cells.get(text, index)),
    })
}

/// Pushes a row of an adjacency list: an edge from its first id to each of the others.
#[inline(never)]
fn push_neighbours(text: &[u8], cells: &Cells, output: &mut Output) -> Parsed<()> {
    let first = cells.get(text, 0);
    let user = output.user(first.strip_suffix(b":").unwrap_or(first))?;
    let ids = (1..cells.spans.len()).flat_map(|index| cells.get(text, index).split(|&byte| byte == b','));
    let ids = ids.map(<[u8]>::trim_ascii).filter(|id| !id.is_empty());
    for neighbour in ids.map(|id| output.user(id)).collect::<Parsed<Vec<_>>>()? {
        output.push_follow(user, neighbour);
    }
    Ok(())
}
