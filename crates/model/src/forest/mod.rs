//! Random forests and extra trees: grown by smartcore, and stored in a form of our own.

mod coded;
mod convert;
mod finish;
mod grow;
mod growth;
mod matrix;
mod paper;
mod trees;

pub use grow::{Grown, extra_trees, random_forest};
pub use growth::Growth;
pub use matrix::Matrix;
pub use paper::{PaperForest, Protocol};
pub use trees::Forest;
