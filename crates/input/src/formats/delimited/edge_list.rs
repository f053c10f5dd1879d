//! Follows without a header that says who follows whom: edge lists, adjacency lists and MatrixMarket.

use foldhash::HashSet;

use super::extra_cells::ExtraCells;
use super::header::{DIALECTS, Header, SEARCHED_LINES, has_row_names, is_comment};
use super::split::Dialect;
use crate::chunks::{Head, line_end, lines};
use crate::fields::{Mapping, Refusal, same_name};
use crate::{Format, Kind, Options};

/// How many rows tell an edge list from an adjacency list.
const SAMPLED_ROWS: usize = 500;

pub(super) struct EdgeList {
    pub header: Header,
    pub extra_cells: ExtraCells,
    /// A first line that may count the nodes and the edges, and its number of edges.
    pub count_line: Option<(Vec<u8>, u64)>,
}

pub(super) struct Line<'a> {
    start: usize,
    text: &'a [u8],
    pub cells: Vec<String>,
}

impl EdgeList {
    /// `None` if the file is no such list.
    pub fn recognise(head: Head<'_>, name: &str, options: &Options) -> Result<Option<Self>, Refusal> {
        let text = head.whole_lines();
        let banner = comments(text).next().filter(|line| line.starts_with("%%matrixmarket"));
        let banner = banner.as_ref();
        let rows = || lines(text).filter(|(_, line)| !is_comment(line));
        if let Some(format) = rows().take(3).find_map(|(_, line)| unread_format(line, banner)) {
            return Err(format!(
                "it is {format}, which is not read; export it as an edge list, GraphML or GEXF"
            )
            .into());
        }
        let Some(dialect) = find_dialect(&Vec::from_iter(rows().take(SEARCHED_LINES).map(|(_, line)| line)))
        else {
            return Ok(None);
        };
        let line = |(start, text)| Line { start, text, cells: dialect.first_row(text) };
        let rows: Vec<_> = rows().take(SAMPLED_ROWS).map(line).collect();

        // A file with one column, such as a workbook's sheet of notes, is no edge list.
        if rows.iter().all(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() < 2) {
            return Ok(None);
        }

        let list = |header, extra_cells, count_line| Ok(Some(Self { header, extra_cells, count_line }));
        if let Some(header) = header(text, &rows, dialect, options)? {
            return list(header, ExtraCells::Named, None);
        }
        let mut rows = &rows[..];
        let mut count_line = None;
        // The size of a matrix, or the names that pandas gives to columns that have none.
        let is_size = matches!(&rows[0].cells[..], [one, other, _] if one == other) && width(&rows[1..]) == 2;
        if banner.is_some() || is_size || is_default_header(rows) {
            rows = &rows[1..];
        } else if let Some(edges) = counted_edges(rows, head.is_all && rows.len() < SAMPLED_ROWS) {
            (count_line, rows) = (Some((rows[0].text.to_vec(), edges)), &rows[1..]);
        }
        if rows.is_empty()
            || rows.len() > 1 && rows[0].cells.len() > 1 && !has_digit(&rows[0]) && is_numeric(&rows[1].cells)
        {
            return Ok(None);
        }
        let names: Vec<_> = (1..=width(rows).max(2)).map(|number| format!("column {number}")).collect();
        let mapping = Mapping::of_table(Kind::Follows, &names, options);
        let is_named = mapping.is_complete();
        let extra_cells = match options.format {
            _ if is_named => ExtraCells::Attributes,
            Some(Format::Edges) => ExtraCells::Ignored,
            Some(Format::Adjacency) => ExtraCells::Neighbours,
            _ if name.contains(".adjlist") || rows.iter().all(|row| row.cells[0].ends_with(':')) => {
                ExtraCells::Neighbours
            }
            _ if banner.is_some() => ExtraCells::Attributes,
            _ => ExtraCells::of(rows)?,
        };
        let mapping = if is_named { mapping } else { mapping.with_ends_at([0, 1]) };
        list(Header { dialect, mapping, line: Vec::new(), end: rows[0].start }, extra_cells, count_line)
    }
}

/// The comments at the top, in lower case.
fn comments(text: &[u8]) -> impl Iterator<Item = String> {
    let comments = lines(text).take_while(|(_, line)| is_comment(line) || line.starts_with(b"sep="));
    comments.map(|(_, line)| String::from_utf8_lossy(line).to_lowercase())
}

/// Whether a file's comments say that its edges are undirected.
pub(super) fn says_undirected(text: &[u8]) -> bool {
    comments(text).any(|line| match line.strip_prefix("%%matrixmarket") {
        Some(banner) => banner.contains("symmetric") || banner.contains("hermitian"),
        None => line.contains("undirected") && !line.contains("not undirected") || line.starts_with("% sym "),
    })
}

/// The name of the graph format that a line near the top shows, if we do not read it.
fn unread_format(line: &[u8], banner: Option<&String>) -> Option<&'static str> {
    let line = line.trim_ascii().to_ascii_lowercase();
    let mut words = line.split(u8::is_ascii_whitespace);
    match (words.next()?, words.next()) {
        _ if banner.is_some_and(|banner| banner.contains(" array ")) => Some("a dense MatrixMarket matrix"),
        (b"*vertices" | b"*network", _) => Some("a Pajek network"),
        (b"graph", None | Some(b"[")) => Some("GML"),
        (b"digraph" | b"graph" | b"strict", _) if line.ends_with(b"{") => Some("Graphviz DOT"),
        (word, _) if word.starts_with(b"nodedef>") => Some("GDF"),
        _ => None,
    }
}

/// Finds a header that names the two ends of an edge without saying who follows whom.
fn header(
    text: &[u8],
    rows: &[Line<'_>],
    dialect: Dialect,
    options: &Options,
) -> Result<Option<Header>, Refusal> {
    let names_of = |row: &Line<'_>| {
        let has_row_names = has_row_names(&text[line_end(text, row.start)..], dialect, row.cells.len());
        Vec::from_iter(has_row_names.then(String::new).into_iter().chain(row.cells.iter().cloned()))
    };
    let header = |row: &Line<'_>, mapping| Header {
        dialect,
        mapping,
        line: row.text.to_vec(),
        end: line_end(text, row.start),
    };
    for (index, row) in
        rows.iter().enumerate().take(SEARCHED_LINES).filter(|(_, row)| !is_numeric(&row.cells))
    {
        let mapping = Mapping::of_table(Kind::Follows, &names_of(row), options).or_edges();
        // Users may be called a and b, or u and v.
        let may_be_ids = row.cells.iter().all(|name| name.len() == 1)
            && rows.get(index + 1).is_none_or(|next| !is_numeric(&next.cells));
        if mapping.is_complete() && !may_be_ids {
            return Ok(Some(header(row, mapping)));
        }
    }
    // Titles may stand above the header of a list of numbers.
    let first_edge = rows.iter().take(SEARCHED_LINES).position(|row| is_numeric(&row.cells));
    let rows = &rows[first_edge.unwrap_or(0).saturating_sub(1)..];
    let mut names = names_of(&rows[0]);
    while names.len() > 2 && names.pop_if(|name| name.is_empty()).is_some() {}
    let is_index = |name: &str| ["", "index", "unnamed0"].iter().any(|index| same_name(name, index));
    let has_index = names.len() > 2 && is_index(&names[0]);
    if has_index && is_labelled_matrix(rows, &names) || is_binary_matrix(rows) {
        return Err("it is an adjacency matrix, which is not read; export it as an edge list".into());
    }
    let is_of_kind = |kind| Mapping::of_table(kind, &names, options).required_found() >= 2;
    let is_header = has_index
        || !has_digit(&rows[0]) && rows.get(1).is_some_and(|row| is_numeric(&row.cells))
        || names == ["V1", "V2"];
    let counts = names.iter().find(|name| is_header && is_count_name(name));
    if is_of_kind(Kind::Posts) || is_of_kind(Kind::Users) || counts.is_some() || has_index && names.len() > 3
    {
        return Err(Mapping::of_table(Kind::Follows, &names, options).missing_end());
    }
    let first = usize::from(has_index);
    let mapping = || Mapping::of_table(Kind::Follows, &names, options).with_ends_at([first, first + 1]);
    Ok((is_header && names.len() == first + 2).then(|| header(&rows[0], mapping())))
}

fn is_count_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("account", "");
    ["count", "degree", "followers", "friends", "total"].iter().any(|word| name.contains(word))
        || name.starts_with("num")
}

/// Whether the rows under a header start with its names, in order.
fn is_labelled_matrix(rows: &[Line<'_>], names: &[String]) -> bool {
    let labels = rows[1..].iter().map(|row| row.cells.first());
    rows.len() > 2 && names.len() > 3 && labels.zip(&names[1..]).all(|(label, name)| label == Some(name))
}

/// Whether the rows are many cells of 0 and 1.
fn is_binary_matrix(rows: &[Line<'_>]) -> bool {
    let is_binary = |cell: &String| cell.parse::<f64>().is_ok_and(|number| number == 0.0 || number == 1.0);
    rows.len() > 2 && rows[1..].iter().all(|row| row.cells.len() > 2 && row.cells.iter().all(is_binary))
}

/// Whether the first row is `0,1` above ids that are far larger.
fn is_default_header(rows: &[Line<'_>]) -> bool {
    let is_small = |id: &&str| id.len() < 4 && id.parse::<u16>().is_ok();
    rows[0].text == b"0,1" && rows.len() > 1 && !ends(&rows[1..]).iter().any(is_small)
}

/// The number of edges in the first row, if that row may count the nodes and the edges.
fn counted_edges(rows: &[Line<'_>], is_whole_file: bool) -> Option<u64> {
    let [nodes, edges] =
        <&[String; 2]>::try_from(&rows[0].cells[..]).ok()?.each_ref().map(|it| it.parse::<u64>().ok());
    let (nodes, edges, ids, seen) = (nodes?, edges?, ends(&rows[1..]), rows.len() as u64 - 1);
    let is_numbered = || {
        ids.iter().filter_map(|id| id.parse::<u64>().ok()).max().is_some_and(|last| last.abs_diff(nodes) <= 1)
    };
    let fits = match is_whole_file {
        true => seen == edges && seen > 2 && (ids.len() as u64 == nodes || is_numbered()),
        false => seen <= edges && seen > 0,
    };
    (fits && ids.len() as u64 <= nodes).then_some(edges)
}

pub(super) fn width(rows: &[Line<'_>]) -> usize {
    rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
}

/// The distinct ids in the first two columns.
pub(super) fn ends<'a>(rows: &'a [Line<'_>]) -> HashSet<&'a str> {
    rows.iter().flat_map(|row| row.cells.iter().take(2)).map(String::as_str).collect()
}

fn has_digit(row: &Line<'_>) -> bool {
    row.cells.iter().any(|cell| cell.starts_with(|letter: char| letter.is_ascii_digit()))
}

pub(super) fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_numeric(cells: &[String]) -> bool {
    cells.len() >= 2 && cells[..2].iter().all(|cell| is_digits(cell))
}

/// The dialect of the last of the first lines that has two cells, since titles may come before the edges.
fn find_dialect(lines: &[&[u8]]) -> Option<Dialect> {
    let mut dialect = lines.iter().rev().find_map(|line| edge_dialect(line))?;
    // A header that starts with a tab has an empty name above an index, so that tab is not padding.
    if dialect.separator == b'\t' && lines.iter().filter(|line| line[0] == b'\t').count() == 1 {
        dialect.splits_at_blanks = false;
    }
    Some(dialect)
}

/// The dialect that gives a row two numbers, or else two cells.
fn edge_dialect(line: &[u8]) -> Option<Dialect> {
    let [comma, tab, semicolon, bar, space] = DIALECTS;
    let preferred = [tab, semicolon, bar, comma, space];
    let numeric = preferred.into_iter().find(|dialect| is_numeric(&dialect.first_row(line)));
    // Lists of numbers often mix tabs and spaces.
    let numeric = numeric.map(|dialect| Dialect {
        splits_at_blanks: dialect.splits_at_blanks || dialect == tab && !line.contains(&b' '),
        ..dialect
    });
    numeric.or_else(|| preferred.into_iter().find(|dialect| dialect.first_row(line).len() >= 2))
}
