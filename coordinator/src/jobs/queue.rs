//! The life of a job: queued, running, ended. Each step is journalled before it takes effect.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Job, JobFailure, JobState};
use groundswell_rpc::micros;
use tokio::sync::watch;

use super::journal::Journal;
use super::status::QueueStatus;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::inputs::Uploads;
use crate::memory::{MemoryBudget, Reservation};
use crate::{Config, Mode, boards, code_of, disk, spec};

pub(super) struct Queue {
    pub(super) journal: Journal,
    pub(super) uploads: Uploads,
    memory: MemoryBudget,
    pub(super) status: watch::Sender<QueueStatus>,
    /// What each unfinished job holds, by its id.
    pub(super) resources: BTreeMap<String, JobResources>,
    last_id: u64,
    capacity: usize,
    pub(super) keep_jobs: Duration,
    pub(super) boards_folder: PathBuf,
}

/// Each board takes memory and threads for as long as it runs.
const MAX_BOARDS: usize = 32;

pub(super) struct JobResources {
    graph: Option<Arc<StoredGraph>>,
    pub(super) uploads: Vec<String>,
    /// The name of the graph that it loads or updates.
    changed_graph: Option<String>,
}

/// A job that has left the queue to run.
pub(super) struct StartedJob {
    pub(super) record: JobRecord,
    pub(super) memory: Reservation,
    pub(super) progress: Progress,
}

impl Queue {
    pub(super) fn open(
        config: &Config,
        journal: Journal,
        uploads: Uploads,
        memory: MemoryBudget,
        status: watch::Sender<QueueStatus>,
        catalog: &mut GraphCatalog,
    ) -> Result<Self> {
        fs::create_dir_all(&journal.folder).at(&journal.folder)?;
        let (capacity, keep_jobs) = (config.queued_jobs, config.keep_jobs);
        let mut queue = Self {
            journal: journal.clone(),
            uploads,
            memory,
            status,
            resources: BTreeMap::new(),
            last_id: 0,
            capacity,
            keep_jobs,
            boards_folder: config.boards_folder(),
        };
        queue.publish(|status| status.are_boards_paused = matches!(config.mode, Mode::Standalone));
        for record in journal.before(None) {
            let record = record?;
            let job = record.job.clone().unwrap_or_default();
            queue.last_id = u64::from_str_radix(&job.id, 16).unwrap_or(queue.last_id);
            if !job.has_ended() {
                tracing::info!(job = job.id, stages_done = job.stages_done, "resuming");
                // A job whose graph is gone fails, with that cause, when its turn comes.
                queue.enqueue(&job, &record, catalog.lease(&record.graph).ok())?;
            }
        }
        // A crash between forgetting or cancelling a job and removing its files leaves them behind.
        for id in disk::names_in(&journal.folder)?.iter().filter(|id| u64::from_str_radix(id, 16).is_ok()) {
            queue.remove_unwanted_files(id);
        }
        Ok(queue)
    }

    pub(super) fn submit(&mut self, record: JobRecord, graph: Option<Arc<StoredGraph>>) -> Result<Job> {
        let submitted = self.same_board(&record)?.map_or_else(|| self.add(record, graph), Ok)?;
        self.publish(|status| status.are_boards_paused = false);
        Ok(submitted)
    }

    /// The unfinished job that already runs this very board, if there is one.
    fn same_board(&self, record: &JobRecord) -> Result<Option<Job>> {
        let Some(job) = record.job.as_ref().filter(|job| !job.board.is_empty()) else { return Ok(None) };
        let boards = self.status.borrow().boards.clone();
        let Some(id) = boards.get(&job.board) else {
            let full = || Error::Full(format!("a coordinator runs {MAX_BOARDS} boards at most; cancel one"));
            return if boards.len() < MAX_BOARDS { Ok(None) } else { Err(full()) };
        };
        let running = self.journal.get(id)?;
        if running.request_digest != record.request_digest {
            return Ok(None);
        }
        self.release_uploads(&uploads_of(record));
        Ok(running.job)
    }

    fn add(&mut self, mut record: JobRecord, graph: Option<Arc<StoredGraph>>) -> Result<Job> {
        let job = record.job.get_or_insert_default();
        if let Some(earlier) = self.journal.repeat_of(&job.request_id, &record.request_digest)? {
            return Ok(earlier.job.unwrap_or_default());
        }
        if self.status.borrow().waiting.len() >= self.capacity {
            return Err(Error::Full(format!(
                "the queue is full, at {} jobs; try again later",
                self.capacity
            )));
        }
        self.journal.store.check_free_space()?;

        // An id is the time in milliseconds, so that ids sort by age and a coordinator with a new disk repeats none.
        self.last_id = (micros::now() as u64 / 1000).max(self.last_id + 1);
        job.id = format!("{:012x}", self.last_id);
        job.submit_time = Some(SystemTime::now().into());
        job.set_state(JobState::Queued);
        let job = job.clone();
        self.put(&record)?;
        self.enqueue(&job, &record, graph)?;
        tracing::info!(job = job.id, kind = job.kind, "submitted");
        Ok(job)
    }

    /// Starts the job that has waited longest, of those that may start. Boards start first, so that they get their memory.
    pub(super) fn next(&mut self) -> Result<Option<StartedJob>> {
        if self.status.borrow().has_board_to_start() {
            return Ok(None);
        }
        let ready =
            self.status.borrow().waiting.iter().find(|id| self.may_start(id)).map(ToString::to_string);
        ready.map(|id| self.start(id)).transpose()
    }

    /// Starts a board, which does not wait for a turn.
    pub(super) fn next_board(&mut self) -> Result<Option<StartedJob>> {
        let id = self.status.borrow().unstarted_boards.first().cloned();
        id.map(|id| self.start(id)).transpose()
    }

    /// Frees the place of a job that stopped with the coordinator, and leaves it in the journal to resume.
    pub(super) fn suspend(&mut self, id: &str) {
        self.publish(|status| _ = status.running.remove(id));
    }

    fn start(&mut self, id: String) -> Result<StartedJob> {
        let mut record = self.journal.get(&id)?;
        let job = record.job.get_or_insert_default();
        job.set_state(JobState::Running);
        job.start_time.get_or_insert(SystemTime::now().into());
        // Every restart interrupts a board, so its starts are not counted as crashes.
        record.starts += u32::from(job.board.is_empty());
        self.put(&record)?;
        let progress = Progress::default();
        self.publish(|status| {
            status.stop_waiting(&id);
            status.running.insert(id.clone(), progress.clone());
        });
        let memory = match spec::of_record(&record) {
            Some(Kind::Serve(board)) => {
                self.memory.reserve_for_board(&board.name, boards::memory_of(board, &self.memory))
            }
            _ => self.memory.reserve_for_job(),
        };
        Ok(StartedJob { record, memory, progress })
    }

    /// The graph that an unfinished job has.
    pub(super) fn graph_of(&self, id: &str) -> Option<Arc<StoredGraph>> {
        self.resources.get(id)?.graph.clone()
    }

    /// Gives an unfinished job a graph, which it then resumes with, and lets go of any that it had.
    pub(super) fn set_graph(&mut self, id: &str, graph: Arc<StoredGraph>) -> Result<()> {
        let mut record = self.unfinished(id)?.ok_or(Error::Cancelled)?;
        self.hold_graph(id, &mut record, graph);
        self.put(&record)
    }

    fn hold_graph(&mut self, id: &str, record: &mut JobRecord, graph: Arc<StoredGraph>) {
        record.graph = graph.fingerprint().into();
        self.resources.entry(id.into()).and_modify(|resources| resources.graph = Some(graph));
    }

    /// Records a stage whose files are in place.
    pub(super) fn finish_stage(
        &mut self,
        id: &str,
        loaded: Option<Arc<StoredGraph>>,
        output: &str,
        files: Vec<String>,
    ) -> Result<()> {
        let mut record = self.unfinished(id)?.ok_or(Error::Cancelled)?;
        if let Some(graph) = loaded {
            self.hold_graph(id, &mut record, graph);
        }
        record.starts = 1;
        let job = record.job.get_or_insert_default();
        job.stages_done += 1;
        job.output += output;
        // A later stage may write a file again.
        job.files.retain(|earlier| !files.contains(earlier));
        job.files.extend(files);
        self.put(&record)
    }

    /// Records how a job's thread ended, and frees its place.
    pub(super) fn finish(&mut self, id: &str, outcome: Result<()>) -> Result<()> {
        let ended = self.end(id, outcome);
        self.publish(|status| _ = status.running.remove(id));
        self.release(id);
        ended
    }

    pub(super) fn cancel(&mut self, id: &str) -> Result<Job> {
        self.end(id, Err(Error::Cancelled))?;
        let running = self.status.borrow().running.get(id).cloned();
        match running {
            Some(progress) => progress.cancel(),
            None if self.resources.contains_key(id) => {
                self.publish(|status| status.stop_waiting(id));
                self.release(id);
            }
            None => {}
        }
        Ok(self.journal.get(id)?.job.unwrap_or_default())
    }

    /// The jobs that change one graph run one at a time, in the order in which they were submitted.
    fn may_start(&self, id: &str) -> bool {
        let mut earlier = self.resources.iter().take_while(|(other, _)| other.as_str() != id);
        let name = &self.resources[id].changed_graph;
        name.is_none() || earlier.all(|(_, other)| other.changed_graph != *name)
    }

    /// A board's job replaces any earlier one of its name.
    fn enqueue(&mut self, job: &Job, record: &JobRecord, graph: Option<Arc<StoredGraph>>) -> Result<()> {
        let changed_graph = spec::of_record(record).and_then(spec::changed_graph).map(String::from);
        self.resources
            .insert(job.id.clone(), JobResources { graph, uploads: uploads_of(record), changed_graph });
        if job.board.is_empty() {
            self.publish(|status| status.waiting.push(job.id.as_str().into()));
            return Ok(());
        }
        let mut replaced = None;
        self.publish(|status| replaced = status.boards.insert(job.board.clone(), job.id.clone()));
        replaced.map(|id| self.cancel(&id)).transpose()?;
        self.publish(|status| status.unstarted_boards.push(job.id.clone()));
        Ok(())
    }

    /// Journals the end of a job, unless it has ended already.
    fn end(&mut self, id: &str, outcome: Result<()>) -> Result<()> {
        let Some(mut record) = self.unfinished(id)? else { return Ok(()) };
        record.spec = None;
        let job = record.job.get_or_insert_default();
        job.end_time = Some(SystemTime::now().into());
        let (state, word) = match outcome {
            Ok(()) => (JobState::Succeeded, "succeeded"),
            Err(Error::Cancelled) => {
                job.files.clear();
                (JobState::Cancelled, "cancelled")
            }
            Err(error) => {
                job.failure = Some(JobFailure { code: code_of(&error).into(), message: error.to_string() });
                (JobState::Failed, "failed")
            }
        };
        job.set_state(state);
        tracing::info!(job = id, cause = job.failure.as_ref().map(|failure| &failure.message), "{word}");
        metrics::counter!("groundswell_jobs_ended_total", "kind" => job.kind.clone(), "state" => word)
            .increment(1);
        self.publish(|status| status.boards.retain(|_, job| job != id));
        self.put(&record)
    }

    pub(super) fn unfinished(&self, id: &str) -> Result<Option<JobRecord>> {
        match self.journal.get(id) {
            Ok(record) => Ok(Some(record).filter(|it| it.job.as_ref().is_some_and(|job| !job.has_ended()))),
            Err(Error::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Writes a record to the journal. A failure is published, which stops the coordinator.
    pub(super) fn put(&self, record: &JobRecord) -> Result<()> {
        let written = self.journal.put(record);
        self.publish(|status| status.broken = status.broken.take().or(written.clone().err()));
        written
    }

    fn publish(&self, change: impl FnOnce(&mut QueueStatus)) {
        self.status.send_modify(|status| {
            change(status);
            metrics::gauge!("groundswell_jobs", "state" => "queued").set(status.waiting.len() as f64);
            metrics::gauge!("groundswell_jobs", "state" => "running").set(status.running.len() as f64);
        });
    }
}

fn uploads_of(record: &JobRecord) -> Vec<String> {
    spec::of_record(record).map(spec::uploads).unwrap_or_default()
}
