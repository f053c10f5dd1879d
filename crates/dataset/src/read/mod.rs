//! Reading features.csv, as `extract` wrote it or as a spreadsheet or a script saved it again: columns and
//! rows in any order, any line ending, a byte-order mark, a title, and commas, semicolons or tabs between cells.

mod cells;
mod layout;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use groundswell_core::{Error, IoContext, Result};
use groundswell_features::PAPER_COLUMNS;

use crate::{Dataset, Row};
use layout::Layout;

const MOST_TITLE_LINES: usize = 80;

pub(crate) fn features(path: &Path) -> Result<Dataset> {
    let mut text = Vec::new();
    DecodeReaderBytes::new(File::open(path).reading(path)?).read_to_end(&mut text).reading(path)?;
    blank_out_titles(&mut text);
    parse(&text).map_err(|(offset, cause)| {
        Error::BadInput(format!("{}, line {}: {cause}", path.display(), line_at(&text, offset)))
    })
}

/// Turns whatever stands above the header into line ends, so that lines keep their numbers.
fn blank_out_titles(text: &mut Vec<u8>) {
    let is_header = |line: &[u8]| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        PAPER_COLUMNS.iter().filter(|&name| line.contains(name)).count() > PAPER_COLUMNS.len() / 2
    };
    let lines = || text.split_inclusive(|byte| b"\r\n".contains(byte));
    let titles = lines().take(MOST_TITLE_LINES).position(is_header).unwrap_or(0);
    let start: usize = lines().take(titles).map(<[u8]>::len).sum();
    let line_ends = vec![b'\n'; line_at(text, start as u64) - 1];
    text.splice(..start, line_ends);
}

/// Whether more numbers have a comma in them than a point.
fn has_decimal_commas(text: &[u8]) -> bool {
    let between_digits = |mark: u8| {
        let is_one = |&&[before, middle, after]: &&[u8; 3]| {
            middle == mark && before.is_ascii_digit() && after.is_ascii_digit()
        };
        text.array_windows().filter(is_one).count()
    };
    between_digits(b',') > between_digits(b'.')
}

/// The byte offset of a record, and what is wrong with it.
type Fault = (u64, String);

fn parse(text: &[u8]) -> Result<Dataset, Fault> {
    // Records of any length, read from memory, fail in this one way.
    let not_utf8 = |error: csv::Error| {
        let offset = error.position().map_or(0, csv::Position::byte);
        (offset, "this is not UTF-8 text; save the file as CSV in UTF-8".to_owned())
    };
    let delimiter = text.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).flexible(true).from_reader(text);
    let decimal_comma = delimiter != b',' && has_decimal_commas(text);
    let mut layout =
        Layout::of(reader.headers().map_err(not_utf8)?, decimal_comma).map_err(|cause| (0, cause))?;

    let mut rows: Vec<(Row, u64)> = Vec::new();
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).map_err(not_utf8)? {
        let offset = record.position().map_or(0, csv::Position::byte);
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            rows.push((layout.row(&record, offset).map_err(|cause| (offset, cause))?, offset));
        }
    }

    rows.sort_by(|(left, _), (right, _)| left.hashtag.cmp(&right.hashtag));
    if let Some([(row, first), (_, again)]) = rows.array_windows().find(|[a, b]| a.0.hashtag == b.0.hashtag) {
        let line = line_at(text, *first);
        return Err((
            *again,
            format!("{:?} already has a row, on line {line}; delete one of them", row.hashtag),
        ));
    }
    let mut rows: Vec<Row> = rows.into_iter().map(|(row, _)| row).collect();
    let extra_columns = layout.finish(&mut rows)?;
    Ok(Dataset { extra_columns, rows, summary: None })
}

/// The line of the record at `offset`. The csv crate's own count is off after a CR or a blank line.
fn line_at(text: &[u8], offset: u64) -> usize {
    let start = (offset as usize..text.len()).find(|&at| !b"\r\n".contains(&text[at])).unwrap_or(text.len());
    let ends_line =
        |&at: &usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    1 + (0..start).filter(ends_line).count()
}
