//! Delimited text: CSV, TSV and edge lists.

mod header;
mod pairs;
mod plain_posts;
mod split;
mod text_table;

use std::ops::Range;

use groundswell_core::SECOND;

use crate::chunks::{Head, after_last_line, count_lines, lines};
use crate::columns::{COLUMN_COUNT, Column, Refusal};
use crate::output::{BadRow, Output};
use crate::table::{Row, Table};
use crate::values::{Parsed, shown};
use crate::{Format, Kind, Options};
pub(super) use header::is_header;
use header::{Header, SEARCHED_LINES, is_comment};
use pairs::Pairs;
use plain_posts::{MAX_CELLS, PlainPosts};
use split::{Cells, Dialect, bare, unescaped};
pub use text_table::{TextRow, TextTable};

/// A stream never ends, so a quote that is still open after this many lines is taken as never closed.
const MAX_LIVE_ROW_LINES: u64 = 1_000;

pub(crate) struct Delimited {
    pub table: Table,
    /// Where the first row starts.
    pub start: usize,
    dialect: Dialect,
    header_line: Vec<u8>,
    /// The place of each of our columns, which is past any row's end if the file lacks it.
    places: [usize; COLUMN_COUNT],
    /// Rows may leave out empty cells at their end, down to this many.
    fewest_cells: usize,
    has_comments: bool,
    is_live: bool,
    /// The one that was asked for.
    format: Option<Format>,
    /// Whether the first row does, in which case no user is called Total.
    starts_with_number: bool,
}

impl Delimited {
    pub fn recognise(head: Head<'_>, kind: Kind, options: &Options) -> Result<Option<Self>, Refusal> {
        let text = head.whole_lines();
        let Some(header) = Header::likeliest(text, kind, options) else { return Ok(None) };
        let is_named = header.mapping.has(Column::Follower) || header.mapping.has(Column::Followee);
        let has_seen_enough =
            head.is_all || lines(text).filter(|(_, line)| !is_comment(line)).nth(SEARCHED_LINES).is_some();
        // A live stream has no title rows, so a first line that names some columns is its header.
        let is_settled = head.is_live && header.mapping.places.iter().any(Option::is_some);
        if !header.mapping.is_complete() && !has_seen_enough && !is_settled {
            return Ok(None);
        }
        let edge_list = (kind == Kind::Follows
            && (!is_named || is_comment(&header.line) && !header.mapping.is_complete()))
        .then(|| Header::of_edge_list(text, options));
        let (header, table) = match edge_list.flatten() {
            Some(edge_list) => edge_list?,
            None => Table::new(header.mapping.clone(), options).map(|table| (header, table))?,
        };
        let mut delimited = Self::new(header, table, head, options);
        let rows = &text[delimited.start..];
        let mut times = delimited.column_values(rows, Column::Time).peekable();
        if times.peek().is_none() && !head.is_all {
            return Ok(None);
        }
        match delimited.table.learn_times(&mut times) {
            Err(_) if head.can_grow() => Ok(None),
            learnt => Ok(learnt.map(|()| Some(delimited))?),
        }
    }

    fn new(header: Header, table: Table, head: Head<'_>, options: &Options) -> Self {
        let places = table.mapping.places.map(|place| place.unwrap_or(usize::MAX));
        let needed = table.mapping.required().iter().filter(|&&column| column != Column::Geography);
        Self {
            start: header.end,
            starts_with_number: head.text.get(header.end).is_some_and(u8::is_ascii_digit),
            is_live: head.is_live,
            format: options.format,
            dialect: header.dialect,
            has_comments: table.mapping.kind == Kind::Follows
                && (header.line.is_empty() || is_comment(&header.line)),
            header_line: header.line,
            fewest_cells: needed.map(|&column| places[column as usize] + 1).max().unwrap_or(1),
            places,
            table,
        }
    }

    fn column_values<'a>(&self, text: &'a [u8], column: Column) -> impl Iterator<Item = Vec<u8>> + use<'a> {
        let (dialect, place) = (self.dialect, self.places[column as usize]);
        let (mut cells, mut next) = (Cells::default(), 0);
        std::iter::from_fn(move || {
            next = (next < text.len()).then(|| dialect.split(text, next, &mut cells))?;
            Some(cells.spans.get(place).map(|span| bare(&text[span.clone()]).to_vec()).unwrap_or_default())
        })
    }

    pub fn separator(&self) -> u8 {
        self.dialect.separator
    }

    fn is_unquoted(&self) -> bool {
        self.format == Some(Format::Unquoted) && !self.dialect.blanks
    }

    pub fn cut(&self, text: &[u8]) -> Option<usize> {
        if self.is_unquoted() {
            return after_last_line(text);
        }
        let has_waited_enough = || self.is_live && count_lines(text) > MAX_LIVE_ROW_LINES;
        self.dialect.cut(text).or_else(|| after_last_line(text).filter(|_| has_waited_enough()))
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) -> Result<(), BadRow> {
        let (pairs, plain_posts) = self.fast_paths(text, output);
        let (mut cells, mut start) = (Cells::default(), 0);
        while start < text.len() {
            if let Some(pairs) = &pairs {
                start = pairs.read(start, &mut output.follows);
            } else if let Some(plain_posts) = &plain_posts {
                start = plain_posts.read(start, output);
            }
            if self.is_unquoted() {
                start = self.push_unquoted(text, start, &mut cells, output)?;
                continue;
            }
            let end = self.dialect.split(text, start, &mut cells);
            if cells.spans_lines || cells.fault.is_some() {
                self.push_multiline(text, start..end, &cells, output)?;
            } else {
                self.push_or_reject(text, start..end, &cells, output)?;
            }
            start = end;
        }
        Ok(())
    }

    #[inline(always)]
    fn push_or_reject(
        &self,
        text: &[u8],
        line: Range<usize>,
        cells: &Cells,
        output: &mut Output,
    ) -> Result<(), BadRow> {
        match self.push(text, line.clone(), cells, output) {
            Err(cause) if !self.is_filler(text, line.clone(), cells) => output.reject(line.start, cause),
            _ => Ok(()),
        }
    }

    /// The fast path, if any, that a chunk's first rows suggest. It changes no result.
    fn fast_paths<'a>(
        &'a self,
        text: &'a [u8],
        output: &Output,
    ) -> (Option<Pairs<'a>>, Option<PlainPosts<'a>>) {
        let is_common = |test: fn(&u8) -> bool| text.iter().take(400).filter(|byte| test(byte)).count() > 10;
        if is_common(|&byte| byte == b'"') || output.spellings.is_some() {
            return (None, None);
        }
        let ends = [Column::Follower, Column::Followee].map(|column| self.places[column as usize]);
        let has_pairs = self.table.is_bare_follows()
            && matches!(ends, [0, 1] | [1, 0])
            && !is_common(u8::is_ascii_alphabetic);
        let has_plain_posts =
            self.table.is_bare_posts() && !self.dialect.blanks && self.table.mapping.names.len() <= MAX_CELLS;
        let separator = self.dialect.separator;
        (
            has_pairs.then(|| Pairs::new(text, separator, ends[0] == 1)),
            has_plain_posts.then(|| PlainPosts::new(text, &self.table, separator)),
        )
    }

    #[inline(always)]
    fn push(&self, text: &[u8], line: Range<usize>, cells: &Cells, output: &mut Output) -> Parsed<()> {
        let line = &text[line];
        if cells.spans.len() != self.table.mapping.names.len() || cells.fault.is_some() {
            self.check_shape(text, cells)?;
        }
        if !line[0].is_ascii_digit() {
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
        if cells.has_escapes && self.needs_unescaping(text, cells) {
            return self.push_with_escapes(text, cells, output);
        }
        self.table.push(&SplitRow { text, spans: &cells.spans, places: &self.places }, output)
    }

    /// Quotes in running text, or in a column that is not read, change nothing.
    fn needs_unescaping(&self, text: &[u8], cells: &Cells) -> bool {
        let places = self.places.iter().filter(|&&place| place != self.places[Column::Text as usize]);
        places
            .filter_map(|&place| cells.spans.get(place))
            .any(|span| bare(&text[span.clone()]).contains(&b'"'))
    }

    #[inline(never)]
    fn push_with_escapes(&self, text: &[u8], cells: &Cells, output: &mut Output) -> Parsed<()> {
        let cell = |place: usize| cells.spans.get(place).map(|span| unescaped(&text[span.clone()]));
        let cells = self.places.map(|place| cell(place).unwrap_or_default());
        self.table.push(&cells.each_ref().map(Vec::as_slice), output)
    }

    fn check_shape(&self, text: &[u8], cells: &Cells) -> Parsed<()> {
        if let Some(fault) = cells.fault {
            return Err(fault.to_owned());
        }
        let (count, width) = (cells.spans.len(), self.table.mapping.names.len());
        if count >= self.fewest_cells
            && cells.spans.iter().skip(width).all(|span| bare(&text[span.clone()]).is_empty())
        {
            return Ok(());
        }
        let line =
            cells.spans.first().zip(cells.spans.last()).map(|(first, last)| &text[first.start..last.end]);
        let expected = if self.header_line.is_empty() { self.fewest_cells } else { width };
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

struct SplitRow<'a> {
    text: &'a [u8],
    spans: &'a [Range<usize>],
    places: &'a [usize; COLUMN_COUNT],
}

impl Row for SplitRow<'_> {
    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        match self.spans.get(self.places[column as usize]) {
            Some(span) => bare(&self.text[span.start..span.end]),
            None => &[],
        }
    }
}

/// A number in a post's text is not taken for the time of a row if it is further than this from the post's.
const NEARBY: u64 = 10 * 365 * 86_400 * SECOND as u64;

impl Delimited {
    /// Pushes a row that spans lines, or whose quotes are at fault.
    #[inline(never)]
    fn push_multiline(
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
    fn push_unquoted(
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
