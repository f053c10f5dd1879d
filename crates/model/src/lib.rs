//! Groundswell's models: how they are trained, backtested, stored and applied to posts as they come. Every
//! result depends on its seed alone, never on the number of threads.

mod forest;
mod live;
mod statistics;
mod trend;
mod virality;
mod wording;

pub use forest::*;
pub use live::*;
pub use statistics::*;
pub use trend::*;
pub use virality::*;
