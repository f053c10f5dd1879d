//! Undoes what a spreadsheet does to numbers: it saves them as it shows them, which is rounded.
//!
//! A cell gets its exact value back only if it is that value rounded. Any other change is someone's edit.

use crate::Row;

/// Rounding to more decimals than this is told by a cell's own digits.
const MOST_DECIMALS: usize = 8;

/// Rounding to three significant digits, the fewest that a spreadsheet shows by itself, changes no more.
const LARGEST_SHARE: f64 = 0.005;

/// How one table's numbers may have been rounded.
pub(crate) struct Rounding {
    /// Half of the last decimal place, if all features stop at one. It can turn a whole column to zeros.
    half_step: f64,
}

impl Rounding {
    pub fn of(rows: &[Row]) -> Self {
        let mut cells = rows.iter().flat_map(|row| &row.features).filter(|cell| cell.is_finite());
        let decimals = cells.try_fold(0, |most, cell| {
            let decimals = cell.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
            Some(decimals.max(most)).filter(|&most| most <= MOST_DECIMALS)
        });
        Self { half_step: decimals.map_or(0.0, |decimals| 0.5 * 0.1f64.powi(decimals as i32)) }
    }

    /// Whether `cell` is `exact`, rounded or not.
    pub fn explains(&self, cell: f64, exact: f64) -> bool {
        let is_within =
            |half_step: f64| (cell - exact).abs() <= half_step * (1.0 + 1e-6) + exact.abs() * 1e-14;
        is_within(self.half_step) || is_within(half_of_last_digit(cell).min(exact.abs() * LARGEST_SHARE))
    }
}

fn half_of_last_digit(number: f64) -> f64 {
    let written = format!("{:e}", number.abs());
    let (digits, exponent) = written.split_once('e').unwrap_or_default();
    let decimals = digits.len().saturating_sub("0.".len()) as i32;
    exponent.parse().map_or(0.0, |exponent: i32| 0.5 * 10f64.powi(exponent - decimals))
}
