//! Selects columns of features, as the forests see them: an empty cell counts as 0.

use groundswell_dataset::Dataset;
use groundswell_model::Matrix;

/// Each row's features at the prediction threshold.
pub(crate) fn features_of(dataset: &Dataset) -> Vec<&[f64]> {
    dataset.rows.iter().map(|row| row.features.as_slice()).collect()
}

/// Some columns of some rows' features.
pub(crate) fn matrix(rows: &[&[f64]], columns: &[usize]) -> Matrix {
    Matrix::from_fn(rows.len(), columns.len(), |row, column| rows[row][columns[column]])
}

/// One column of some rows' features.
pub(crate) fn values(rows: &[&[f64]], column: usize) -> Vec<f64> {
    matrix(rows, &[column]).column(0)
}
