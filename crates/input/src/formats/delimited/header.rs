//! Finds the separator and the header, below any title rows.

use super::split::Dialect;
use crate::chunks::{line_end, lines};
use crate::fields::Mapping;
use crate::values::is_spreadsheet_error;
use crate::{Kind, Options};

/// How many lines from the top the header may be.
pub(super) const SEARCHED_LINES: usize = 40;
const MAX_COLUMNS: usize = 10_000;

/// Spaces come last, since titles have them too.
pub(super) const DIALECTS: [Dialect; 5] =
    [Dialect::new(b','), Dialect::new(b'\t'), Dialect::new(b';'), Dialect::new(b'|'), Dialect::new(b' ')];

pub(super) struct Header {
    pub dialect: Dialect,
    pub mapping: Mapping,
    /// The line itself, which is repeated where files were joined.
    pub line: Vec<u8>,
    /// Where the rows start.
    pub end: usize,
}

impl Header {
    /// The line that names the most columns, or the first that names all of those required.
    pub fn likeliest(text: &[u8], kind: Kind, options: &Options) -> Option<Self> {
        let mut best: Option<Self> = None;
        let [punctuation @ .., spaces] = DIALECTS;
        let searched = || lines(text).take(SEARCHED_LINES);
        let candidates = searched().flat_map(|line| punctuation.map(|dialect| (dialect, line)));
        for (dialect, (start, line)) in candidates.chain(searched().map(|line| (spaces, line))) {
            let may_name_columns = line.contains(&dialect.separator) && line.iter().any(|&byte| byte >= b'A');
            if !may_name_columns && best.is_some() {
                continue;
            }
            let mut names = dialect.first_row(line.strip_prefix(b"# ").unwrap_or(line));
            names.truncate(MAX_COLUMNS);
            let end = line_end(text, start);
            if has_row_names(&text[end..], dialect, names.len()) {
                names.insert(0, String::new());
            }
            let mapping = Mapping::of_table(kind, &names, options);
            // Users may be called a and b, and a comment need not name every column.
            let may_name_ends = !is_comment(line) && names.iter().any(|name| name.len() > 1);
            let mapping = if may_name_ends { mapping.or_edges() } else { mapping };
            let header = Self { dialect, mapping, line: line.to_vec(), end };
            if header.mapping.is_complete() {
                return Some(header);
            }
            let is_unlikely = dialect.splits_at_blanks || is_comment(line) || line[0].is_ascii_digit();
            if best.as_ref().is_none_or(|best| !is_unlikely && header.rank() > best.rank()) {
                best = Some(header);
            }
        }
        best
    }

    fn rank(&self) -> (usize, bool) {
        (self.mapping.bindings.len(), self.mapping.fields.len() > 1)
    }
}

/// Whether rows have a cell more than their header, which holds their number, as R's `write.table` writes them.
pub(super) fn has_row_names(rows: &[u8], dialect: Dialect, header_width: usize) -> bool {
    let is_numbered = |(number, (_, line)): (usize, (usize, &[u8]))| {
        let cells = dialect.first_row(line);
        cells.len() == header_width + 1 && cells[0] == number.to_string()
    };
    rows.starts_with(b"\"1\"") && (1..).zip(lines(rows).take(3)).all(is_numbered)
}

/// Whether a line names every column that is required.
pub(crate) fn is_header(line: &[u8], kind: Kind, options: &Options) -> bool {
    Header::likeliest(line, kind, options).is_some_and(|header| header.mapping.is_complete())
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..] | [b'`', b'`', b'`', ..]) && !is_spreadsheet_error(line)
}
