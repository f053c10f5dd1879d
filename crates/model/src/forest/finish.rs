//! Grows the lower levels of the trees that smartcore began.
//!
//! smartcore's rules for stopping differ from scikit-learn's in two ways.
//!
//! It stops too soon when every candidate column is constant in a node, whereas scikit-learn draws more
//! columns. With few columns and many ties, as in sets E1 and E, most trees would end near the root, and
//! the feature sets would be compared on different kinds of forest.
//!
//! It does not stop when a node's rows share one label: it splits them off one by one, down to the depth
//! limit. That would take most of its time, so it is given a low limit.
//!
//! Every leaf of its trees that has both labels is split further here, by the same criterion.

use rand::{Rng, RngExt};

use super::ranked::RankedRows;
use super::split::{Counts, Split, SplitFinder};
use super::trees::{Node, Tree, partition};
use crate::ForestParameters;

pub(crate) struct Finisher<'a, Random> {
    training: &'a RankedRows<'a>,
    parameters: &'a ForestParameters,
    random: Random,
    finder: SplitFinder,
    /// Every column. Those drawn for the current node come first.
    columns: Vec<usize>,
}

impl<'a, Random: Rng> Finisher<'a, Random> {
    pub fn new(training: &'a RankedRows, parameters: &'a ForestParameters, random: Random) -> Self {
        let finder = SplitFinder::new(training.labels.len(), parameters.min_leaf);
        Self { training, parameters, random, finder, columns: (0..training.columns()).collect() }
    }

    /// Grows a tree to its end. `rows` are the distinct rows of its bootstrap sample, and `counts` tells how often
    /// each training row was drawn.
    pub fn finish(&mut self, tree: &mut Tree, rows: &mut [u32], counts: &[Counts]) {
        self.descend(tree, 0, 0, rows, counts);
        tree.0.shrink_to_fit();
    }

    fn descend(&mut self, tree: &mut Tree, at: usize, depth: u16, rows: &mut [u32], counts: &[Counts]) {
        if tree.0[at].is_leaf() {
            let mut total = Counts::default();
            rows.iter().for_each(|&row| total.add(counts[row as usize]));
            tree.0[at] = Node::leaf(total.viral() as f64 / total.rows() as f64);
            if total.perfect_gain() == 0.0 || depth >= self.parameters.max_depth {
                return;
            }
            let Some((column, split)) = self.best_split(rows, counts, total) else { return };
            let threshold = threshold(split, rows, self.training.column(column));
            tree.0[at] =
                Node { children: tree.0.len() as u32, column: column as u32, threshold, ..tree.0[at] };
            // The children get their means when they are visited.
            tree.0.extend([Node::leaf(0.0); 2]);
        }
        let Node { children, column, threshold, .. } = tree.0[at];
        let (rank_of, threshold) = (self.training.column(column as usize), threshold as u32);
        let rows_below = partition(rows, |row| rank_of(row) <= threshold);
        let (below, above) = rows.split_at_mut(rows_below);
        self.descend(tree, children as usize, depth + 1, below, counts);
        self.descend(tree, children as usize + 1, depth + 1, above, counts);
    }

    /// Tries the candidate columns, and more for as long as none of them can split the rows.
    fn best_split(&mut self, rows: &[u32], counts: &[Counts], total: Counts) -> Option<(usize, Split)> {
        let mut best: Option<(usize, Split)> = None;
        for drawn in 0..self.columns.len() {
            let is_final =
                |split: Split| drawn >= self.parameters.candidates || split.gain() >= total.perfect_gain();
            if best.is_some_and(|(_, split)| is_final(split)) {
                break;
            }
            let pick = self.random.random_range(drawn as u32..self.columns.len() as u32);
            self.columns.swap(drawn, pick as usize);
            let column = self.columns[drawn];
            if let Some(split) = self.finder.best_split(rows, self.training.column(column), counts, total)
                && best.is_none_or(|(_, best)| split.gain() > best.gain())
            {
                best = Some((column, split));
            }
        }
        best
    }
}

/// The rank halfway between the nearest rows on the two sides of a split.
fn threshold(split: Split, rows: &[u32], rank_of: impl Fn(u32) -> u32) -> f64 {
    let next_rank = split.last_rank_below() + 1;
    // The distance of a row below the split wraps around to a large number.
    let gap = rows.iter().map(|&row| rank_of(row).wrapping_sub(next_rank)).min().unwrap_or(0);
    f64::from(split.last_rank_below()).midpoint(f64::from(next_rank + gap))
}
