//! A table of features, a row for each example.

/// Features in row-major order. Every cell is finite: an empty one (NaN) becomes 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    cells: Vec<f64>,
}

impl Matrix {
    /// The matrix whose cells are `cell(row, column)`.
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut cells = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            cells.extend((0..columns).map(|column| finite(cell(row, column))));
        }
        Self { rows, columns, cells }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.columns..][..self.columns]
    }

    /// A copy of one column.
    pub fn column(&self, column: usize) -> Vec<f64> {
        (0..self.rows).map(|row| self.row(row)[column]).collect()
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut cells = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&row| cells.extend_from_slice(self.row(row)));
        Self { rows: rows.len(), columns: self.columns, cells }
    }
}

/// smartcore panics on NaN, and on a column whose range overflows.
#[inline]
pub(crate) fn finite(cell: f64) -> f64 {
    if cell.is_nan() { 0.0 } else { cell.clamp(f64::MIN / 4.0, f64::MAX / 4.0) }
}
