//! Delimited text: CSV, TSV and edge lists.

mod edge_list;
mod extra_cells;
mod header;
mod numeric_edges;
mod rows;
mod short_posts;
mod split;
mod text_table;

use crate::chunks::{Head, after_last_line, count_lines, lines};
use crate::fields::Column::*;
use crate::fields::{Columns, Refusal};
use crate::table::{ColumnTypes, Table};
use crate::{Format, Kind, Options};
use edge_list::{EdgeList, says_undirected};
use extra_cells::ExtraCells;
pub(super) use header::is_header;
use header::{Header, SEARCHED_LINES, is_comment};
use split::{Dialect, bit_of};
pub use text_table::{TextRow, TextTable};

/// A stream never ends, so a quote that is still open after this many lines is taken as never closed.
const MAX_LIVE_ROW_LINES: u64 = 1_000;

pub(crate) struct Delimited {
    pub table: Table,
    /// Where the first row starts.
    pub start: usize,
    /// A first line that may count the nodes and the edges, and its number of edges.
    pub count_line: Option<(Vec<u8>, u64)>,
    dialect: Dialect,
    header_line: Vec<u8>,
    extra_cells: ExtraCells,
    /// Rows may leave out empty cells at their end, down to this many.
    fewest_cells: usize,
    /// The cells whose doubled quotes matter. Those in running text, or in a cell that is not read, do not.
    unescaped_cells: u64,
    has_comments: bool,
    is_live: bool,
    /// Whether the first row starts with a number, in which case a row that starts `Total` is no user's.
    starts_with_number: bool,
}

impl Delimited {
    pub fn recognise(
        head: Head<'_>,
        name: &str,
        kind: Kind,
        options: &Options,
    ) -> Result<Option<Self>, Refusal> {
        let text = head.whole_lines();
        let Some(header) = Header::likeliest(text, kind, options) else { return Ok(None) };
        let (is_named, is_complete) = (!header.mapping.bindings.is_empty(), header.mapping.is_complete());
        let has_seen_enough =
            head.is_all || lines(text).filter(|(_, line)| !is_comment(line)).nth(SEARCHED_LINES).is_some();
        // A live stream has no title rows, so a first line that names some columns is its header.
        if !(is_complete || has_seen_enough || head.is_live && is_named) {
            return Ok(None);
        }
        let names_users = !header.mapping.columns().is_within(Columns::of(&[Time, Operation, Id]));
        let may_be_list = kind == Kind::Follows && !is_complete && (!names_users || is_comment(&header.line));
        let list = if may_be_list { EdgeList::recognise(head, name, options)? } else { None };
        let is_undirected = (list.is_some() || header.mapping.needs_order) && says_undirected(text);
        let EdgeList { header, extra_cells, count_line } =
            list.unwrap_or(EdgeList { header, extra_cells: ExtraCells::Named, count_line: None });
        header.mapping.check(Columns::default(), options)?;

        let Header { mut dialect, mapping, line: header_line, end: start } = header;
        dialect.is_unquoted = options.format == Some(Format::Unquoted) && !dialect.splits_at_blanks;
        let rows = &text[start..];
        if rows.is_empty() && !head.is_all {
            return Ok(None);
        }
        let options = options.mutual_if(is_undirected);
        let table = match Table::new(mapping, ColumnTypes::default(), &options, &|plan, _| {
            rows::sample(rows, dialect, plan)
        }) {
            Err(Refusal::Ambiguous(_)) if head.can_grow() => return Ok(None),
            table => table?,
        };
        let cells = table.plan.cells.iter().filter(|cell| !cell.node.columns.has_any(&[Text, OriginalText]));
        Ok(Some(Self {
            start,
            count_line,
            dialect,
            extra_cells,
            fewest_cells: fewest_cells(&table),
            unescaped_cells: cells.fold(0, |bits, cell| bits | bit_of(cell.index)),
            has_comments: kind == Kind::Follows && (header_line.is_empty() || is_comment(&header_line)),
            is_live: head.is_live,
            starts_with_number: rows.first().is_some_and(u8::is_ascii_digit),
            header_line,
            table,
        }))
    }

    pub fn format(&self) -> Format {
        match self.extra_cells {
            ExtraCells::Neighbours => Format::Adjacency,
            _ if self.dialect.is_unquoted => Format::Unquoted,
            _ => Format::Csv,
        }
    }

    pub fn separator(&self) -> u8 {
        self.dialect.separator
    }

    pub fn end_of_records(&self, text: &[u8]) -> Option<usize> {
        let has_waited_enough = || self.is_live && count_lines(text) > MAX_LIVE_ROW_LINES;
        self.dialect.end_of_records(text).or_else(|| after_last_line(text).filter(|_| has_waited_enough()))
    }
}

/// How many cells a row needs, to reach the last required column that cannot be empty.
fn fewest_cells(table: &Table) -> usize {
    let mut needed = table.mapping.required().to_vec();
    needed.retain(|column| !matches!(column, Geography | Followers | Followees));
    table.plan.cells.iter().rfind(|cell| cell.node.columns.has_any(&needed)).map_or(1, |cell| cell.index + 1)
}
