//! The parameters of growing a forest, and the error when that fails.

use std::fmt::Display;

use groundswell_core::Error;

/// How to grow a forest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForestParameters {
    /// The number of trees.
    pub trees: u32,
    /// The most splits between the root and a leaf, up to 255.
    pub max_depth: u16,
    /// The fewest training rows in a leaf.
    pub min_leaf: usize,
    /// How many columns, picked at random, each split chooses among.
    pub candidates: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

pub(crate) fn cannot_grow(cause: impl Display) -> Error {
    Error::Internal(format!("cannot grow a forest: {cause}"))
}
