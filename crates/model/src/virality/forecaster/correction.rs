//! What the other inputs add to pace: the mean of a ridge regression and of extra trees, both fitted to
//! the growth that pace leaves unexplained.

use groundswell_core::{Error, Progress, Result};
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::arrays::Array2;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linalg::traits::cholesky::CholeskyDecomposable;

use super::series::{dot, standard_deviation, without_drift};

use crate::{Forest, ForestParameters, Matrix, extra_trees, mean};

/// The ridge penalty on standardised inputs: with this many rows, a coefficient is shrunk by half.
const RIDGE_PENALTY: f64 = 100.0;

/// An input counts for at most this many standard deviations, which limits the effect of an outlier.
const MAX_Z_SCORE: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Correction {
    terms: Vec<Term>,
    trees: Forest,
}

/// One input's part of the ridge regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Term {
    mean: f64,
    deviation: f64,
    coefficient: f64,
}

impl Term {
    fn unfitted(values: &[f64]) -> Self {
        Self {
            mean: mean(values.iter().copied()),
            deviation: standard_deviation(values) + 1e-9,
            coefficient: 0.0,
        }
    }

    fn standardise(&self, value: f64) -> f64 {
        ((value - self.mean) / self.deviation).clamp(-MAX_Z_SCORE, MAX_Z_SCORE)
    }
}

impl Correction {
    pub fn fit(
        inputs: &Matrix,
        unexplained: &[f64],
        trees: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let parameters =
            ForestParameters { trees, max_depth: 20, min_leaf: 5, candidates: inputs.columns() / 3, seed };
        Ok(Self {
            terms: ridge(inputs, unexplained)?,
            trees: extra_trees(inputs, unexplained, &parameters, progress)?,
        })
    }

    pub fn predict(&self, inputs: &[f64]) -> f64 {
        (self.linear_parts(inputs).sum::<f64>() + self.trees.predict(inputs)) / 2.0
    }

    /// Each input's part in [`Self::predict`].
    pub fn contributions(&self, inputs: &[f64]) -> Vec<f64> {
        let parts = self.linear_parts(inputs).zip(self.trees.contributions(inputs));
        parts.map(|(linear, trees)| (linear + trees) / 2.0).collect()
    }

    pub fn has_inputs(&self, inputs: usize) -> bool {
        self.terms.len() == inputs && self.trees.columns() == inputs
    }

    fn linear_parts(&self, inputs: &[f64]) -> impl Iterator<Item = f64> {
        self.terms.iter().zip(inputs).map(|(term, &value)| term.coefficient * term.standardise(value))
    }
}

fn ridge(inputs: &Matrix, targets: &[f64]) -> Result<Vec<Term>> {
    let prepare = |input: usize| {
        let values = inputs.column(input);
        let term = Term::unfitted(&values);
        let standardised: Vec<f64> = values.iter().map(|&value| term.standardise(value)).collect();
        (term, without_drift(&standardised))
    };
    let size = inputs.columns();
    let (terms, columns): (Vec<Term>, Vec<Vec<f64>>) = (0..size).map(prepare).unzip();
    let product = |cell: usize| {
        let (one, other) = (cell / size, cell % size);
        dot(&columns[one], &columns[other]) + if one == other { RIDGE_PENALTY } else { 0.0 }
    };
    let products = DenseMatrix::from_iterator((0..size * size).map(product), size, size, 0);
    let moments = DenseMatrix::from_iterator(columns.iter().map(|column| dot(column, targets)), size, 1, 0);
    let coefficients = products
        .cholesky_solve_mut(moments)
        .map_err(|error| Error::Internal(format!("the ridge regression failed: {error}")))?;
    Ok(terms
        .into_iter()
        .zip(coefficients.iter())
        .map(|(term, &coefficient)| Term { coefficient, ..term })
        .collect())
}
