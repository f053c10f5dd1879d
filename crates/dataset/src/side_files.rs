//! summary.json and series.bin, and whether they belong to the features.csv beside them.
//!
//! People sort, filter and re-save features.csv, so its bytes cannot be the test. Each row is identified
//! instead by a hash of its hashtag and of some whole-number cells, which survive a spreadsheet but change
//! with the posts, the graph, n, M or the horizon. The side files belong if they know every row's hash.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use groundswell_core::envelope::{Format, for_version};
use groundswell_core::{Error, IoContext, Micros, Result, seconds};
use groundswell_features::{PAPER_COLUMNS, column};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::file_names::{SERIES_FILE, SUMMARY_FILE};
use crate::rounding::{half_step, is_rounded};
use crate::{Dataset, Row, Summary};

const SUMMARY_VERSION: u64 = 1;
const SERIES: Format = Format { name: "series file", magic: *b"GSW-SERS", version: 1 };

const HASHED_FEATURES: [usize; 3] = [column("adopters"), column("adopter_followers"), column("edges")];

/// The keys of summary.json that say what it is and whose.
#[derive(Serialize, Deserialize)]
struct Stamp {
    format_version: u64,
    rows_fingerprint: String,
}

#[derive(Serialize)]
struct SummaryFile<'a> {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    summary: &'a Summary,
}

/// What series.bin holds for one row. Version 1 is this type in postcard, so its fields are frozen.
#[derive(Serialize, Deserialize)]
struct Series<'a> {
    row_hash: u64,
    /// Its features and times, exactly.
    features: Cow<'a, [f64]>,
    times: [Option<Micros>; 2],
    conductance: Cow<'a, [f32]>,
    sweep: Cow<'a, [[f64; PAPER_COLUMNS.len()]]>,
}

pub(crate) fn write(dataset: &Dataset, folder: &Path) -> Result<()> {
    let Some(summary) = &dataset.summary else { return Ok(()) };
    let series: Vec<Series> = (dataset.rows.iter())
        .map(|row| Series {
            row_hash: row_hash(row),
            features: (&row.features).into(),
            times: [row.reached_at, row.viral_at],
            conductance: (&row.conductance).into(),
            sweep: (&row.sweep).into(),
        })
        .collect();
    let rows_fingerprint = fingerprint(series.iter().map(|series| series.row_hash));
    let file = SummaryFile { stamp: Stamp { format_version: SUMMARY_VERSION, rows_fingerprint }, summary };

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
    let Some((stamp, summary)) = read_summary(&summary_path, &name_of(&summary_path))? else { return Ok(()) };
    let row_hashes: Vec<u64> = dataset.rows.iter().map(row_hash).collect();
    let (columns, series) = read_series(&series_path, &name_of(&series_path))?
        .filter(|(_, series)| {
            fingerprint(series.iter().map(|series| series.row_hash)) == stamp.rows_fingerprint
        })
        .unwrap_or_default();
    let mut series: HashMap<u64, Series> =
        series.into_iter().map(|series| (series.row_hash, series)).collect();

    let same_rows = fingerprint(row_hashes.iter().copied()) == stamp.rows_fingerprint;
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
    unround(&mut known, &places);
    for (row, series) in known {
        (row.conductance, row.sweep) = (series.conductance.into_owned(), series.sweep.into_owned());
    }
    dataset.summary = Some(summary);
    Ok(())
}

/// Gives rounded cells their exact values. `places` tells where each of a row's features is in its series.
fn unround(rows: &mut [(&mut Row, Series)], places: &[Option<usize>]) {
    let places = || places.iter().enumerate().filter_map(|(column, place)| Some((column, (*place)?)));
    let half_step_of = |(column, place): (usize, usize)| {
        half_step(
            rows.iter()
                .filter_map(|(row, series)| Some((row.features[column], *series.features.get(place)?))),
        )
    };
    let half_steps: Vec<Option<f64>> = places().map(half_step_of).collect();
    // A column that was rounded to zeros does not show to how many decimals, but another may.
    let coarsest = half_steps.iter().flatten().copied().fold(0.0, f64::max);
    let mut restored = 0;
    for (row, series) in rows {
        for ((column, place), half_step) in places().zip(&half_steps) {
            let (cell, exact) =
                (&mut row.features[column], series.features.get(place).copied().unwrap_or(f64::NAN));
            let half_step = half_step.unwrap_or(if *cell == 0.0 { coarsest } else { 0.0 });
            if *cell != exact && is_rounded(*cell, exact, half_step) {
                (*cell, restored) = (exact, restored + 1);
            }
        }
        for (time, exact) in [&mut row.reached_at, &mut row.viral_at].into_iter().zip(series.times) {
            if time
                .zip(exact)
                .is_some_and(|(time, exact)| is_rounded(seconds(time), seconds(exact), coarsest))
            {
                *time = exact;
            }
        }
    }
    if restored > 0 {
        tracing::warn!("{restored} rounded features have their exact values back from {SERIES_FILE}");
    }
}

fn read_summary(path: &Path, name: &str) -> Result<Option<(Stamp, Summary)>> {
    let Some(file) = read_if_there(path)? else { return Ok(None) };
    let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    // Many programs write a summary.json.
    let Ok(stamp) = serde_json::from_slice::<Stamp>(json) else {
        tracing::warn!("{name} is not a summary that `extract` wrote, and is ignored");
        return Ok(None);
    };
    let read_v1: fn(&[u8]) -> serde_json::Result<Summary> = |json| serde_json::from_slice(json);
    let read = for_version("summary", stamp.format_version, &[(1, read_v1)])
        .map_err(|refusal| unusable(name, &refusal))?;
    Ok(Some((stamp, read(json).map_err(|error| unusable(name, &error))?)))
}

/// The names of the features, and each row's series.
fn read_series(path: &Path, name: &str) -> Result<Option<(Vec<String>, Vec<Series<'static>>)>> {
    let Some(file) = read_if_there(path)? else { return Ok(None) };
    let opened = SERIES.open(&file, &[(1, |body| postcard::from_bytes(body).ok())]);
    Ok(Some(opened.map_err(|refusal| unusable(name, &refusal))?.contents))
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => file.map(Some).reading(path),
    }
}

fn unusable(name: &str, cause: &dyn std::error::Error) -> Error {
    Error::BadInput(format!("{name}: {cause}; run `extract` again, or delete the file to go on without it"))
}

fn row_hash(row: &Row) -> u64 {
    let labels = [row.posts, row.viral.into(), row.posts_at_horizon.unwrap_or(u64::MAX)];
    let counts = labels.into_iter().chain(HASHED_FEATURES.map(|feature| row.features[feature] as u64));
    counts.fold(xxh3_64_with_seed(row.hashtag.as_bytes(), 0), |hash, count| {
        xxh3_64_with_seed(&count.to_le_bytes(), hash)
    })
}

/// One hash of many hashes, whatever their order.
fn fingerprint(row_hashes: impl Iterator<Item = u64>) -> String {
    format!("{:016x}", row_hashes.fold(0, u64::wrapping_add))
}
