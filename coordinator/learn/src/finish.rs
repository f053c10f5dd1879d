//! Finishing the trees that smartcore grows, where its way of stopping differs from scikit-learn's.
//!
//! It stops too soon when every candidate column is constant in a node, whereas scikit-learn draws more
//! columns. With few columns and many ties, as in sets E1 and E, most trees would end near the root, and
//! the feature sets would be compared on different kinds of forest.
//!
//! It stops too late when a node's rows share one target: it peels them off one by one, down to the depth
//! limit. Most of its nodes would be such, so we stop it at small nodes.
//!
//! Both kinds of leaf are split further here, by the same rule, each row of the bootstrap sample counting once.

use rand::{Rng, RngExt};

use crate::forest::{Node, Tree, partition};
use crate::{Growth, Matrix, ranks};

/// smartcore leaves a node with fewer rows than this to us.
pub(crate) const SMALL_NODE: usize = 32;

/// The training rows, with each column as ranks, which sort faster than floats.
pub(crate) struct Training<'a> {
    features: &'a Matrix,
    targets: &'a [f64],
    ranks: Vec<Vec<u32>>,
}

impl<'a> Training<'a> {
    pub fn new(features: &'a Matrix, targets: &'a [f64]) -> Self {
        let ranked = |column: usize| {
            let values: Vec<f64> = (0..features.rows()).map(|row| features.row(row)[column]).collect();
            ranks(&values).into_iter().map(|rank| rank as u32).collect()
        };
        Self { features, targets, ranks: (0..features.columns()).map(ranked).collect() }
    }

    /// Grows a tree to the end, on the rows of its bootstrap sample.
    pub fn finish(&self, tree: &mut Tree, rows: &mut [u32], growth: &Growth, random: impl Rng) {
        let columns = (0..self.features.columns()).collect();
        let mut finisher =
            Finisher { training: self, growth, tree, random, columns, sorted: Vec::new(), best: Vec::new() };
        finisher.descend(0, 0, rows);
        tree.0.shrink_to_fit();
    }

    fn sum(&self, rows: &[u32]) -> f64 {
        rows.iter().map(|&row| self.targets[row as usize]).sum()
    }

    fn value(&self, row: u32, column: usize) -> f64 {
        self.features.row(row as usize)[column]
    }
}

struct Finisher<'a, Random> {
    training: &'a Training<'a>,
    growth: &'a Growth,
    tree: &'a mut Tree,
    random: Random,
    /// Every column; those drawn for the node at hand come first.
    columns: Vec<usize>,
    /// The node's rows in the order of the column being tried: rank in the high half, row in the low.
    sorted: Vec<u64>,
    /// The same for the best column so far.
    best: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Split {
    column: usize,
    rows_below: usize,
    /// The fall in squared error, up to a factor that all splits of a node share.
    gain: f64,
}

impl<Random: Rng> Finisher<'_, Random> {
    fn descend(&mut self, at: usize, depth: u16, rows: &mut [u32]) {
        let rows_below = match self.tree.0[at] {
            _ if depth >= self.growth.max_depth => None,
            Node { children: 0, .. } => self.split_leaf(at, rows),
            Node { column, threshold, .. } => {
                Some(partition(rows, |row| self.training.value(row, column as usize) <= threshold))
            }
        };
        let Some(rows_below) = rows_below else { return };
        let (below, above) = rows.split_at_mut(rows_below);
        let children = self.tree.0[at].children as usize;
        self.descend(children, depth + 1, below);
        self.descend(children + 1, depth + 1, above);
    }

    /// Gives a leaf two children if it can, and moves the first one's rows to the front. Returns their number.
    fn split_leaf(&mut self, at: usize, rows: &mut [u32]) -> Option<usize> {
        let training = self.training;
        let first_target = training.targets[*rows.first()? as usize];
        if rows.iter().all(|&row| training.targets[row as usize] == first_target) {
            return None;
        }
        let Split { column, rows_below, .. } = self.best_split(rows)?;
        rows.iter_mut().zip(&self.best).for_each(|(row, &key)| *row = key as u32);

        let (last_below, first_above) =
            (training.value(rows[rows_below - 1], column), training.value(rows[rows_below], column));
        let threshold = last_below.midpoint(first_above).min(first_above.next_down());
        let children = self.tree.0.len() as u32;
        self.tree.0[at] = Node { children, column: column as u32, threshold, ..self.tree.0[at] };
        let leaf = |rows: &[u32]| Node::leaf(training.sum(rows) / rows.len() as f64);
        self.tree.0.extend([leaf(&rows[..rows_below]), leaf(&rows[rows_below..])]);
        Some(rows_below)
    }

    /// Draws the candidate columns, and more for as long as none of them can split the rows.
    fn best_split(&mut self, rows: &[u32]) -> Option<Split> {
        let total = self.training.sum(rows);
        let mut best: Option<Split> = None;
        for drawn in 0..self.columns.len() {
            if drawn >= self.growth.candidates && best.is_some() {
                break;
            }
            let pick = self.random.random_range(drawn..self.columns.len());
            self.columns.swap(drawn, pick);
            let split = self.split_on(self.columns[drawn], rows, total);
            if split.is_some_and(|split| best.is_none_or(|best| split.gain > best.gain)) {
                best = split;
                std::mem::swap(&mut self.sorted, &mut self.best);
            }
        }
        best
    }

    fn split_on(&mut self, column: usize, rows: &[u32], total: f64) -> Option<Split> {
        let ranks = &self.training.ranks[column];
        if rows.iter().all(|&row| ranks[row as usize] == ranks[rows[0] as usize]) {
            return None;
        }
        self.sorted.clear();
        self.sorted.extend(rows.iter().map(|&row| u64::from(ranks[row as usize]) << 32 | u64::from(row)));
        self.sorted.sort_unstable();

        let mut best = Split { column, rows_below: 0, gain: -1.0 };
        let mut sum_below = 0.0;
        for (rows_below, [last_below, first_above]) in (1..).zip(self.sorted.array_windows()) {
            sum_below += self.training.targets[*last_below as u32 as usize];
            let rows_above = rows.len() - rows_below;
            let excess = sum_below * rows.len() as f64 - total * rows_below as f64;
            let gain = excess * excess / (rows_below * rows_above) as f64;
            let is_allowed =
                last_below >> 32 != first_above >> 32 && rows_below.min(rows_above) >= self.growth.min_leaf;
            if gain > best.gain && is_allowed {
                best = Split { column, rows_below, gain };
            }
        }
        (best.rows_below > 0).then_some(best)
    }
}
