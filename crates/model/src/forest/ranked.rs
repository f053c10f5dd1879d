//! Training rows in which each value is replaced by its rank among its column's distinct values.
//!
//! A split depends only on the order of a column's values, and ranks can be ordered without comparing them.

use super::trees::Tree;
use crate::Matrix;

pub(crate) struct RankedRows<'a> {
    /// For each column, each row's rank, from 0.
    pub ranks: Vec<Vec<u32>>,
    pub labels: &'a [bool],
    /// For each column, its distinct values in ascending order.
    values: Vec<Vec<f64>>,
}

impl<'a> RankedRows<'a> {
    pub fn new(features: &Matrix, labels: &'a [bool]) -> Self {
        let rank_column = |column: usize| {
            let mut sorted: Vec<(f64, usize)> = features.column(column).into_iter().zip(0..).collect();
            sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
            let (mut ranks, mut values) = (vec![0; features.rows()], Vec::new());
            for tied in sorted.chunk_by(|left, right| left.0 == right.0) {
                tied.iter().for_each(|&(_, row)| ranks[row] = values.len() as u32);
                values.push(tied[0].0);
            }
            (ranks, values)
        };
        let (ranks, values) = (0..features.columns()).map(rank_column).unzip();
        Self { ranks, labels, values }
    }

    /// Turns the thresholds of a tree that was grown on ranks into values.
    pub fn restore_thresholds(&self, tree: &mut Tree) {
        for node in tree.0.iter_mut().filter(|node| !node.is_leaf()) {
            let (values, rank) = (&self.values[node.column as usize], node.threshold as usize);
            let (below, above) = (values[rank], values[rank + 1]);
            node.threshold = below.midpoint(above).min(above.next_down());
        }
    }
}
