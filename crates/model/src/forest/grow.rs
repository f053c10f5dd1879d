//! Growing forests with smartcore.
//!
//! Its regression forest on labels of 0 and 1 is a Gini forest that gives probabilities. It is serial, so
//! batches of trees grow side by side on rayon. See [`super::finish`] for the last splits of each tree.

use groundswell_core::{Progress, Result};
use rayon::prelude::*;
use smartcore::ensemble::extra_trees_regressor::{ExtraTreesRegressor, ExtraTreesRegressorParameters};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::coded::Coded;
use super::convert::take_trees;
use super::finish::{finish, small_node};
use super::growth::{Growth, failed};
use super::trees::{MAX_DEPTH, Tree, partition};
use crate::{Forest, Matrix, derive_seed, seeded};

/// Each batch sorts the columns again, which costs about as much as two trees.
const TREES_IN_A_BATCH: u32 = 50;

/// A random forest, and what it makes of its training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Grown {
    /// The forest.
    pub forest: Forest,
    /// For each training row, the mean of the trees that did not see it, if there are any.
    pub out_of_bag: Vec<Option<f64>>,
}

/// Breiman's forest for the chance of a label: the best splits, on bootstrap samples.
/// `progress` is only checked for cancellation.
pub fn random_forest(
    features: &Matrix,
    labels: &[bool],
    growth: &Growth,
    progress: &Progress,
) -> Result<Grown> {
    let coded = Coded::new(features, labels);
    let matrix =
        DenseMatrix::new(features.rows(), features.columns(), coded.codes.clone(), true).map_err(failed)?;
    let batches = in_batches(growth, progress, |n_trees, seed| {
        let parameters = RandomForestRegressorParameters {
            max_depth: Some(levels(growth)),
            min_samples_leaf: growth.min_leaf,
            min_samples_split: small_node(features.rows()).max(2 * growth.min_leaf),
            m: Some(growth.candidates),
            keep_samples: true,
            n_trees,
            seed,
        };
        let (mut trees, bags) =
            take_trees(&RandomForestRegressor::fit(&matrix, &coded.labels, parameters).map_err(failed)?)?;
        for (number, (tree, bag)) in (0..).zip(trees.iter_mut().zip(&bags)) {
            finish(tree, &coded, &mut rows_where(bag, true), growth, seeded(derive_seed(seed, number)));
            coded.decode(tree);
        }
        let votes = out_of_bag_votes(&trees, &bags, features);
        Ok((trees, votes))
    })?;

    let mean_vote = |row: usize| {
        let (sum, voters) =
            batches.iter().fold((0.0, 0), |all, (_, votes)| (all.0 + votes[row].0, all.1 + votes[row].1));
        (voters > 0).then(|| sum / f64::from(voters))
    };
    let out_of_bag = (0..features.rows()).map(mean_vote).collect();
    let trees = batches.into_iter().flat_map(|(trees, _)| trees).collect();
    Ok(Grown { forest: Forest { columns: features.columns(), trees }, out_of_bag })
}

/// Extremely randomised trees: random thresholds, on all rows. `progress` is only checked for cancellation.
pub fn extra_trees(
    features: &Matrix,
    targets: &[f64],
    growth: &Growth,
    progress: &Progress,
) -> Result<Forest> {
    if !targets.iter().all(|&target| (target as f32).is_finite()) {
        return Err(failed("a target is not finite"));
    }
    let (rows, columns, targets) = (features.rows(), features.columns(), targets.to_vec());
    let by_column = (0..columns).flat_map(|column| (0..rows).map(move |row| features.row(row)[column]));
    let matrix = DenseMatrix::new(rows, columns, by_column.collect(), true).map_err(failed)?;
    let batches = in_batches(growth, progress, |n_trees, seed| {
        let parameters = ExtraTreesRegressorParameters {
            max_depth: Some(levels(growth)),
            min_samples_leaf: growth.min_leaf,
            min_samples_split: 2 * growth.min_leaf,
            m: Some(growth.candidates),
            keep_samples: false,
            n_trees,
            seed,
        };
        Ok(take_trees(&ExtraTreesRegressor::fit(&matrix, &targets, parameters).map_err(failed)?)?.0)
    })?;
    Ok(Forest { columns: features.columns(), trees: batches.into_iter().flatten().collect() })
}

/// smartcore's depth counts the root.
fn levels(growth: &Growth) -> u16 {
    growth.max_depth.saturating_add(1)
}

/// Calls `grow(trees, seed)` for each batch.
fn in_batches<T: Send>(
    growth: &Growth,
    progress: &Progress,
    grow: impl Fn(usize, u64) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if growth.trees == 0 || growth.max_depth > MAX_DEPTH {
        return Err(failed(format!("it needs at least one tree, and a depth of at most {MAX_DEPTH}")));
    }
    let grow_batch = |batch: u32| {
        progress.check()?;
        let trees = (growth.trees - batch * TREES_IN_A_BATCH).min(TREES_IN_A_BATCH);
        grow(trees as usize, derive_seed(growth.seed, batch.into()))
    };
    (0..growth.trees.div_ceil(TREES_IN_A_BATCH)).into_par_iter().map(grow_batch).collect()
}

/// For each row, the sum and the number of the predictions of trees that did not see it.
fn out_of_bag_votes(trees: &[Tree], bags: &[Vec<bool>], features: &Matrix) -> Vec<(f64, u32)> {
    let mut votes = vec![(0.0, 0); features.rows()];
    for (tree, bag) in trees.iter().zip(bags) {
        tree.route(0, features, &mut rows_where(bag, false), &mut |row, prediction| {
            votes[row] = (votes[row].0 + prediction, votes[row].1 + 1);
        });
    }
    votes
}

/// The rows that are in a tree's bag, or those that are not.
fn rows_where(bag: &[bool], in_bag: bool) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..bag.len() as u32).collect();
    let found = partition(&mut rows, |row| bag[row as usize] == in_bag);
    rows.truncate(found);
    rows
}
