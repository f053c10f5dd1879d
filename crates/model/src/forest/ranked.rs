//! Training rows in which each value is replaced by its rank among its column's distinct values.
//!
//! A split depends only on the order of a column's values, and ranks can be ordered without comparing them.

use super::trees::Tree;
use crate::Matrix;

pub(crate) struct RankedRows<'a> {
    /// Ranks from 0, row after row, so that all columns of a small node's rows fit in the cache.
    ranks: Vec<u32>,
    pub labels: &'a [bool],
    /// For each column, its distinct values in ascending order.
    values: Vec<Vec<f64>>,
}

impl<'a> RankedRows<'a> {
    pub fn new(features: &Matrix, labels: &'a [bool]) -> Self {
        let mut ranks = vec![0; features.rows() * features.columns()];
        let rank_column = |column: usize| {
            let mut sorted: Vec<(f64, usize)> = features.column(column).into_iter().zip(0..).collect();
            sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
            let mut values = Vec::new();
            for tied in sorted.chunk_by(|left, right| left.0 == right.0) {
                tied.iter()
                    .for_each(|&(_, row)| ranks[row * features.columns() + column] = values.len() as u32);
                values.push(tied[0].0);
            }
            values
        };
        let values = (0..features.columns()).map(rank_column).collect();
        Self { ranks, labels, values }
    }

    pub fn columns(&self) -> usize {
        self.values.len()
    }

    /// A function from a row to its rank in one column.
    pub fn column(&self, column: usize) -> impl Fn(u32) -> u32 + Copy + '_ {
        let (ranks, columns) = (&self.ranks[..], self.columns());
        move |row| ranks[row as usize * columns + column]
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
