//! Training rows in the form that trees grow fastest on.
//!
//! A split depends only on the order of a column's values. So each value is replaced by its place among the
//! column's distinct values, and each label by a byte: far more of a column then fits the processor's cache.

use super::trees::Tree;
use crate::Matrix;

pub(crate) struct Coded {
    /// Column after column. They are floats for smartcore's sake, and exact up to 16 million rows.
    pub codes: Vec<f32>,
    pub labels: Vec<u8>,
    /// Each column's distinct values, rising.
    values: Vec<Vec<f64>>,
}

impl Coded {
    pub fn new(features: &Matrix, labels: &[bool]) -> Self {
        let mut codes = vec![0.0; features.rows() * features.columns()];
        let mut code_column = |column: usize| {
            let mut sorted: Vec<(f64, usize)> =
                (0..features.rows()).map(|row| (features.row(row)[column], row)).collect();
            sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
            let mut values = Vec::new();
            for tied in sorted.chunk_by(|left, right| left.0 == right.0) {
                tied.iter().for_each(|&(_, row)| codes[column * features.rows() + row] = values.len() as f32);
                values.push(tied[0].0);
            }
            values
        };
        let values = (0..features.columns()).map(&mut code_column).collect();
        Self { codes, labels: labels.iter().map(|&label| label.into()).collect(), values }
    }

    pub fn columns(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[f32] {
        &self.codes[column * self.labels.len()..][..self.labels.len()]
    }

    /// Turns the thresholds of a tree grown on codes into values.
    pub fn decode(&self, tree: &mut Tree) {
        for node in tree.0.iter_mut().filter(|node| node.children != 0) {
            let values = &self.values[node.column as usize];
            let (below, above) = (values[node.threshold as usize], values[node.threshold as usize + 1]);
            node.threshold = below.midpoint(above).min(above.next_down());
        }
    }
}
