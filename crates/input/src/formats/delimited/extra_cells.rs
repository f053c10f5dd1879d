//! What the first rows of a list without a header say about its columns: edges, neighbours, or no graph at all.

use foldhash::HashSet;

use super::edge_list::{Line, ends, is_digits, width};
use crate::fields::Refusal;
use crate::values::{parse_time, shown};

/// An edge has no more cells than its ends, a weight, a time and a label.
const MAX_EDGE_CELLS: usize = 5;

pub(super) const MAY_BE_ADJACENCY: &str = "a row has more than two ids, or a weight; pass --format adjacency if each \
    row is a user and their neighbours, or --format edges to ignore all but the first two columns";

/// What the cells after a row's second are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExtraCells {
    /// Those that the header names.
    Named,
    /// Weights or times, as many as the first rows have.
    Attributes,
    /// Anything, in any number.
    Ignored,
    /// More ends of edges from the row's first.
    Neighbours,
}

impl ExtraCells {
    /// Tells the neighbours of an adjacency list from the attributes of edges.
    pub fn of(rows: &[Line<'_>]) -> Result<Self, Refusal> {
        check_not_posts(rows)?;
        let (ends, widest) = (ends(rows), width(rows));
        let is_ragged = rows.iter().any(|row| (2..widest).contains(&row.cells.len()));
        if widest == 3 && !is_ragged && may_number_rows(rows) {
            return Err(
                "the first column may number the rows; if so, pass --column follower=column2 --column \
                 followee=column3 (or the other way round), and otherwise --format edges"
                    .into(),
            );
        }
        if widest > 2 && !column(rows, 1).any(|cell| cell.contains(char::is_alphanumeric)) {
            return Err("the second column holds no ids; pass --column follower=column1 --column followee=column3 (or \
                        the other way round)"
                .into());
        }
        let has_numeric_ids = ends.iter().all(|id| is_digits(id));
        let may_be_id = |cell: &str| {
            if has_numeric_ids {
                is_digits(cell)
            } else {
                !cell.contains('{') && cell.parse::<f64>().is_err()
            }
        };
        // A weight is a small number, and may be a user's id by chance.
        let is_among = |ids: &HashSet<&str>, cell: &str| cell.len() > 2 && ids.contains(cell);
        // An adjacency list has one row for each user, whose neighbours have rows of their own.
        let owners = HashSet::from_iter(column(rows, 0));
        let has_one_row_each = rows.len() > 2 && owners.len() == rows.len();
        let lists_owners =
            |cell: &str| cell.contains(',') && cell.split(',').any(|id| owners.contains(id.trim()));
        let may_be_neighbours = has_one_row_each && extra_cells(rows).any(|cell| is_among(&owners, cell));
        match widest {
            _ if has_one_row_each && column(rows, 1).any(lists_owners) => Err(MAY_BE_ADJACENCY.into()),
            ..=2 => Ok(Self::Attributes),
            _ if !extra_cells(rows).all(may_be_id) => Ok(Self::Ignored),
            3..=MAX_EDGE_CELLS if !is_ragged && !may_be_neighbours => Ok(Self::Attributes),
            3 if is_ragged && extra_cells(rows).all(|cell| is_among(&ends, cell)) => Ok(Self::Neighbours),
            _ if is_ragged && widest > MAX_EDGE_CELLS => Ok(Self::Neighbours),
            _ => Err(MAY_BE_ADJACENCY.into()),
        }
    }
}

fn check_not_posts(rows: &[Line<'_>]) -> Result<(), Refusal> {
    let is_date =
        |cell: &&str| cell.len() >= 10 && cell.contains([':', '/', '-']) && parse_time(cell).is_ok();
    let has_hashtag = |cell: &&str| cell.split(' ').any(|word| word.len() > 1 && word.starts_with('#'));
    let date = column(rows, 0).chain(column(rows, 1)).find(is_date);
    if let Some(cell) = date.or_else(|| extra_cells(rows).find(has_hashtag)) {
        return Err(Refusal::MissingColumn(format!(
            "{} belongs in posts, not in follows; posts need a header such as time,user,hashtags",
            shown(cell.as_bytes())
        )));
    }
    // Unix seconds from 2001 to 2039.
    let is_time =
        |cell: &str| cell.parse::<u64>().is_ok_and(|it| (1_000_000_000..2_200_000_000).contains(&it));
    let has_one_column_of_times = column(rows, 0).all(is_time) != column(rows, 1).all(is_time);
    if rows.len() > 2
        && has_one_column_of_times
        && extra_cells(rows).any(|cell| cell.starts_with(char::is_alphabetic))
    {
        return Err("it may hold posts, which need a header such as time,user,hashtags; if its first two columns are \
                    follows, pass --format edges"
            .into());
    }
    Ok(())
}

/// Whether the first column counts from 0 or 1, while the third varies as ids would.
fn may_number_rows(rows: &[Line<'_>]) -> bool {
    let counts_from = |first: usize| {
        column(rows, 0).map(|cell| cell.parse().ok()).eq((first..first + rows.len()).map(Some))
    };
    let varies = extra_cells(rows).any(|cell| Some(cell) != extra_cells(rows).next());
    rows.len() > 3 && varies && (counts_from(0) || counts_from(1))
}

fn column<'a>(rows: &'a [Line<'_>], index: usize) -> impl Iterator<Item = &'a str> {
    rows.iter().filter_map(move |row| row.cells.get(index)).map(String::as_str)
}

/// The cells after the second that are not empty.
fn extra_cells<'a>(rows: &'a [Line<'_>]) -> impl Iterator<Item = &'a str> {
    rows.iter().flat_map(|row| row.cells.iter().skip(2)).map(String::as_str).filter(|cell| !cell.is_empty())
}
