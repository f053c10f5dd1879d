//! Reading features.csv, as `extract` wrote it or as a spreadsheet or a script saved it again.

mod cells;
mod layout;

use std::path::Path;

use groundswell_core::{Error, Result};
use groundswell_features::PAPER_COLUMNS;
use groundswell_input::{Source, TextTable};

use crate::{Dataset, Row};
use layout::{Layout, LineError};

pub(crate) fn features(path: &Path, name: String) -> Result<Dataset> {
    let table = TextTable::read(Source::file(name.clone(), path.to_owned()), &PAPER_COLUMNS)?;
    parse(&table).map_err(|(line, cause)| Error::BadInput(format!("{name}, line {line}: {cause}")))
}

fn parse(table: &TextTable) -> Result<Dataset, LineError> {
    let mut layout = Layout::of(table).map_err(|cause| (table.header.line, cause))?;
    let mut rows = Vec::with_capacity(table.rows.len());
    for row in &table.rows {
        rows.push((layout.row(row).map_err(|cause| (row.line, cause))?, row.line));
    }
    rows.sort_by(|(left, _), (right, _)| left.hashtag.cmp(&right.hashtag));
    if let Some([(row, first), (_, again)]) = rows.array_windows().find(|[a, b]| a.0.hashtag == b.0.hashtag) {
        let cause = format!("{:?} already has a row, on line {first}; delete one of them", row.hashtag);
        return Err((*again, cause));
    }
    let mut rows: Vec<Row> = rows.into_iter().map(|(row, _)| row).collect();
    let extra_columns = layout.finish(&mut rows)?;
    Ok(Dataset { extra_columns, rows, summary: None })
}
