//! Regression trees in a compact form of our own, which stays the same when smartcore's changes.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::matrix::finite;
use crate::Matrix;

/// No tree is deeper than this, so walking one cannot overflow the stack.
pub(crate) const MAX_DEPTH: u16 = 255;

/// Trees whose mean output is the prediction. Its serialised form is part of the model file's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Forest {
    pub(crate) columns: usize,
    pub(crate) trees: Vec<Tree>,
}

/// Nodes, the root first and each child after its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tree(pub Vec<Node>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    /// The mean target of the training rows that came here.
    pub mean: f32,
    /// Where the child for rows at or below the threshold is; the other follows it. Zero in a leaf.
    pub children: u32,
    pub column: u32,
    pub threshold: f64,
}

impl Forest {
    /// The number of features that it takes.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The prediction for one row of [`Self::columns`] features. NaN counts as 0, as in training.
    pub fn predict(&self, row: &[f64]) -> f64 {
        let row: Vec<f64> = row.iter().copied().map(finite).collect();
        self.trees.iter().fold(0.0, |sum, tree| sum + tree.predict(&row)) / self.trees.len() as f64
    }

    /// Gives exactly what [`Self::predict`] would for every row, but faster.
    pub fn predict_all(&self, features: &Matrix) -> Vec<f64> {
        // A tree stays in the cache while a block of rows passes through it.
        const BLOCK: usize = 2048;
        let mut predictions = vec![0.0; features.rows()];
        predictions.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sums)| {
            let first = block * BLOCK;
            let mut rows: Vec<u32> = (first as u32..).take(sums.len()).collect();
            for tree in &self.trees {
                tree.predict_rows(features, &mut rows, &mut |row, prediction| {
                    sums[row - first] += prediction
                });
            }
            sums.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
        });
        predictions
    }

    /// How far the splits on each column moved this row's prediction from the mean of the training targets.
    pub fn contributions(&self, row: &[f64]) -> Vec<f64> {
        let row: Vec<f64> = row.iter().copied().map(finite).collect();
        let mut contributions = vec![0.0; self.columns];
        for tree in &self.trees {
            let mut node = &tree.0[0];
            while let Some(child) = tree.child(node, &row) {
                let step = f64::from(child.mean) - f64::from(node.mean);
                contributions[node.column as usize] += step / self.trees.len() as f64;
                node = child;
            }
        }
        contributions
    }
}

impl Node {
    pub fn leaf(mean: f64) -> Self {
        Self { mean: mean as f32, children: 0, column: 0, threshold: 0.0 }
    }

    pub fn is_leaf(&self) -> bool {
        self.children == 0
    }
}

impl Tree {
    fn predict(&self, row: &[f64]) -> f64 {
        let mut node = &self.0[0];
        while let Some(child) = self.child(node, row) {
            node = child;
        }
        node.mean.into()
    }

    /// Calls `visit` with each of some rows and its prediction. It reorders `rows`.
    pub fn predict_rows(&self, features: &Matrix, rows: &mut [u32], visit: &mut impl FnMut(usize, f64)) {
        self.route(0, features, rows, visit);
    }

    /// Sends rows down from the node `at` together.
    fn route(&self, at: usize, features: &Matrix, rows: &mut [u32], visit: &mut impl FnMut(usize, f64)) {
        let Node { mean, children, column, threshold } = self.0[at];
        if children == 0 || rows.is_empty() {
            return rows.iter().for_each(|&row| visit(row as usize, mean.into()));
        }
        let rows_below = partition(rows, |row| features.row(row as usize)[column as usize] <= threshold);
        let (below, above) = rows.split_at_mut(rows_below);
        self.route(children as usize, features, below, visit);
        self.route(children as usize + 1, features, above, visit);
    }

    #[inline]
    fn child(&self, node: &Node, row: &[f64]) -> Option<&Node> {
        (!node.is_leaf()).then(|| {
            &self.0[node.children as usize + usize::from(row[node.column as usize] > node.threshold)]
        })
    }

    /// Whether every path from the root ends in a leaf within [`MAX_DEPTH`] steps, and reads only columns that exist.
    fn is_valid(&self, columns: usize) -> bool {
        let mut heights = vec![0; self.0.len()];
        for (at, node) in self.0.iter().enumerate().rev().filter(|(_, node)| !node.is_leaf()) {
            let children = node.children as usize;
            if children <= at || children + 1 >= self.0.len() || node.column as usize >= columns {
                return false;
            }
            heights[at] = 1 + heights[children].max(heights[children + 1]);
        }
        heights.first().is_some_and(|&height| height <= u32::from(MAX_DEPTH))
            && self.0.iter().all(|node| node.mean.is_finite())
    }
}

/// Moves the rows that pass to the front, without a branch to mispredict, and returns their number.
#[inline]
pub(crate) fn partition(rows: &mut [u32], passes: impl Fn(u32) -> bool) -> usize {
    let mut passed = 0;
    for at in 0..rows.len() {
        let does_pass = passes(rows[at]);
        rows.swap(passed, at);
        passed += usize::from(does_pass);
    }
    passed
}

/// A forest that was read from a file and is not yet validated.
#[derive(Deserialize)]
struct Unchecked {
    columns: usize,
    trees: Vec<Tree>,
}

impl TryFrom<Unchecked> for Forest {
    type Error = &'static str;

    fn try_from(Unchecked { columns, trees }: Unchecked) -> Result<Self, Self::Error> {
        if trees.is_empty() || !trees.iter().all(|tree| tree.is_valid(columns)) {
            return Err("the forest's trees are malformed");
        }
        Ok(Self { columns, trees })
    }
}
