//! Boards: jobs that do not end.
//!
//! One thread owns a board's counts. Whatever changes them (posts, a hidden account, a new model, forgetting) is an
//! entry that is synced to a log before it is applied, and now and then a checkpoint replaces the log. Applying the
//! same entries always gives the same counts and alerts, so a restart replays the log and carries on exactly.
//!
//! Slow work stays off that thread. Pushes are parsed, models trained and webhooks called on other threads, and
//! readers get the latest view that it published, or follow the log of alerts at their own pace.

mod alert_log;
mod board;
mod counts;
mod entry;
mod follow_log;
mod gauges;
mod graph_updates;
mod handle;
mod log;
mod preview;
mod push;
mod queries;
mod ranker;
mod record_file;
mod recovery;
mod registry;
mod request;
mod run;
mod settings;
mod snapshot;
mod source;
mod state;
mod store;
mod training;
mod view;
mod webhooks;

pub(crate) use handle::BoardHandle;
pub(crate) use registry::Boards;
pub(crate) use run::{check, run};
pub(crate) use settings::{LARGEST_PUSH, memory_of};
pub(crate) use snapshot::copy_consistently;
