//! A CSV file of results, by hashtag.

use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Table {
    pub columns: Vec<String>,
    /// Each hashtag's other cells. An empty one, or one that is not a number, is NaN.
    pub rows: BTreeMap<String, Vec<f64>>,
}

impl Table {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.split(','));
        let columns = lines.next().unwrap().skip(1).map(String::from).collect();
        let row = |mut cells: std::str::Split<'_, char>| {
            (cells.next().unwrap().to_owned(), cells.map(|cell| cell.parse().unwrap_or(f64::NAN)).collect())
        };
        Self { columns, rows: lines.map(row).collect() }
    }

    pub fn cell(&self, hashtag: &str, column: &str) -> f64 {
        self.rows[hashtag][self.columns.iter().position(|name| name == column).unwrap()]
    }

    /// Asserts that the first cells of each row are the `expected` ones, within a relative 1e-6.
    #[track_caller]
    pub fn assert_begins_with(&self, expected: &BTreeMap<String, Vec<f64>>, context: &str) {
        assert!(
            self.rows.keys().eq(expected.keys()),
            "{context}: {:?} but {:?}",
            self.rows.keys(),
            expected.keys()
        );
        for (hashtag, expected) in expected {
            for ((column, got), expected) in self.columns.iter().zip(&self.rows[hashtag]).zip(expected) {
                let is_close = (got - expected).abs() <= 1e-6 * expected.abs() + 1e-18;
                assert!(
                    is_close || (got.is_nan() && expected.is_nan()),
                    "{context}: {hashtag} {column} is {got}, not {expected}"
                );
            }
        }
    }
}

/// Splits a CSV text into so many parts, each with the header.
pub fn split_rows(table: &str, parts: usize) -> Vec<String> {
    let lines = Vec::from_iter(table.split_inclusive('\n'));
    let (header, rows) = lines.split_first().unwrap();
    rows.chunks(rows.len().div_ceil(parts)).map(|rows| header.to_string() + &rows.concat()).collect()
}
