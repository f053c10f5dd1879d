//! A delimited table whose columns the caller interprets, such as features.csv.

use groundswell_core::{Error, Progress, Result};

use super::header::{DIALECTS, SEARCHED_LINES};
use super::split::{Cells, Dialect, unescaped};
use crate::chunks::{Chunk, Chunks, count_lines, lines};
use crate::fields::same_name;
use crate::source::{Content, Opened};
use crate::values::{Parsed, utf8};
use crate::{Options, Source};

/// The header and rows of delimited text, without title rows and blank rows.
#[derive(Default)]
pub struct TextTable {
    /// The column names.
    pub header: TextRow,
    /// The rows below the header.
    pub rows: Vec<TextRow>,
    has_decimal_commas: bool,
}

/// The cells of one row, unquoted and trimmed.
#[derive(Default)]
pub struct TextRow {
    /// The line on which it starts.
    pub line: u64,
    text: String,
    ends: Vec<u32>,
}

impl TextTable {
    /// Reads a whole table. Its header is the line near the top that has most of the `expected` names.
    pub fn read(source: Source, expected: &[&str]) -> Result<Self> {
        let mut table = None;
        source.for_each_file(&Options::default(), &Progress::default(), &mut |opened| {
            let refusal =
                Error::BadInput(format!("{}: there is another table before it; give only one", opened.name));
            table.replace(Self::of_file(opened, expected)?).map_or(Ok(()), |_| Err(refusal))
        })?;
        Ok(table.unwrap_or_default())
    }

    fn of_file(opened: Opened, expected: &[&str]) -> Result<Self> {
        let name = opened.name;
        let Content::Text(reader) = opened.content else {
            return Err(Error::BadInput(format!("{name} is not text; save it as CSV")));
        };
        let mut chunks = Chunks::new(name.clone(), reader, false);
        while !chunks.head().is_all && lines(chunks.head().whole_lines()).nth(SEARCHED_LINES).is_none() {
            chunks.grow_head()?;
        }
        let (start, dialect) = find_header(chunks.head().whole_lines(), expected);
        chunks.skip(start);

        let (mut rows, mut chunk, mut cells) = (Vec::new(), Chunk::default(), Cells::default());
        while chunks.next(&mut chunk, |text| dialect.end_of_records(text))? {
            let (text, mut start, mut line) = (chunk.text(), 0, chunk.line_at(0));
            while start < text.len() {
                let end = dialect.split(text, start, &mut cells);
                let row = TextRow::new(line, text, &cells)
                    .map_err(|cause| Error::BadInput(format!("{name}, line {line}: {cause}")))?;
                rows.extend(Some(row).filter(|row| !row.text.is_empty()));
                (start, line) = (end, line + count_lines(&text[start..end]));
            }
        }
        let header = if rows.is_empty() { TextRow { line: 1, ..TextRow::default() } } else { rows.remove(0) };
        let numbers_with = |mark: char| {
            let is_number =
                |cell: &&str| cell.starts_with(|first: char| first == '-' || first.is_ascii_digit());
            rows.iter().flat_map(TextRow::cells).filter(is_number).filter(|cell| cell.contains(mark)).count()
        };
        let has_decimal_commas = dialect.separator != b',' && numbers_with(',') > numbers_with('.');
        Ok(Self { header, rows, has_decimal_commas })
    }

    /// The finite number in a cell, written with the decimal mark that most of the table uses.
    pub fn number(&self, cell: &str) -> Option<f64> {
        let parsed = match self.has_decimal_commas {
            // Beside decimal commas a point separates thousands, and must not pass for a decimal mark.
            true if cell.contains('.') => return None,
            true => cell.replace(',', ".").parse(),
            false => cell.parse::<f64>(),
        };
        parsed.ok().filter(|number| number.is_finite())
    }
}

impl TextRow {
    fn new(line: u64, text: &[u8], cells: &Cells) -> Parsed<Self> {
        if let Some(fault) = cells.fault {
            return Err(fault.to_owned());
        }
        let mut row = Self { line, ..Self::default() };
        for span in &cells.spans {
            row.text += utf8(&unescaped(&text[span.clone()]))?.trim();
            row.ends.push(row.text.len() as u32);
        }
        Ok(row)
    }

    /// The cell in a column that the row has.
    pub fn cell(&self, column: usize) -> &str {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[column] as usize]
    }

    /// Every cell.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }
}

/// Where the header starts, and how its cells are separated.
fn find_header(text: &[u8], expected: &[&str]) -> (usize, Dialect) {
    let candidates =
        lines(text).take(SEARCHED_LINES).flat_map(|line| DIALECTS.map(|dialect| (line, dialect)));
    let missing = |&((_, line), dialect): &((usize, &[u8]), Dialect)| {
        let names = dialect.first_row(line);
        expected.iter().filter(|wanted| !names.iter().any(|name| same_name(name, wanted))).count()
    };
    candidates.min_by_key(missing).map_or((0, DIALECTS[0]), |((start, _), dialect)| (start, dialect))
}
