//! Which column of a features.csv holds what, found by name.

use std::collections::HashMap;

use groundswell_core::first_few;
use groundswell_features::{Group, PAPER_COLUMNS};
use groundswell_input::{TextRow, TextTable};

use super::cells::Cells;
use crate::Row;
use crate::columns::{LEADING_COLUMNS, TRAILING_COLUMNS};

/// A line's number, and what is wrong with it.
pub(super) type LineError = (u64, String);

pub(super) struct Layout<'a> {
    table: &'a TextTable,
    /// The leading columns, then the paper's.
    required: Vec<usize>,
    trailing: [Option<usize>; 3],
    extras: Vec<Extra>,
}

/// A column of another name: a feature if it holds numbers, and someone's notes if it holds only text.
struct Extra {
    column: usize,
    has_number: bool,
    /// Its first cell that is not a number.
    first_text: Option<LineError>,
}

/// A column without a name is a data frame's row numbers, or a spreadsheet's margin. Once it has been read and
/// saved again, pandas calls it `Unnamed: 0` and readr `...1`.
fn is_nameless(name: &str) -> bool {
    let is_numbered = |prefix| name.strip_prefix(prefix).is_some_and(|number| number.parse::<f64>().is_ok());
    name.is_empty() || ["Unnamed: ", "..."].into_iter().any(is_numbered)
}

impl<'a> Layout<'a> {
    pub fn of(table: &'a TextTable) -> Result<Self, String> {
        let mut columns = HashMap::new();
        for (column, name) in table.header.cells().enumerate().filter(|(_, name)| !is_nameless(name)) {
            if columns.insert(name.to_lowercase(), column).is_some() {
                return Err(format!("two columns are named {name:?}; rename or delete one"));
            }
        }
        let wanted = || LEADING_COLUMNS.into_iter().chain(PAPER_COLUMNS);
        let missing: Vec<&str> = wanted().filter(|&name| !columns.contains_key(name)).collect();
        if !missing.is_empty() {
            return Err(format!(
                "the header lacks {}; give the features.csv that `groundswell extract` wrote",
                first_few(&missing)
            ));
        }
        let required = wanted().filter_map(|name| columns.remove(name)).collect();
        let trailing = TRAILING_COLUMNS.map(|name| columns.remove(name));
        let mut extras: Vec<Extra> = columns
            .into_values()
            .map(|column| Extra { column, has_number: false, first_text: None })
            .collect();
        extras.sort_by_key(|extra| extra.column);
        Ok(Self { table, required, trailing, extras })
    }

    pub fn row(&mut self, row: &TextRow) -> Result<Row, String> {
        let (found, wanted) = (row.cells().len(), self.table.header.cells().len());
        if found != wanted {
            return Err(format!("{found} cells where the header has {wanted}; mend or delete the line"));
        }
        let cells = Cells { table: self.table, row };
        let (hashtag, posts, viral) = (self.required[0], self.required[1], self.required[2]);
        if cells.text(hashtag).is_empty() {
            return Err(cells.mismatch(hashtag, "a hashtag"));
        }

        let mut features = self.paper_features(&cells)?;
        for extra in &mut self.extras {
            let number = cells.number(extra.column).unwrap_or_else(|cause| {
                extra.first_text.get_or_insert((row.line, cause));
                None
            });
            extra.has_number |= number.is_some();
            features.push(number.unwrap_or(f64::NAN));
        }

        let [posts_at_horizon, reached_at, viral_at] = self.trailing;
        Ok(Row {
            hashtag: cells.text(hashtag).to_owned(),
            posts: cells.count(posts)?.ok_or_else(|| cells.mismatch(posts, "a number"))?,
            viral: cells.label(viral)?,
            features,
            posts_at_horizon: posts_at_horizon.map_or(Ok(None), |column| cells.count(column))?,
            reached_at: reached_at.map_or(Ok(None), |column| cells.time(column))?,
            viral_at: viral_at.map_or(Ok(None), |column| cells.time(column))?,
            ..Row::default()
        })
    }

    fn paper_features(&self, cells: &Cells) -> Result<Vec<f64>, String> {
        let columns = &self.required[LEADING_COLUMNS.len()..];
        // Without a graph, all of its features are empty. One empty cell among them is a mistake.
        let graph_features = || Group::OF_THE_GRAPH.into_iter().flat_map(Group::columns);
        let lacks_graph = graph_features().all(|feature| cells.number(columns[feature]) == Ok(None));
        let may_be_empty = |feature: usize| {
            Group::Geography.columns().contains(&feature)
                || lacks_graph && graph_features().any(|other| other == feature)
        };
        let read = |(feature, &column): (usize, &usize)| match cells.number(column)? {
            Some(number) => Ok(number),
            None if may_be_empty(feature) => Ok(f64::NAN),
            None => Err(cells.mismatch(column, "a number")),
        };
        columns.iter().enumerate().map(read).collect()
    }

    /// Drops the columns of notes from the rows, and names the extra features that remain.
    pub fn finish(self, rows: &mut [Row]) -> Result<Vec<String>, LineError> {
        let mut names = Vec::new();
        for extra in self.extras {
            match extra.first_text {
                None => names.push(self.table.header.cell(extra.column).to_lowercase()),
                Some(error) if extra.has_number => return Err(error),
                Some(_) => {
                    for row in rows.iter_mut() {
                        row.features.remove(PAPER_COLUMNS.len() + names.len());
                    }
                }
            }
        }
        Ok(names)
    }
}
