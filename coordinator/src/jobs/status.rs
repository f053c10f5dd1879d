//! What the queue tells its readers without the journal.

use std::collections::BTreeMap;
use std::sync::Arc;

use groundswell_core::{Error, Progress};

/// What the queue is doing now. It changes whenever any job does.
#[derive(Default)]
pub(crate) struct QueueStatus {
    /// The jobs that have a thread, by id.
    pub(crate) running: BTreeMap<String, Progress>,
    /// The ids of the jobs that wait, next first.
    pub(crate) waiting: Vec<Arc<str>>,
    /// Why the journal can no longer be written.
    pub(super) broken: Option<Error>,
}
