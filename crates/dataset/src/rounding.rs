//! Undoes what a spreadsheet does to numbers: it saves them as it shows them, which is rounded.
//!
//! A cell gets its exact value back only if it is that value rounded. Any other change is someone's edit.

/// Rounding to more decimals than this is told by a cell's own digits.
const MOST_DECIMALS: usize = 8;

/// Rounding to three significant digits, the fewest that a spreadsheet shows by itself, changes no more.
const LARGEST_SHARE: f64 = 0.005;

/// Half of the last decimal place, if a column's cells are their exact values cut to one such place.
pub(crate) fn half_step(mut cells: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let decimals = cells.clone().try_fold(0, |most, (cell, _)| {
        let decimals = cell.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Some(decimals.max(most)).filter(|&most| most <= MOST_DECIMALS)
    });
    let half_step = 0.5 * 0.1f64.powi(decimals.filter(|&decimals| decimals > 0)? as i32);
    cells.any(|(cell, exact)| cell != exact && is_within(cell, exact, half_step)).then_some(half_step)
}

/// Whether `cell` is `exact`: as it is, rounded to its own digits, or rounded to within `half_step`.
pub(crate) fn is_rounded(cell: f64, exact: f64, half_step: f64) -> bool {
    is_within(cell, exact, half_step)
        || is_within(cell, exact, half_of_last_digit(cell).min(exact.abs() * LARGEST_SHARE))
}

fn is_within(cell: f64, exact: f64, half_step: f64) -> bool {
    (cell - exact).abs() <= half_step * (1.0 + 1e-6) + exact.abs() * 1e-14
}

fn half_of_last_digit(number: f64) -> f64 {
    let written = format!("{:e}", number.abs());
    let (digits, exponent) = written.split_once('e').unwrap_or_default();
    let decimals = digits.len().saturating_sub("0.".len()) as i32;
    exponent.parse().map_or(0.0, |exponent: i32| 0.5 * 10f64.powi(exponent - decimals))
}
