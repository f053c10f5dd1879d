//! The state of the queue that is not journalled: the order of waiting jobs, and the progress of running ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use groundswell_core::{Error, Progress, Step, Unit};
use groundswell_proto::v1::{Job, JobProgress, JobState};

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
    /// Whether the boards in the journal wait until a job is submitted.
    pub(super) are_boards_paused: bool,
    /// Why the journal can no longer be written.
    pub(super) broken: Option<Error>,
}

impl QueueStatus {
    pub(super) fn has_board_to_start(&self) -> bool {
        !self.are_boards_paused && !self.unstarted_boards.is_empty()
    }

    pub(super) fn stop_waiting(&mut self, id: &str) {
        self.waiting.retain(|waiting| **waiting != *id);
        self.unstarted_boards.retain(|waiting| waiting != id);
    }

    /// Whether a job is running or waiting for its turn.
    pub(crate) fn is_running_or_waiting(&self, id: &str) -> bool {
        self.running.contains_key(id) || self.jobs_ahead_of(id).is_some()
    }

    /// Adds its place in the queue, or its progress, to a job from the journal.
    pub(super) fn with_progress(&self, mut job: Job) -> Job {
        if job.has_ended() {
            return job;
        }
        if let Some(ahead) = self.jobs_ahead_of(&job.id) {
            job.set_state(JobState::Queued);
            let is_board = |id: &String| self.boards.values().any(|board| board == id);
            let running = self.running.keys().filter(|id| !is_board(id)).count();
            if ahead + running > 0 {
                job.waiting_for = format!("its turn ({running} running, {ahead} ahead in the queue)");
            }
        } else if let Some(step) = self.running.get(&job.id).map(Progress::step) {
            job.progress = Some(progress_of(&step));
            job.waiting_for = step.waiting_for.unwrap_or_default();
        }
        job
    }

    fn jobs_ahead_of(&self, id: &str) -> Option<usize> {
        self.waiting.iter().position(|waiting| **waiting == *id)
    }
}

fn progress_of(step: &Step) -> JobProgress {
    let total = step.total.filter(|&total| total >= step.done);
    let time_left = total.filter(|_| step.done > 0).map(|total| {
        let left_over_done = (total - step.done) as f64 / step.done as f64;
        prost_types::Duration {
            seconds: (step.elapsed.as_secs_f64() * left_over_done).ceil() as i64,
            nanos: 0,
        }
    });
    JobProgress {
        step: step.name.into(),
        done: step.done,
        total,
        counts_bytes: step.unit == Unit::Bytes,
        time_left,
    }
}
