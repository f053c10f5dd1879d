//! Finds the separator and the header, below any title rows, or sees that a file is a bare edge list.

use super::split::Dialect;
use crate::chunks::lines;
use crate::columns::{Column, Mapping};
use crate::table::{Table, claim_ends};
use crate::values::{Parsed, is_spreadsheet_error};
use crate::{Kind, Options};

/// How many lines from the top the header may be.
pub(super) const SEARCHED_LINES: usize = 40;
const MAX_COLUMNS: usize = 10_000;

/// Spaces come last, since titles have them too.
pub(super) const DIALECTS: [Dialect; 5] = [
    Dialect { separator: b',', blanks: false },
    Dialect { separator: b'\t', blanks: false },
    Dialect { separator: b';', blanks: false },
    Dialect { separator: b'|', blanks: false },
    Dialect { separator: b' ', blanks: true },
];

pub(super) struct Header {
    pub dialect: Dialect,
    pub mapping: Mapping,
    /// The line itself, to know it again where files were joined.
    pub line: Vec<u8>,
    /// Where the rows start.
    pub end: usize,
}

impl Header {
    /// The line that names the most columns, or the first that names all of those required.
    pub fn likeliest(text: &[u8], kind: Kind, options: &Options) -> Option<Self> {
        let mut best: Option<Self> = None;
        let [marked @ .., spaces] = DIALECTS;
        let searched = || lines(text).take(SEARCHED_LINES);
        let candidates = searched().flat_map(|line| marked.map(|dialect| (dialect, line)));
        for (dialect, (start, line)) in candidates.chain(searched().map(|line| (spaces, line))) {
            let may_name_columns = line.contains(&dialect.separator) && line.iter().any(|&byte| byte >= b'A');
            if !may_name_columns && best.is_some() {
                continue;
            }
            let mut names = dialect.first_row(line.strip_prefix(b"# ").unwrap_or(line));
            names.truncate(MAX_COLUMNS);
            let mapping = Mapping::new(kind, names, options);
            let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
            let header = Self { dialect, mapping, line: line.to_vec(), end };
            if header.mapping.is_complete() {
                return Some(header);
            }
            let is_unlikely = dialect.blanks || is_comment(line);
            if best.as_ref().is_none_or(|best| !is_unlikely && header.rank() > best.rank()) {
                best = Some(header);
            }
        }
        best
    }

    fn rank(&self) -> (usize, bool) {
        (self.mapping.places.iter().flatten().count(), self.mapping.names.len() > 1)
    }

    /// Finds the rows of follows that have no header, or one that does not say who follows whom.
    pub fn of_edge_list(text: &[u8], options: &Options) -> Option<Parsed<(Self, Table)>> {
        let rows: Vec<_> = lines(text).filter(|(_, line)| !is_comment(line)).take(SEARCHED_LINES).collect();
        let dialect = rows.iter().rev().find_map(|(_, line)| edge_dialect(line))?;
        let cells =
            |index: usize| rows.get(index).map(|(_, line)| dialect.first_row(line)).unwrap_or_default();
        let after = |index: usize| rows.get(index + 1).map_or(text.len(), |&(start, _)| start);
        let header = |index: usize, mapping| Self {
            dialect,
            mapping,
            line: rows[index].1.to_vec(),
            end: after(index),
        };
        let mapping = |names| Mapping::new(Kind::Follows, names, options);
        let named = (0..rows.len()).find_map(|index| {
            let mut mapping = mapping(cells(index));
            claim_ends(&mut mapping);
            // Users may be called a and b, or u and v.
            let may_be_ids =
                mapping.names.iter().all(|name| name.len() == 1) && !is_numeric(&cells(index + 1));
            (mapping.is_complete() && !may_be_ids).then(|| header(index, mapping))
        });
        let header = named.or_else(|| {
            let width = cells(0).len().max(2);
            let is_header = cells(0).iter().all(|cell| !starts_with_digit(cell)) && is_numeric(&cells(1));
            let mut header = match (is_header, width) {
                (true, 2) if cells(0).len() == 2 => header(0, mapping(cells(0))),
                (_, 2..=5) if !is_header || cells(0).len() < 2 => {
                    let names = (1..=width.max(3)).map(|number| format!("column {number}")).collect();
                    Self { dialect, mapping: mapping(names), line: Vec::new(), end: rows[0].0 }
                }
                _ => return None,
            };
            header.mapping.places[Column::Follower as usize] = Some(0);
            header.mapping.places[Column::Followee as usize] = Some(1);
            Some(header)
        })?;
        Some(Table::of_edge_list(header.mapping.clone(), options).map(|table| (header, table)))
    }
}

/// Whether a line names every column that is required.
pub(crate) fn is_header(line: &[u8], kind: Kind, options: &Options) -> bool {
    Header::likeliest(line, kind, options).is_some_and(|header| header.mapping.is_complete())
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..] | [b'`', b'`', b'`', ..]) && !is_spreadsheet_error(line)
}

fn starts_with_digit(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_ascii_digit())
}

fn is_numeric(cells: &[String]) -> bool {
    cells.len() >= 2
        && cells[..2].iter().all(|cell| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The dialect that gives a row two numbers, or else two cells.
fn edge_dialect(line: &[u8]) -> Option<Dialect> {
    let [comma, tab, semicolon, bar, space] = DIALECTS;
    let preferred = [tab, semicolon, bar, comma, space];
    let numeric = preferred.into_iter().find(|dialect| is_numeric(&dialect.first_row(line)));
    // Lists of numbers often mix tabs and spaces.
    let numeric = numeric.map(|dialect| Dialect {
        blanks: dialect.blanks || dialect == tab && !line.contains(&b' '),
        ..dialect
    });
    numeric.or_else(|| preferred.into_iter().find(|dialect| dialect.first_row(line).len() >= 2))
}
