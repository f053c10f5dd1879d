//! Finishing the trees that smartcore grows, where its way of stopping differs from scikit-learn's.
//!
//! It stops too soon when every candidate column is constant in a node, whereas scikit-learn draws more
//! columns. With few columns and many ties, as in sets E1 and E, most trees would end near the root, and
//! the feature sets would be compared on different kinds of forest.
//!
//! It stops too late when a node's rows share one label: it peels them off one by one, down to the depth
//! limit. Most of its nodes would be such, so we stop it at small nodes.
//!
//! Both kinds of leaf are split further here, by the same rule, each row of the bootstrap sample counting once.

use rand::{Rng, RngExt};

use super::coded::Coded;
use super::trees::{Node, Tree, partition};
use crate::Growth;

/// smartcore leaves to us the nodes with fewer rows than this.
pub(crate) fn small_node(training_rows: usize) -> usize {
    (training_rows / 32).max(32)
}

/// Grows a tree to the end, on the rows of its bootstrap sample.
pub(crate) fn finish(tree: &mut Tree, training: &Coded, rows: &mut [u32], growth: &Growth, random: impl Rng) {
    let columns = (0..training.columns()).collect();
    Finisher { training, growth, tree, random, columns, sorted: Vec::new(), best: Vec::new() }
        .descend(0, 0, rows);
    tree.0.shrink_to_fit();
}

struct Finisher<'a, Random> {
    training: &'a Coded,
    growth: &'a Growth,
    tree: &'a mut Tree,
    random: Random,
    /// Every column; those drawn for the node at hand come first.
    columns: Vec<usize>,
    /// The node's rows in the order of the column being tried: the code's bits in the high half, row in the low.
    sorted: Vec<u64>,
    /// The same for the best column so far.
    best: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Split {
    column: usize,
    rows_below: usize,
    /// The fall in Gini impurity, up to a factor that all splits of a node share.
    gain: f64,
}

impl<Random: Rng> Finisher<'_, Random> {
    fn descend(&mut self, at: usize, depth: u16, rows: &mut [u32]) {
        let rows_below = match self.tree.0[at] {
            _ if depth >= self.growth.max_depth => None,
            Node { children: 0, .. } => self.split_leaf(at, rows),
            Node { column, threshold, .. } => {
                let codes = self.training.column(column as usize);
                Some(partition(rows, |row| codes[row as usize] <= threshold as f32))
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
        let viral = self.viral(rows);
        if viral == 0 || viral == rows.len() {
            return None;
        }
        let Split { column, rows_below, .. } = self.best_split(rows, viral)?;
        rows.iter_mut().zip(&self.best).for_each(|(row, &key)| *row = key as u32);

        let code = |place: usize| f64::from(self.training.column(column)[rows[place] as usize]);
        let threshold = code(rows_below - 1).midpoint(code(rows_below));
        let leaves = [&rows[..rows_below], &rows[rows_below..]]
            .map(|rows| Node::leaf(self.viral(rows) as f64 / rows.len() as f64));
        let children = self.tree.0.len() as u32;
        self.tree.0[at] = Node { children, column: column as u32, threshold, ..self.tree.0[at] };
        self.tree.0.extend(leaves);
        Some(rows_below)
    }

    fn viral(&self, rows: &[u32]) -> usize {
        rows.iter().map(|&row| usize::from(self.training.labels[row as usize])).sum()
    }

    /// Draws the candidate columns, and more for as long as none of them can split the rows.
    fn best_split(&mut self, rows: &[u32], viral: usize) -> Option<Split> {
        let mut best: Option<Split> = None;
        for drawn in 0..self.columns.len() {
            if drawn >= self.growth.candidates && best.is_some() {
                break;
            }
            let pick = self.random.random_range(drawn..self.columns.len());
            self.columns.swap(drawn, pick);
            let split = self.split_on(self.columns[drawn], rows, viral);
            if split.is_some_and(|split| best.is_none_or(|best| split.gain > best.gain)) {
                best = split;
                std::mem::swap(&mut self.sorted, &mut self.best);
            }
        }
        best
    }

    fn split_on(&mut self, column: usize, rows: &[u32], viral: usize) -> Option<Split> {
        let codes = self.training.column(column);
        if rows.iter().all(|&row| codes[row as usize] == codes[rows[0] as usize]) {
            return None;
        }
        self.sorted.clear();
        self.sorted
            .extend(rows.iter().map(|&row| u64::from(codes[row as usize].to_bits()) << 32 | u64::from(row)));
        self.sorted.sort_unstable();

        let mut best = Split { column, rows_below: 0, gain: -1.0 };
        let mut viral_below = 0;
        for (rows_below, [last_below, first_above]) in (1..).zip(self.sorted.array_windows()) {
            viral_below += i64::from(self.training.labels[*last_below as u32 as usize]);
            let rows_above = rows.len() - rows_below;
            let excess = (viral_below * rows.len() as i64 - (viral * rows_below) as i64) as f64;
            let gain = excess * excess / (rows_below * rows_above) as i64 as f64;
            let is_allowed =
                last_below >> 32 != first_above >> 32 && rows_below.min(rows_above) >= self.growth.min_leaf;
            if gain > best.gain && is_allowed {
                best = Split { column, rows_below, gain };
            }
        }
        (best.rows_below > 0).then_some(best)
    }
}
