//! Growing forests with smartcore.
//!
//! Its regression forest on labels of 0 and 1 is a Gini forest that gives probabilities. It uses one thread, so
//! batches of trees are grown in parallel on rayon. [`super::finish`] grows the lower levels of each tree.

use groundswell_core::{Progress, Result};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use smartcore::ensemble::extra_trees_regressor::{ExtraTreesRegressor, ExtraTreesRegressorParameters};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::numbers::basenum::Number;

use super::convert::convert_trees;
use super::finish::Finisher;
use super::parameters::cannot_grow;
use super::ranked::RankedRows;
use super::split::Counts;
use super::trees::{MAX_DEPTH, Tree, partition};
use crate::{Forest, ForestParameters, Matrix, derive_seed, seeded};

/// The levels of splits that smartcore makes in each tree of a random forest.
const SMARTCORE_DEPTH: u16 = 4;

/// smartcore sorts every column again for each batch, so batches are not small.
const RANDOM_FOREST_BATCH: u32 = 100;
const EXTRA_TREES_BATCH: u32 = 50;

/// A random forest, and its out-of-bag predictions.
#[derive(Clone, Debug, PartialEq)]
pub struct RandomForest {
    /// The trees.
    pub forest: Forest,
    /// For each training row, the mean of the trees that did not see it, if there are any.
    pub out_of_bag: Vec<Option<f64>>,
}

/// Some of a random forest's trees.
struct Batch {
    trees: Vec<Tree>,
    /// For each training row, the sum and the number of the predictions of the trees that did not see it.
    out_of_bag: Vec<(f64, u32)>,
}

/// Breiman's forest for the probability of a label: the best splits, on bootstrap samples.
/// `progress` is only checked for cancellation.
pub fn random_forest(
    features: &Matrix,
    labels: &[bool],
    parameters: &ForestParameters,
    progress: &Progress,
) -> Result<RandomForest> {
    let ranked = RankedRows::new(features, labels);
    // With narrow types, more of a column fits in the cache. An f32 holds every rank up to 16 million.
    let ranks =
        (0..features.columns()).flat_map(|column| (0..features.rows() as u32).map(ranked.column(column)));
    let matrix = column_major(features, ranks.map(|rank| rank as f32).collect())?;
    let targets: Vec<u8> = labels.iter().map(|&label| label.into()).collect();
    let batches = in_batches(parameters, RANDOM_FOREST_BATCH, progress, |n_trees, seed| {
        let of_batch = RandomForestRegressorParameters {
            max_depth: Some(depth_with_root(parameters.max_depth.min(SMARTCORE_DEPTH))),
            min_samples_leaf: parameters.min_leaf,
            min_samples_split: 2 * parameters.min_leaf,
            m: Some(parameters.candidates),
            keep_samples: false,
            n_trees,
            seed,
        };
        let trees =
            convert_trees(&RandomForestRegressor::fit(&matrix, &targets, of_batch).map_err(cannot_grow)?)?;
        Ok(finish_batch(trees, features, &ranked, &ForestParameters { seed, ..*parameters }))
    })?;

    let mean_prediction = |row: usize| {
        let of_batches = batches.iter().map(|batch| batch.out_of_bag[row]);
        let (sum, trees) = of_batches.fold((0.0, 0), |all, batch| (all.0 + batch.0, all.1 + batch.1));
        (trees > 0).then(|| sum / f64::from(trees))
    };
    let out_of_bag = (0..features.rows()).map(mean_prediction).collect();
    let trees = batches.into_iter().flat_map(|batch| batch.trees).collect();
    Ok(RandomForest { forest: Forest { columns: features.columns(), trees }, out_of_bag })
}

/// Finishes the trees that smartcore began with these parameters.
fn finish_batch(
    mut trees: Vec<Tree>,
    features: &Matrix,
    ranked: &RankedRows,
    parameters: &ForestParameters,
) -> Batch {
    let mut finisher = Finisher::new(ranked, parameters, seeded(derive_seed(parameters.seed, 0)));
    // smartcore does not tell how often it drew each row, so its generator is run again from the same seed.
    let mut smartcore_random = SmallRng::seed_from_u64(parameters.seed);

    let mut out_of_bag = vec![(0.0, 0); features.rows()];
    for tree in &mut trees {
        let counts = bootstrap_sample(ranked.labels, &mut smartcore_random);
        let mut rows: Vec<u32> = (0..features.rows() as u32).collect();
        let rows_in_bag = partition(&mut rows, |row| counts[row as usize].rows() > 0);
        let (in_bag, unseen) = rows.split_at_mut(rows_in_bag);
        finisher.finish(tree, in_bag, &counts);
        ranked.restore_thresholds(tree);
        tree.predict_rows(features, unseen, &mut |row, prediction| {
            out_of_bag[row] = (out_of_bag[row].0 + prediction, out_of_bag[row].1 + 1);
        });
    }
    Batch { trees, out_of_bag }
}

/// Draws as many rows as there are, with replacement, exactly as smartcore does.
fn bootstrap_sample(labels: &[bool], random: &mut SmallRng) -> Vec<Counts> {
    let mut counts = vec![Counts::default(); labels.len()];
    for _ in 0..labels.len() {
        let row = random.random_range(0..labels.len());
        counts[row].add(Counts::of_one_row(labels[row]));
    }
    counts
}

/// Extremely randomised trees: random thresholds, on all rows. `progress` is only checked for cancellation.
pub fn extra_trees(
    features: &Matrix,
    targets: &[f64],
    parameters: &ForestParameters,
    progress: &Progress,
) -> Result<Forest> {
    if !targets.iter().all(|&target| (target as f32).is_finite()) {
        return Err(cannot_grow("a target is not finite"));
    }
    let cells = (0..features.columns()).flat_map(|column| features.column(column)).collect();
    let (matrix, targets) = (column_major(features, cells)?, targets.to_vec());
    let batches = in_batches(parameters, EXTRA_TREES_BATCH, progress, |n_trees, seed| {
        let of_batch = ExtraTreesRegressorParameters {
            max_depth: Some(depth_with_root(parameters.max_depth)),
            min_samples_leaf: parameters.min_leaf,
            min_samples_split: 2 * parameters.min_leaf,
            m: Some(parameters.candidates),
            keep_samples: false,
            n_trees,
            seed,
        };
        convert_trees(&ExtraTreesRegressor::fit(&matrix, &targets, of_batch).map_err(cannot_grow)?)
    })?;
    Ok(Forest { columns: features.columns(), trees: batches.into_iter().flatten().collect() })
}

/// smartcore's matrix of the same shape as `features`, from cells that are listed column after column.
fn column_major<Cell: Number>(features: &Matrix, cells: Vec<Cell>) -> Result<DenseMatrix<Cell>> {
    DenseMatrix::new(features.rows(), features.columns(), cells, true).map_err(cannot_grow)
}

/// smartcore's depth counts the root.
fn depth_with_root(splits: u16) -> u16 {
    splits + 1
}

/// Calls `grow(trees, seed)` for each batch.
fn in_batches<T: Send>(
    parameters: &ForestParameters,
    batch_size: u32,
    progress: &Progress,
    grow: impl Fn(usize, u64) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if parameters.trees == 0 || parameters.max_depth > MAX_DEPTH {
        return Err(cannot_grow(format!("it needs at least one tree, and a depth of at most {MAX_DEPTH}")));
    }
    let grow_batch = |batch: u32| {
        progress.check()?;
        let trees = (parameters.trees - batch * batch_size).min(batch_size);
        grow(trees as usize, derive_seed(parameters.seed, batch.into()))
    };
    (0..parameters.trees.div_ceil(batch_size)).into_par_iter().map(grow_batch).collect()
}
