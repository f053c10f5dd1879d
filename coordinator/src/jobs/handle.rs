//! How the rest of the coordinator reads and changes jobs.

use std::path::PathBuf;
use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::v1::Job;
use groundswell_rpc::Actor;
use tokio::sync::watch;

use super::journal::Journal;
use super::queue::Queue;
use super::status::QueueStatus;
use crate::Config;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::disk::Store;
use crate::inputs::Uploads;
use crate::memory::MemoryBudget;

/// A handle to the queue and its journal.
pub(crate) struct Jobs {
    pub(super) queue: Actor<Queue>,
    pub(super) journal: Journal,
    status: watch::Receiver<QueueStatus>,
}

impl Jobs {
    /// Queues the journal's unfinished jobs again, each with the graph that it had.
    pub(crate) fn open(
        config: &Config,
        store: Store,
        uploads: Uploads,
        memory: MemoryBudget,
        catalog: &mut GraphCatalog,
    ) -> Result<Self> {
        let journal = Journal { store, folder: config.data.join("jobs") };
        let (sender, status) = watch::channel(QueueStatus::default());
        let queue = Queue::open(config, journal.clone(), uploads, memory, sender, catalog)?;
        Ok(Self { queue: Actor::spawn(queue), journal, status })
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

    pub(crate) async fn discard_state(&self, id: String) -> Result<()> {
        self.queue.call(move |queue| queue.discard_state(&id)).await
    }

    /// The graph that an unfinished job has.
    pub(super) async fn graph_of(&self, id: String) -> Option<Arc<StoredGraph>> {
        self.queue.call(move |queue| queue.graph_of(&id)).await
    }

    /// Gives an unfinished job another graph, which it then resumes with.
    pub(crate) async fn set_graph(&self, id: String, graph: Arc<StoredGraph>) -> Result<()> {
        self.queue.call(move |queue| queue.set_graph(&id, graph)).await
    }

    /// Removes these uploads, except any that an unfinished job names.
    pub(crate) async fn release_uploads(&self, ids: Vec<String>) {
        self.queue.call(move |queue| queue.release_uploads(&ids)).await;
    }

    /// Does `work` while no job can be added, changed or removed. It gets the uploads that unfinished jobs name.
    pub(crate) async fn while_paused<T: Send + 'static>(
        &self,
        work: impl FnOnce(Vec<String>) -> T + Send + 'static,
    ) -> T {
        self.queue.call(|queue| work(queue.claimed_uploads().into_iter().map(String::from).collect())).await
    }

    /// The folder of a job's finished files.
    pub(crate) fn results(&self, job: &Job) -> PathBuf {
        self.journal.results(&job.id)
    }

    pub(crate) fn status(&self) -> watch::Receiver<QueueStatus> {
        self.status.clone()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.journal.store
    }

    /// Completes when no job is running.
    pub(crate) async fn idle(&self) {
        self.status().wait_for(|status| status.running.is_empty()).await.ok();
    }

    /// Completes if the journal breaks, after which the coordinator must be restarted.
    pub(crate) async fn journal_failure(&self) -> Error {
        let mut status = self.status();
        let broken =
            status.wait_for(|status| status.broken.is_some()).await.ok().and_then(|it| it.broken.clone());
        broken.unwrap_or_else(|| Error::Internal("the queue has stopped".into()))
    }

    pub(super) fn with_progress(&self, job: Job) -> Job {
        self.status.borrow().with_progress(job)
    }
}
