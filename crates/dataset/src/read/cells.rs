//! The cells of one line, as numbers and labels. A failure is its cause, without file and line.

use groundswell_core::{Micros, SECOND};
use groundswell_input::{TextRow, TextTable};

pub(super) struct Cells<'a> {
    pub table: &'a TextTable,
    pub row: &'a TextRow,
}

impl Cells<'_> {
    pub fn text(&self, column: usize) -> &str {
        self.row.cell(column)
    }

    /// A finite number, or nothing for an empty cell as Groundswell, R and NumPy write it.
    pub fn number(&self, column: usize) -> Result<Option<f64>, String> {
        let text = self.text(column);
        if matches!(text, "" | "NA" | "NaN" | "nan") {
            return Ok(None);
        }
        let mismatch = || self.mismatch(column, "a plain number, without units or thousands separators");
        self.table.number(text).map(Some).ok_or_else(mismatch)
    }

    pub fn count(&self, column: usize) -> Result<Option<u64>, String> {
        match self.number(column)? {
            Some(number) if number != number as u64 as f64 => {
                Err(self.mismatch(column, "a whole number of posts"))
            }
            number => Ok(number.map(|number| number as u64)),
        }
    }

    pub fn time(&self, column: usize) -> Result<Option<Micros>, String> {
        // Past the year 9999, it is a time in another unit.
        const MAX_SECONDS: f64 = 2.6e11;
        match self.number(column)? {
            Some(seconds) if seconds.abs() > MAX_SECONDS => {
                Err(self.mismatch(column, "a time in Unix seconds"))
            }
            seconds => Ok(seconds.map(|seconds| (seconds * SECOND as f64).round() as Micros)),
        }
    }

    pub fn label(&self, column: usize) -> Result<bool, String> {
        let text = self.text(column);
        let number = self.number(column).ok().flatten();
        if number == Some(1.0) || text.eq_ignore_ascii_case("true") {
            return Ok(true);
        }
        if number == Some(0.0) || text.eq_ignore_ascii_case("false") {
            return Ok(false);
        }
        Err(self.mismatch(column, "1 or 0"))
    }

    /// Says that a cell does not hold what is `wanted`.
    pub fn mismatch(&self, column: usize, wanted: &str) -> String {
        let name = self.table.header.cell(column).escape_debug();
        match self.text(column).chars().take(40).collect::<String>() {
            found if found.is_empty() => format!("`{name}` is empty; it must be {wanted}"),
            found => format!("`{name}` is {found:?}; it must be {wanted}"),
        }
    }
}
