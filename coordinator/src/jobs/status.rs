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
    /// The id of each board's unfinished job, by the board's name. These wait for no turn.
    pub(crate) boards: BTreeMap<String, String>,
    /// Those of them that have yet to be started.
    pub(super) unstarted_boards: Vec<String>,
    /// Whether boards are held back until one is submitted.
    pub(super) holds_boards: bool,
    /// Why the journal can no longer be written.
    pub(super) broken: Option<Error>,
}

impl QueueStatus {
    pub(super) fn has_board_to_start(&self) -> bool {
        !self.holds_boards && !self.unstarted_boards.is_empty()
    }

    pub(super) fn stop_waiting(&mut self, id: &str) {
        self.waiting.retain(|waiting| **waiting != *id);
        self.unstarted_boards.retain(|waiting| waiting != id);
    }
}
