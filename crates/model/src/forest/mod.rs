//! Random forests and extra trees, which are grown with smartcore and stored in a format of our own.

mod convert;
mod finish;
mod grow;
mod matrix;
mod paper;
mod parameters;
mod rank_sorter;
mod ranked;
mod split;
mod trees;

pub use grow::{RandomForest, extra_trees, random_forest};
pub use matrix::Matrix;
pub use paper::{PaperForest, Protocol};
pub use parameters::ForestParameters;
pub use trees::Forest;
