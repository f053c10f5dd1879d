//! Forecasts of hashtags that are under way: `predict` for files, `watch` for a stream, and the training of a
//! trend model. Each plays posts into one `Live`, which asks the shards where it has a graph.

mod checkpoints;
pub(super) mod forecasting;
pub(super) mod measuring;
pub(super) mod named_graph;
pub(crate) mod options;
pub(super) mod predict;
pub(super) mod stored;
pub(super) mod train;
pub(crate) mod watch;
mod watch_memory;
