//! What jobs do. A stage runs on a thread of its own, with rayon for the heavy work, and ends in files.
//! It can always be run again from its start, which is all that resuming a job takes.

mod context;
mod explain;
mod extract;
mod extract_inputs;
mod findings;
mod graph;
mod graph_from_posts;
mod hashtag_filter;
mod inspect;
mod learn;
mod lists;
mod live;
mod posts;
pub(crate) mod publish;
mod read_options;
mod replay;
mod scope;
mod settings;
mod stage;
mod thresholds;
mod words;

use context::require;

pub(crate) use context::Context;
pub(crate) use graph::create_if_missing;
pub(crate) use live::forecasting::Forecasting;
pub(crate) use live::measuring::posts_until_next_measurement;
pub(crate) use live::named_graph::{NamedGraph, VersionChange};
pub(crate) use live::stored::read_model;
pub(crate) use live::{options as forecast_options, watch};
pub use stage::planned_results;
pub(crate) use stage::{Finished, GRAPH_COMMANDS, Stage, check, plan};
