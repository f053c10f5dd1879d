//! Undoes what a spreadsheet does to numbers: it saves them as it shows them, which is rounded.
//!
//! A cell gets its exact value back only if it is that value rounded. Any other change is someone's edit.

use groundswell_core::seconds;

use crate::Row;
use crate::series::Series;

/// A column with more decimals than this is not taken to have a fixed number of them.
const MAX_FIXED_DECIMALS: usize = 8;

/// The relative error of rounding to three significant digits, the fewest that a spreadsheet shows by default.
const MAX_RELATIVE_ERROR: f64 = 0.005;

/// Gives rounded features and times their exact values, and returns how many features that changed. `places` tells
/// where each of a row's features is in its series.
pub(crate) fn restore_exact_values(rows: &mut [(&mut Row, Series)], places: &[Option<usize>]) -> usize {
    let columns = Vec::from_iter((0..).zip(places).filter_map(|(column, place)| Some((column, (*place)?))));
    let tolerances = Vec::from_iter(columns.iter().map(|&(column, place): &(usize, usize)| {
        column_tolerance(
            rows.iter()
                .filter_map(|(row, series)| Some((row.features[column], *series.features.get(place)?))),
        )
    }));
    // A column that was rounded to zeros does not show to how many decimals, but another may.
    let coarsest = tolerances.iter().flatten().copied().fold(0.0, f64::max);
    let mut restored = 0;
    for (row, series) in rows {
        for (&(column, place), tolerance) in columns.iter().zip(&tolerances) {
            let (cell, Some(&exact)) = (&mut row.features[column], series.features.get(place)) else {
                continue;
            };
            let tolerance = tolerance.unwrap_or(if *cell == 0.0 { coarsest } else { 0.0 });
            if *cell != exact && is_rounded(*cell, exact, tolerance) {
                *cell = exact;
                restored += 1;
            }
        }
        for (time, exact) in [&mut row.reached_at, &mut row.viral_at].into_iter().zip(series.times) {
            if let (Some(time), Some(exact)) = (time, exact)
                && is_rounded(seconds(*time), seconds(exact), coarsest)
            {
                *time = exact;
            }
        }
    }
    restored
}

/// Half of the last decimal place, if a column seems to be rounded to a fixed number of decimals. It takes
/// each cell with its exact value.
fn column_tolerance(mut cells: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let decimals = cells.clone().try_fold(0, |most, (cell, _)| {
        let decimals = cell.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Some(decimals.max(most)).filter(|&most| most <= MAX_FIXED_DECIMALS)
    });
    let tolerance = 0.5 * 0.1f64.powi(decimals.filter(|&decimals| decimals > 0)? as i32);
    cells.any(|(cell, exact)| cell != exact && is_within(cell, exact, tolerance)).then_some(tolerance)
}

/// Whether `cell` is `exact`: as it is, rounded to its own digits, or rounded to within `tolerance`.
fn is_rounded(cell: f64, exact: f64, tolerance: f64) -> bool {
    is_within(cell, exact, tolerance)
        || is_within(cell, exact, half_of_last_digit(cell).min(exact.abs() * MAX_RELATIVE_ERROR))
}

fn is_within(cell: f64, exact: f64, tolerance: f64) -> bool {
    (cell - exact).abs() <= tolerance * (1.0 + 1e-6) + exact.abs() * 1e-14
}

fn half_of_last_digit(number: f64) -> f64 {
    let written = format!("{:e}", number.abs());
    let (digits, exponent) = written.split_once('e').unwrap_or_default();
    let decimals = digits.len().saturating_sub("0.".len()) as i32;
    exponent.parse().map_or(0.0, |exponent: i32| 0.5 * 10f64.powi(exponent - decimals))
}
