//! Writing features.csv. Every number reads back exactly.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use groundswell_core::{IoContext, Result, seconds};
use rayon::prelude::*;

use crate::columns::{LEADING_COLUMNS, TRAILING_COLUMNS};
use crate::{Dataset, Row};

const ROWS_IN_A_CHUNK: usize = 1024;

/// Below this, an f64 holds every integer exactly.
const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(crate) fn features(dataset: &Dataset, path: &Path) -> Result<()> {
    write_table(dataset, File::create(path).at(path)?).at(path)
}

fn write_table(dataset: &Dataset, mut file: File) -> io::Result<()> {
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(LEADING_COLUMNS.into_iter().chain(dataset.column_names()).chain(TRAILING_COLUMNS))?;
    file.write_all(&finish(header)?)?;
    for rows in dataset.rows.chunks(16 * ROWS_IN_A_CHUNK) {
        let chunks: Vec<_> = rows.par_chunks(ROWS_IN_A_CHUNK).map(format_rows).collect();
        for chunk in chunks {
            file.write_all(&chunk?)?;
        }
    }
    Ok(())
}

fn format_rows(rows: &[Row]) -> io::Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::new());
    let mut record = csv::ByteRecord::new();
    for row in rows {
        record.clear();
        record.push_field(row.hashtag.as_bytes());
        let leading = [row.posts as f64, f64::from(row.viral)];
        let trailing = [
            row.posts_at_horizon.map(|posts| posts as f64),
            row.reached_at.map(seconds),
            row.viral_at.map(seconds),
        ];
        for &number in leading.iter().chain(&row.features).chain(&trailing.map(|n| n.unwrap_or(f64::NAN))) {
            push_number(&mut record, number);
        }
        out.write_byte_record(&record)?;
    }
    finish(out)
}

fn push_number(record: &mut csv::ByteRecord, number: f64) {
    if number.is_nan() {
        record.push_field(b"");
    } else if number.abs() < EXACT_INTEGERS && number == number as i64 as f64 {
        record.push_field(itoa::Buffer::new().format(number as i64).as_bytes());
    } else {
        record.push_field(ryu::Buffer::new().format(number).as_bytes());
    }
}

fn finish(writer: csv::Writer<Vec<u8>>) -> io::Result<Vec<u8>> {
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
