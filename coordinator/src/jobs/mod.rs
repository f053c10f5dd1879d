//! Jobs, from submission to expiry.
//!
//! The queue is the one writer of the journal, and replies only once its write is on disk. Readers go to
//! the journal directly, and to the [`Board`] for what is not worth storing, so a slow disk delays no
//! `status`.

mod admit;
mod journal;
mod queue;
mod run;
mod spec;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use groundswell_core::{Error, Progress, Result, Unit};
use groundswell_proto::v1::{Job, JobProgress, JobState};
use groundswell_rpc::Actor;
use tokio::sync::watch;

pub(crate) use admit::admit;
pub(crate) use run::start_running;
pub(crate) use spec::{LOAD_GRAPH, graph_source, inputs, uploads};

use crate::Config;
use crate::catalog::GraphCatalog;
use crate::disk::Store;
use crate::inputs::Uploads;
use journal::Journal;
use queue::Queue;

/// A handle to the queue and its journal.
pub(crate) struct Jobs {
    queue: Actor<Queue>,
    journal: Journal,
    board: watch::Receiver<Board>,
}

/// What the queue is doing now. It changes whenever any job does.
#[derive(Default)]
pub(crate) struct Board {
    /// The jobs that have a thread, by id.
    pub(crate) running: BTreeMap<String, Progress>,
    /// The ids of the jobs that wait, next first.
    pub(crate) waiting: Vec<Arc<str>>,
    /// Why the journal can no longer be written.
    broken: Option<Error>,
}

impl Jobs {
    /// Queues the journal's unfinished jobs again, each with the graph that it had.
    pub(crate) fn open(
        config: &Config,
        store: Store,
        uploads: Uploads,
        library: &mut GraphCatalog,
    ) -> Result<Self> {
        let journal = Journal { store, folder: config.data.join("jobs") };
        let (sender, board) = watch::channel(Board::default());
        let queue = Queue::open(config, journal.clone(), uploads, sender, library)?;
        Ok(Self { queue: Actor::spawn(queue), journal, board })
    }

    pub(crate) fn get(&self, id: &str) -> Result<Job> {
        Ok(self.with_progress(self.journal.get(id)?.job.unwrap_or_default()))
    }

    /// Up to `count` jobs older than `before`, or the newest, without their output.
    pub(crate) fn list(&self, before: Option<&str>, count: usize) -> Result<Vec<Job>> {
        let records = self.journal.before(before).rev().take(count);
        records
            .map(|it| Ok(self.with_progress(Job { output: String::new(), ..it?.job.unwrap_or_default() })))
            .collect()
    }

    pub(crate) async fn cancel(&self, id: String) -> Result<Job> {
        self.queue.call(move |queue| queue.cancel(&id)).await
    }

    pub(crate) async fn delete(&self, id: String) -> Result<()> {
        self.queue.call(move |queue| queue.delete(&id)).await
    }

    /// Removes those of some uploads that no job names.
    pub(crate) async fn release_uploads(&self, ids: Vec<String>) {
        self.queue.call(move |queue| queue.release_uploads(&ids)).await;
    }

    /// The folder of a job's finished files.
    pub(crate) fn results(&self, job: &Job) -> PathBuf {
        self.journal.results(&job.id)
    }

    pub(crate) fn board(&self) -> watch::Receiver<Board> {
        self.board.clone()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.journal.store
    }

    /// Completes when no job is running.
    pub(crate) async fn idle(&self) {
        self.board().wait_for(|board| board.running.is_empty()).await.ok();
    }

    /// Completes if the journal breaks, after which only a restart can keep the coordinator's promises.
    pub(crate) async fn journal_failure(&self) -> Error {
        let mut board = self.board();
        let broken =
            board.wait_for(|board| board.broken.is_some()).await.ok().and_then(|it| it.broken.clone());
        broken.unwrap_or_else(|| Error::Internal("the queue has stopped".into()))
    }

    fn with_progress(&self, mut job: Job) -> Job {
        let board = self.board.borrow();
        if let Some(ahead) = board.waiting.iter().position(|id| **id == job.id).filter(|_| !job.has_ended()) {
            job.set_state(JobState::Queued);
            if ahead + board.running.len() > 0 {
                job.waiting_for =
                    format!("its turn ({} running, {ahead} ahead in the queue)", board.running.len());
            }
        } else if let Some(progress) = board.running.get(&job.id).filter(|_| !job.has_ended()) {
            let step = progress.step();
            let total = step.total.filter(|&total| total >= step.done);
            let left =
                total.filter(|_| step.done > 0).map(|total| (total - step.done) as f64 / step.done as f64);
            job.waiting_for = step.waiting_for.unwrap_or_default();
            job.progress = Some(JobProgress {
                step: step.name.into(),
                done: step.done,
                total,
                counts_bytes: step.unit == Unit::Bytes,
                time_left: left.map(|left| prost_types::Duration {
                    seconds: (step.elapsed.as_secs_f64() * left).ceil() as i64,
                    nanos: 0,
                }),
            });
        }
        job
    }
}
