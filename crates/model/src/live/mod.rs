//! Forecasts for hashtags that are still under way: what `predict` and `watch` have in common.
//!
//! [`Live`] is a state machine. Posts go into its [`Feed`], and the engine for its kind of model counts them
//! and makes [`Prediction`]s. The whole state can be saved as a [`Checkpoint`] that owes nothing to the
//! graph's numbering, so tomorrow's run may bring a newer graph. How the posts were cut into runs, files or
//! batches changes no forecast.

mod checkpoint;
mod checkpoint_v1;
mod engine;
mod feed;
mod memory;
mod model_file;
mod prediction;
mod run;
mod serving;
mod trend;
mod trend_step;
mod virality;

pub use checkpoint::Checkpoint;
pub use engine::{LiveOptions, Purpose, Saving};
pub use feed::{Feed, PostCounts};
pub use memory::MOST_BYTES_OF_A_POST;
pub use model_file::AnyModel;
pub use prediction::{Prediction, PredictionsFile, TrendColumns};
pub use run::Live;
