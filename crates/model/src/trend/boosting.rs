//! Gradient boosting of oblivious trees, in which every node of a level asks the same question.
//!
//! Such a tree is a few comparisons and one look-up, so a live ranking can afford hundreds of them for every
//! hashtag. They grow on histograms of binned inputs, with Newton steps.

use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

/// The questions that each tree asks.
const DEPTH: usize = 6;
const BINS: usize = 32;
/// The bins' edges are quantiles of about this many rows.
const ROWS_FOR_EDGES: usize = 1_000;

/// How to boost.
#[derive(Clone, Copy)]
pub(crate) struct Boosting {
    pub trees: usize,
    pub learning_rate: f32,
    /// The L2 penalty on a leaf's value.
    pub penalty: f32,
    /// How many inputs, drawn at random, each level chooses among.
    pub candidates: usize,
}

/// Training rows, with each input replaced by its bin.
pub(crate) struct Binned {
    rows: usize,
    columns: Vec<Column>,
}

/// An input that varies.
struct Column {
    input: u16,
    /// A value's bin is the number of these that it exceeds.
    edges: Vec<f32>,
    bins: Vec<u8>,
}

/// A sum of trees. Its serialised form is part of the format of a trend model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ensemble {
    base: f32,
    trees: Vec<Tree>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tree {
    /// Each level's input and threshold.
    splits: [(u16, f32); DEPTH],
    /// The root's value is at 1, and the children of the node at `i` are at `2i` and `2i + 1`.
    values: Vec<f32>,
}

/// A loss's first and second derivative, or a sum of those.
type Derivatives = [f32; 2];

impl Binned {
    /// Bins the first `inputs` values of each row.
    pub fn new(rows: &[&[f32]], inputs: usize) -> Self {
        let column = |input: usize| {
            let sample = rows.iter().step_by(rows.len().div_ceil(ROWS_FOR_EDGES).max(1));
            let mut sample = Vec::from_iter(sample.map(|row| row[input]));
            sample.sort_unstable_by(f32::total_cmp);
            let largest = *sample.last()?;
            let mut edges = Vec::from_iter((1..BINS).map(|bin| sample[sample.len() * bin / BINS]));
            edges.dedup();
            edges.retain(|&edge| edge < largest);
            let bin = |row: &&[f32]| edges.iter().map(|&edge| u8::from(row[input] > edge)).sum();
            (!edges.is_empty()).then(|| Column {
                input: input as u16,
                bins: rows.iter().map(bin).collect(),
                edges: edges.clone(),
            })
        };
        Self { rows: rows.len(), columns: (0..inputs).filter_map(column).collect() }
    }
}

impl Boosting {
    /// Starts every row's score at `base`, and lowers the loss whose `derivatives` at a row and score are given.
    pub fn fit(
        &self,
        binned: &Binned,
        base: f32,
        derivatives: impl Fn(usize, f32) -> Derivatives,
        random: &mut impl Rng,
    ) -> Ensemble {
        let mut columns = Vec::from_iter(&binned.columns);
        let (mut scores, mut trees) = (vec![base; binned.rows], Vec::new());
        while trees.len() < self.trees && !columns.is_empty() {
            let of_rows =
                Vec::from_iter(scores.iter().enumerate().map(|(row, &score)| derivatives(row, score)));
            let mut leaves = vec![0; binned.rows];
            let splits = std::array::from_fn(|level| {
                let (candidates, _) = columns.partial_shuffle(random, self.candidates);
                let splits = candidates
                    .iter()
                    .map(|&column| (self.best_edge(column, level, &leaves, &of_rows), column));
                let ((_, edge), column) =
                    splits.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("there is a column");
                leaves
                    .iter_mut()
                    .zip(&column.bins)
                    .for_each(|(leaf, &bin)| *leaf = 2 * *leaf + u8::from(bin > edge));
                (column.input, column.edges[usize::from(edge)])
            });
            let values = self.values(&leaves, &of_rows);
            scores
                .iter_mut()
                .zip(leaves)
                .for_each(|(score, leaf)| *score += values[(1 << DEPTH) + usize::from(leaf)]);
            trees.push(Tree { splits, values });
        }
        Ensemble { base, trees }
    }

    /// The gain of splitting every node of a level at a column's best edge, and that edge.
    fn best_edge(&self, column: &Column, level: usize, leaves: &[u8], of_rows: &[Derivatives]) -> (f32, u8) {
        const NODES: usize = 1 << (DEPTH - 1);
        let mut histograms = [[[0.0; 2]; BINS]; NODES];
        for ((&leaf, &bin), &row) in leaves.iter().zip(&column.bins).zip(of_rows) {
            add(&mut histograms[usize::from(leaf) % NODES][usize::from(bin) % BINS], row);
        }
        let quality = |[first, second]: Derivatives| first * first / (second.max(0.0) + self.penalty);
        let mut gains = [0.0; BINS];
        for histogram in &mut histograms[..1 << level] {
            for bin in 1..BINS {
                let before = histogram[bin - 1];
                add(&mut histogram[bin], before);
            }
            let all = histogram[BINS - 1];
            for (gain, &below) in gains.iter_mut().zip(&*histogram) {
                *gain += quality(below) + quality([all[0] - below[0], all[1] - below[1]]);
            }
        }
        gains
            .into_iter()
            .zip(0..)
            .take(column.edges.len())
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default()
    }

    /// The Newton step of every node.
    fn values(&self, leaves: &[u8], of_rows: &[Derivatives]) -> Vec<f32> {
        let mut sums = [[0.0; 2]; 2 << DEPTH];
        leaves
            .iter()
            .zip(of_rows)
            .for_each(|(&leaf, &row)| add(&mut sums[(1 << DEPTH) + usize::from(leaf)], row));
        for node in (2..sums.len()).rev() {
            let child = sums[node];
            add(&mut sums[node / 2], child);
        }
        sums.map(|[first, second]| -self.learning_rate * first / (second + self.penalty)).into()
    }
}

#[inline]
fn add(sum: &mut Derivatives, more: Derivatives) {
    *sum = [sum[0] + more[0], sum[1] + more[1]];
}

impl Ensemble {
    /// The ensemble whose score is the mean of theirs.
    pub fn mean_of(ensembles: Vec<Self>) -> Self {
        let count = ensembles.len() as f32;
        let base = ensembles.iter().map(|ensemble| ensemble.base).sum::<f32>() / count;
        let mut trees = Vec::from_iter(ensembles.into_iter().flat_map(|ensemble| ensemble.trees));
        trees.iter_mut().flat_map(|tree| &mut tree.values).for_each(|value| *value /= count);
        Self { base, trees }
    }

    pub fn score(&self, inputs: &[f32]) -> f32 {
        let leaf = |tree: &Tree| tree.splits.iter().fold(1, |node, &split| child(node, split, inputs));
        self.trees.iter().fold(self.base, |score, tree| score + tree.values[leaf(tree)])
    }

    /// Adds to `effects` how far the splits on each input moved the score.
    pub fn add_effects(&self, inputs: &[f32], effects: &mut [f32]) {
        for tree in &self.trees {
            let mut node = 1;
            for &split in &tree.splits {
                node = child(node, split, inputs);
                effects[usize::from(split.0)] += tree.values[node] - tree.values[node / 2];
            }
        }
    }

    /// Whether an ensemble from a file can score rows of this length.
    pub fn takes(&self, inputs: usize) -> bool {
        let is_valid = |tree: &Tree| {
            tree.values.len() == 2 << DEPTH
                && tree.splits.iter().all(|&(input, _)| usize::from(input) < inputs)
        };
        self.trees.iter().all(is_valid)
    }
}

#[inline]
fn child(node: usize, (input, threshold): (u16, f32), inputs: &[f32]) -> usize {
    2 * node + usize::from(inputs[usize::from(input)] > threshold)
}
