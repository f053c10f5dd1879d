//! summary.json and series.bin, and whether they belong to the features.csv beside them.
//!
//! People sort, filter and re-save features.csv, so its bytes cannot be the test. Each row is identified
//! instead by a hash of its hashtag and of some whole-number cells, which survive a spreadsheet but change
//! with the posts, the graph, n, M or the horizon. The side files belong if they know every row's hash.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use groundswell_core::envelope::{Format, for_version};
use groundswell_core::{Error, IoContext, Result};

use serde::{Deserialize, Serialize};

use crate::file_names::{SERIES_FILE, SUMMARY_FILE};
use crate::rounding::restore_exact_values;
use crate::series::{Series, row_hash};
use crate::{Dataset, Summary};

const SUMMARY_VERSION: u64 = 1;
const SERIES: Format = Format { name: "series file", magic: *b"GSW-SERS", version: 1 };

/// The keys of summary.json that give its format and the rows that it belongs to.
#[derive(Serialize, Deserialize)]
struct SummaryHeader {
    format_version: u64,
    rows_fingerprint: String,
}

#[derive(Serialize)]
struct SummaryFile<'a> {
    #[serde(flatten)]
    header: SummaryHeader,
    #[serde(flatten)]
    summary: &'a Summary,
}

pub(crate) fn write(dataset: &Dataset, folder: &Path) -> Result<()> {
    let Some(summary) = &dataset.summary else { return Ok(()) };
    let series: Vec<Series> = dataset.rows.iter().map(Series::of).collect();
    let rows_fingerprint = fingerprint(series.iter().map(|series| series.row_hash));
    let file =
        SummaryFile { header: SummaryHeader { format_version: SUMMARY_VERSION, rows_fingerprint }, summary };

    let path = folder.join(SUMMARY_FILE);
    let json = serde_json::to_string_pretty(&file).map_err(|error| Error::Internal(error.to_string()))?;
    fs::write(&path, json + "\n").at(&path)?;

    let path = folder.join(SERIES_FILE);
    let body = postcard::to_stdvec(&(Vec::from_iter(dataset.column_names()), series))
        .map_err(|error| Error::Internal(error.to_string()))?;
    SERIES.write(File::create(&path).at(&path)?, &[&body]).at(&path).map(drop)
}

/// Gives the rows read from `table` their summary and series, if those beside it are theirs.
pub(crate) fn attach(dataset: &mut Dataset, table: &Path, name_of: &dyn Fn(&Path) -> String) -> Result<()> {
    let [summary_path, series_path] = [SUMMARY_FILE, SERIES_FILE].map(|name| table.with_file_name(name));
    let Some((header, summary)) = read_summary(&summary_path, &name_of(&summary_path))? else {
        return Ok(());
    };
    let row_hashes: Vec<u64> = dataset.rows.iter().map(row_hash).collect();
    let (columns, series) = read_series(&series_path, &name_of(&series_path))?
        .filter(|(_, series)| {
            fingerprint(series.iter().map(|series| series.row_hash)) == header.rows_fingerprint
        })
        .unwrap_or_default();
    let mut series: HashMap<u64, Series> =
        series.into_iter().map(|series| (series.row_hash, series)).collect();

    let same_rows = fingerprint(row_hashes.iter().copied()) == header.rows_fingerprint;
    if !same_rows && !row_hashes.iter().all(|row_hash| series.contains_key(row_hash)) {
        tracing::warn!("{SUMMARY_FILE} is ignored: the table beside it has other rows, counts or labels");
        return Ok(());
    }
    let places: Vec<_> =
        dataset.column_names().map(|name| columns.iter().position(|it| it == name)).collect();
    let known = dataset
        .rows
        .iter_mut()
        .zip(&row_hashes)
        .filter_map(|(row, row_hash)| Some((row, series.remove(row_hash)?)));
    let mut known: Vec<_> = known.collect();
    let restored = restore_exact_values(&mut known, &places);
    if restored > 0 {
        tracing::warn!("{restored} rounded features have their exact values back from {SERIES_FILE}");
    }
    for (row, series) in known {
        (row.conductance, row.sweep) = (series.conductance.into_owned(), series.sweep.into_owned());
    }
    dataset.summary = Some(summary);
    Ok(())
}

fn read_summary(path: &Path, name: &str) -> Result<Option<(SummaryHeader, Summary)>> {
    let Some(file) = read_if_exists(path)? else { return Ok(None) };
    let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    // Many programs write a summary.json.
    let Ok(header) = serde_json::from_slice::<SummaryHeader>(json) else {
        tracing::warn!("{name} is not a summary that `extract` wrote, and is ignored");
        return Ok(None);
    };
    let read_v1: fn(&[u8]) -> serde_json::Result<Summary> = |json| serde_json::from_slice(json);
    let read = for_version("summary", header.format_version, &[(1, read_v1)])
        .map_err(|refusal| unusable(name, &refusal))?;
    Ok(Some((header, read(json).map_err(|error| unusable(name, &error))?)))
}

/// The names of the features, and each row's series.
fn read_series(path: &Path, name: &str) -> Result<Option<(Vec<String>, Vec<Series<'static>>)>> {
    let Some(file) = read_if_exists(path)? else { return Ok(None) };
    let opened = SERIES.open(&file, &[(1, |body| postcard::from_bytes(body).ok())]);
    Ok(Some(opened.map_err(|refusal| unusable(name, &refusal))?.contents))
}

fn read_if_exists(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => file.map(Some).reading(path),
    }
}

fn unusable(name: &str, cause: &dyn std::error::Error) -> Error {
    Error::BadInput(format!("{name}: {cause}; run `extract` again, or delete the file to go on without it"))
}

/// One hash of many hashes, whatever their order.
fn fingerprint(row_hashes: impl Iterator<Item = u64>) -> String {
    format!("{:016x}", row_hashes.fold(0, u64::wrapping_add))
}
