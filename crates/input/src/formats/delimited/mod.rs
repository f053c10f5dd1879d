//! Delimited text: CSV, TSV and edge lists.

mod edge_list;
mod extras;
mod header;
mod pairs;
mod plain_posts;
mod split;
mod text_table;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::chunks::{Head, after_last_line, count_lines, line_end, lines};
use crate::fields::{COLUMN_COUNT, Column, Columns, Plan, Record, Refusal, Row};
use crate::output::Output;
use crate::table::{Table, Types};
use crate::values::{Parsed, shown};
use crate::{EdgeOrder, Format, Kind, Options};
use edge_list::{EdgeList, is_digits, says_undirected};
use extras::{Extras, MAY_BE_ADJACENCY};
pub(super) use header::is_header;
use header::{Header, SEARCHED_LINES, is_comment};
use pairs::Pairs;
use plain_posts::{MAX_CELLS, PlainPosts};
use split::{Cells, Dialect, bare, bit_of, unescaped};
pub use text_table::{TextRow, TextTable};

/// A stream never ends, so a quote that is still open after this many lines is taken as never closed.
const MAX_LIVE_ROW_LINES: u64 = 1_000;

pub(crate) struct Delimited {
    pub table: Table,
    /// Where the first row starts.
    pub start: usize,
    /// A first line that is an edge unless this many follow it.
    pub count_line: Option<(Vec<u8>, u64)>,
    dialect: Dialect,
    header_line: Vec<u8>,
    extras: Extras,
    /// Rows may leave out empty cells at their end, down to this many.
    fewest_cells: usize,
    /// The cells whose doubled quotes matter. Those in running text, or in a cell that is not read, do not.
    unescaped_cells: u64,
    has_comments: bool,
    is_live: bool,
    is_unquoted: bool,
    /// Whether the first row does, in which case no user is called Total.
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
        let names_an_end = is_named
            && !header.mapping.columns().is_within(Columns::of(&[
                Column::Time,
                Column::Operation,
                Column::Id,
            ]));
        let may_be_list =
            kind == Kind::Follows && !is_complete && (!names_an_end || is_comment(&header.line));
        let list = if may_be_list { EdgeList::recognise(head, name, options)? } else { None };
        let is_undirected = (list.is_some() || header.mapping.needs_order) && says_undirected(text);
        let EdgeList { header, extras, count_line } =
            list.unwrap_or(EdgeList { header, extras: Extras::Named, count_line: None });
        header.mapping.check(Columns::default(), options)?;

        let Header { dialect, mapping, line: header_line, end: start } = header;
        let (rows, is_unquoted) =
            (&text[start..], options.format == Some(Format::Unquoted) && !dialect.blanks);
        if rows.is_empty() && !head.is_all {
            return Ok(None);
        }
        let options = Options {
            edges: is_undirected.then_some(EdgeOrder::Mutual).or(options.edges),
            ..options.clone()
        };
        let sample = |plan, _| sample(rows, dialect, is_unquoted, plan);
        let table = match Table::new(mapping, Types::default(), &options, sample) {
            Err(Refusal::Ambiguous(_)) if head.can_grow() => return Ok(None),
            table => table?,
        };
        let is_needed = |column: &&Column| {
            **column != Column::Geography && !matches!(column, Column::Followers | Column::Followees)
        };
        let needed: Vec<_> = table.mapping.required().iter().filter(is_needed).copied().collect();
        let last_needed = table.plan.cells.iter().rfind(|(_, node)| node.columns.has_any(&needed));
        let is_text = |columns: Columns| columns.has_any(&[Column::Text, Column::OriginalText]);
        let names = table.plan.cells.iter().filter(|(_, node)| !is_text(node.columns));
        Ok(Some(Self {
            unescaped_cells: names.fold(0, |bits, (place, _)| bits | bit_of(*place)),
            start,
            count_line,
            extras,
            is_unquoted,
            dialect,
            starts_with_number: rows.first().is_some_and(u8::is_ascii_digit),
            is_live: head.is_live,
            has_comments: kind == Kind::Follows && (header_line.is_empty() || is_comment(&header_line)),
            header_line,
            fewest_cells: last_needed.map_or(1, |(place, _)| place + 1),
            table,
        }))
    }

    pub fn format(&self) -> Format {
        match self.extras {
            Extras::Neighbours => Format::Adjacency,
            _ if self.is_unquoted => Format::Unquoted,
            _ => Format::Csv,
        }
    }

    pub fn separator(&self) -> u8 {
        self.dialect.separator
    }

    pub fn cut(&self, text: &[u8]) -> Option<usize> {
        if self.is_unquoted {
            return after_last_line(text);
        }
        let has_waited_enough = || self.is_live && count_lines(text) > MAX_LIVE_ROW_LINES;
        self.dialect.cut(text).or_else(|| after_last_line(text).filter(|_| has_waited_enough()))
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) {
        let (pairs, plain_posts) = self.fast_paths(text, output);
        let (mut cells, mut record, mut start) = (Cells::default(), Record::default(), 0);
        // After a quote that breaks the rules, each line that it would have swallowed is a row by itself.
        let mut swallowed_until = 0;
        while start < text.len() {
            // The fast paths read only lines whose quotes all close, which are rows either way.
            if let Some(pairs) = &pairs {
                start = pairs.read(start, &mut output.follows);
            } else if let Some(plain_posts) = &plain_posts {
                start = plain_posts.read(start, output);
            }
            let within = if start < swallowed_until { &text[..line_end(text, start)] } else { text };
            let mut end = split(within, start, self.dialect, self.is_unquoted, &mut cells);
            if cells.fault.is_some() {
                (swallowed_until, end) = (swallowed_until.max(end), line_end(text, start));
            }
            if let Err(cause) = self.push(text, start..end, &cells, &mut record, output) {
                if self.is_filler(text, start..end, &cells) {
                    output.is_misread = false;
                } else {
                    output.reject(start, cause);
                }
            }
            start = end;
        }
    }

    /// The fast path, if any, that a chunk's first rows suggest. It changes no result.
    fn fast_paths<'a>(
        &'a self,
        text: &'a [u8],
        output: &Output,
    ) -> (Option<Pairs<'a>>, Option<PlainPosts<'a>>) {
        let Some(places) = self.table.plan.places.filter(|_| output.spellings.is_none()) else {
            return (None, None);
        };
        let ends = [Column::Follower, Column::Followee].map(|column| places[column as usize]);
        let has_pairs = self.table.is_bare_follows()
            && matches!(ends, [0, 1] | [1, 0])
            && text.iter().take(400).filter(|&&byte| byte == b'"' || byte.is_ascii_alphabetic()).count()
                <= 10;
        let has_plain_posts = self.table.is_bare_posts()
            && !self.dialect.blanks
            && !(self.is_unquoted && text.contains(&b'"'))
            && self.table.mapping.fields.len() <= MAX_CELLS;
        let separator = self.dialect.separator;
        (
            has_pairs.then(|| Pairs::new(text, separator, ends[0] == 1)),
            has_plain_posts.then(|| PlainPosts::new(text, &self.table, places, separator)),
        )
    }

    #[inline(always)]
    fn push<'a>(
        &self,
        text: &'a [u8],
        line: Range<usize>,
        cells: &Cells,
        record: &mut Record<'a>,
        output: &mut Output,
    ) -> Parsed<()> {
        let line = &text[line];
        if cells.spans.len() != self.table.mapping.fields.len() || cells.fault.is_some() {
            self.check_shape(text, cells, output)?;
        }
        let starts_like_header = !line[0].is_ascii_digit() && self.header_line.first() == Some(&line[0]);
        if starts_like_header || matches!(line[0], b'\xef' | b'`' | b'#' | b'%' | b't' | b'T') {
            // Files that were joined repeat their headers, each perhaps behind a byte-order mark.
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
            if line == self.header_line || line == b"```" || self.has_comments && is_comment(line) {
                return Ok(());
            }
            if self.starts_with_number
                && line.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"total"))
                && line.get(5) == Some(&self.dialect.separator)
            {
                return Err("it is a row of totals".to_owned());
            }
        }
        if self.extras == Extras::Neighbours {
            return push_neighbours(text, cells, output);
        }
        if let Some(places) = &self.table.plan.places
            && cells.escaped & self.unescaped_cells == 0
        {
            let row = SplitRow { text, spans: &cells.spans, places, columns: self.table.columns };
            if self.table.try_push(&row, output) {
                return Ok(());
            }
        }
        read_cells(record, &self.table.plan, text, cells)?;
        self.table.push_cells(record, output)
    }

    fn check_shape(&self, text: &[u8], cells: &Cells, output: &mut Output) -> Parsed<()> {
        if let Some(fault) = cells.fault {
            return Err(fault.to_owned());
        }
        let (count, width) = (cells.spans.len(), self.table.mapping.fields.len());
        let mut surplus = cells
            .spans
            .iter()
            .skip(width)
            .map(|span| bare(&text[span.clone()]))
            .filter(|it| !it.is_empty())
            .peekable();
        match self.extras {
            Extras::Neighbours => return Ok(()),
            _ if count < self.fewest_cells => {}
            Extras::Ignored => return Ok(()),
            _ if surplus.peek().is_none() => return Ok(()),
            Extras::Attributes if surplus.all(|cell| str::from_utf8(cell).is_ok_and(is_digits)) => {
                output.is_misread = true;
                return Err(MAY_BE_ADJACENCY.to_owned());
            }
            Extras::Attributes | Extras::Named => {}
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

    /// Whether a row that could not be read holds no data: it is blank, a comment or a code fence.
    #[cold]
    fn is_filler(&self, text: &[u8], line: Range<usize>, cells: &Cells) -> bool {
        let line = text[line].trim_ascii();
        let is_blank =
            cells.fault.is_none() && cells.spans.iter().all(|span| bare(&text[span.clone()]).is_empty());
        is_blank || line == b"```" || line.starts_with(b"# ") || self.has_comments && is_comment(line)
    }
}

/// Splits the row at `start`, and tells where the next one starts.
#[inline(always)]
fn split(text: &[u8], start: usize, dialect: Dialect, is_unquoted: bool, cells: &mut Cells) -> usize {
    if !is_unquoted {
        return dialect.split(text, start, cells);
    }
    let end = line_end(text, start);
    dialect.split_unquoted(text, start..end, cells);
    end
}

fn sample(
    text: &[u8],
    dialect: Dialect,
    is_unquoted: bool,
    plan: Arc<Plan>,
) -> impl Iterator<Item = Record<'_>> {
    let (mut cells, mut next) = (Cells::default(), 0);
    let records = std::iter::from_fn(move || {
        next = (next < text.len()).then(|| split(text, next, dialect, is_unquoted, &mut cells))?;
        let mut record = Record::default();
        Some(read_cells(&mut record, &plan, text, &cells).ok().map(|()| record))
    });
    records.flatten()
}

#[inline(never)]
fn read_cells<'a>(record: &mut Record<'a>, plan: &Plan, text: &'a [u8], cells: &Cells) -> Parsed<()> {
    record.read_cells(plan, |place| match cells.spans.get(place).map(|span| &text[span.clone()]) {
        Some(cell) if cells.escaped & bit_of(place) != 0 => unescaped(cell).into(),
        cell => Cow::Borrowed(bare(cell.unwrap_or_default())),
    })
}

#[inline(never)]
fn push_neighbours(text: &[u8], cells: &Cells, output: &mut Output) -> Parsed<()> {
    let mut cells = cells.spans.iter().map(|span| bare(&text[span.clone()]));
    let first = cells.next().unwrap_or_default();
    let neighbours = cells.flat_map(|cell| cell.split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
    let ids = std::iter::once(first.strip_suffix(b":").unwrap_or(first))
        .chain(neighbours.filter(|id| !id.is_empty()));
    let users = ids.map(|id| output.user(id)).collect::<Parsed<Vec<_>>>()?;
    users.iter().skip(1).for_each(|&neighbour| output.push_follow(users[0], neighbour));
    Ok(())
}

struct SplitRow<'a> {
    text: &'a [u8],
    spans: &'a [Range<usize>],
    places: &'a [usize; COLUMN_COUNT],
    columns: Columns,
}

impl Row for SplitRow<'_> {
    #[inline(always)]
    fn stated(&self) -> Columns {
        self.columns
    }

    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        match self.spans.get(self.places[column as usize]) {
            Some(span) => bare(&self.text[span.start..span.end]),
            None => &[],
        }
    }
}
