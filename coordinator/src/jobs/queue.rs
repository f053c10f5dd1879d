//! The life of a job: queued, running, ended, forgotten. Each step is journalled before it counts.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_proto::STATE_FILE;
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Job, JobFailure, JobState};
use tokio::sync::watch;

use super::journal::Journal;
use super::status::QueueStatus;
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::inputs::Uploads;
use crate::memory::{MemoryBudget, Reservation};
use crate::{Config, Mode, code_of, disk, spec};

pub(super) struct Queue {
    journal: Journal,
    uploads: Uploads,
    memory: MemoryBudget,
    status: watch::Sender<QueueStatus>,
    /// What each unfinished job needs to be kept.
    claims: BTreeMap<String, Claim>,
    last_id: u64,
    capacity: usize,
    keep_jobs: Duration,
    boards_folder: PathBuf,
}

/// Each board takes memory and threads for as long as it runs.
const MAX_BOARDS: usize = 32;

struct Claim {
    graph: Option<Arc<StoredGraph>>,
    uploads: Vec<String>,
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
            claims: BTreeMap::new(),
            last_id: 0,
            capacity,
            keep_jobs,
            boards_folder: config.boards_folder(),
        };
        queue.publish(|status| status.holds_boards = matches!(config.mode, Mode::Standalone));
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
        // A death between forgetting or cancelling a job and removing its files leaves them behind.
        for id in disk::names_in(&journal.folder)?.iter().filter(|id| u64::from_str_radix(id, 16).is_ok()) {
            queue.remove_unwanted_files(id);
        }
        Ok(queue)
    }

    pub(super) fn submit(&mut self, record: JobRecord, graph: Option<Arc<StoredGraph>>) -> Result<Job> {
        let submitted = self.same_board(&record)?.map_or_else(|| self.add(record, graph), Ok)?;
        self.publish(|status| status.holds_boards = false);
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

        // The time, so that ids sort by age and a coordinator with a new disk repeats none.
        let now = SystemTime::now();
        self.last_id =
            (now.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64).max(self.last_id + 1);
        job.id = format!("{:012x}", self.last_id);
        job.submit_time = Some(now.into());
        job.set_state(JobState::Queued);
        let job = job.clone();
        self.put(&record)?;
        self.enqueue(&job, &record, graph)?;
        tracing::info!(job = job.id, kind = job.kind, "submitted");
        Ok(job)
    }

    /// Starts the job that has waited longest, of those that may start. Boards claim their memory first.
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
        // A board is cut short by every restart, so that says nothing against it.
        record.starts += u32::from(job.board.is_empty());
        self.put(&record)?;
        let progress = Progress::default();
        self.publish(|status| {
            status.stop_waiting(&id);
            status.running.insert(id.clone(), progress.clone());
        });
        let memory = match record.spec.as_ref().and_then(|spec| spec.kind.as_ref()) {
            Some(Kind::Serve(board)) => self.memory.reserve_for_board(&board.name, board.memory_bytes),
            _ => self.memory.reserve_for_job(),
        };
        Ok(StartedJob { record, memory, progress })
    }

    /// The graph that an unfinished job has.
    pub(super) fn graph_of(&self, id: &str) -> Option<Arc<StoredGraph>> {
        self.claims.get(id)?.graph.clone()
    }

    /// Gives an unfinished job a graph, which it then resumes with, and lets go of any that it had.
    pub(super) fn set_graph(&mut self, id: &str, graph: Arc<StoredGraph>) -> Result<()> {
        let mut record = self.unfinished(id)?.ok_or(Error::Cancelled)?;
        self.claim_graph(id, &mut record, graph);
        self.put(&record)
    }

    fn claim_graph(&mut self, id: &str, record: &mut JobRecord, graph: Arc<StoredGraph>) {
        record.graph = graph.fingerprint().into();
        self.claims.entry(id.into()).and_modify(|claim| claim.graph = Some(graph));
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
            self.claim_graph(id, &mut record, graph);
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
            None if self.claims.contains_key(id) => {
                self.publish(|status| status.stop_waiting(id));
                self.release(id);
            }
            None => {}
        }
        Ok(self.journal.get(id)?.job.unwrap_or_default())
    }

    pub(super) fn delete(&mut self, id: &str) -> Result<()> {
        if self.unfinished(id)?.is_some() {
            return Err(Error::NotReady(format!("job {id} has not ended; cancel it first")));
        }
        let record = self.journal.get(id)?;
        let board = record.job.as_ref().map(|job| job.board.as_str()).filter(|board| !board.is_empty());
        if let Some(board) = board {
            if self.status.borrow().running.contains_key(id) {
                return Err(Error::NotReady(format!("board {board} is still stopping; try again shortly")));
            }
            let jobs = self.journal.before(None).collect::<Result<Vec<_>>>()?;
            if !jobs.iter().flat_map(|it| &it.job).any(|job| job.board == board && job.id != id) {
                disk::remove_folder(&self.boards_folder.join(board));
            }
        }
        self.journal.remove(&record)?;
        self.remove_unwanted_files(id);
        Ok(())
    }

    /// Removes the state among the results of a job that has ended.
    pub(super) fn discard_state(&mut self, id: &str) -> Result<()> {
        let mut record = self.journal.get(id)?;
        let job = record.job.get_or_insert_default();
        if !job.has_ended() {
            return Err(Error::NotReady(format!("job {id} has not ended yet")));
        }
        if job.files.extract_if(.., |name| name == STATE_FILE).count() > 0 {
            self.put(&record)?;
            let path = self.journal.results(id).join(STATE_FILE);
            fs::remove_file(&path).at(path)?;
        }
        Ok(())
    }

    /// Forgets the jobs and uploads whose time is up.
    pub(super) fn expire(&mut self) -> Result<()> {
        let is_old = |time: Option<prost_types::Timestamp>| {
            let age = time.and_then(|time| SystemTime::try_from(time).ok()?.elapsed().ok());
            age.is_some_and(|age| age >= self.keep_jobs)
        };
        let jobs = self.journal.before(None).map_while(|record| record.ok()?.job);
        let expired = jobs.take_while(|job| is_old(job.submit_time)).filter(|job| is_old(job.end_time));
        let stopped = expired.filter(|job| !self.status.borrow().running.contains_key(&job.id));
        for id in Vec::from_iter(stopped.map(|job| job.id)) {
            self.delete(&id)?;
        }
        self.uploads.expire(&self.claimed_uploads())
    }

    /// Removes those of some uploads that no unfinished job names.
    pub(super) fn release_uploads(&self, ids: &[String]) {
        let claimed = self.claimed_uploads();
        ids.iter().filter(|id| !claimed.contains(id.as_str())).for_each(|id| self.uploads.remove(id));
    }

    /// The jobs that change one graph run one at a time, in the order in which they were submitted.
    fn may_start(&self, id: &str) -> bool {
        let mut earlier = self.claims.iter().take_while(|(other, _)| other.as_str() != id);
        let name = &self.claims[id].changed_graph;
        name.is_none() || earlier.all(|(_, claim)| claim.changed_graph != *name)
    }

    pub(super) fn claimed_uploads(&self) -> HashSet<&str> {
        self.claims.values().flat_map(|claim| &claim.uploads).map(String::as_str).collect()
    }

    /// A board's job replaces any earlier one of its name.
    fn enqueue(&mut self, job: &Job, record: &JobRecord, graph: Option<Arc<StoredGraph>>) -> Result<()> {
        let kind = record.spec.as_ref().and_then(|spec| spec.kind.as_ref());
        let changed_graph = kind.and_then(spec::changed_graph).map(String::from);
        self.claims.insert(job.id.clone(), Claim { graph, uploads: uploads_of(record), changed_graph });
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

    /// Releases what an ended job was holding.
    fn release(&mut self, id: &str) {
        if let Some(claim) = self.claims.remove(id) {
            self.release_uploads(&claim.uploads);
        }
        self.remove_unwanted_files(id);
    }

    /// Removes the folder of a job that was cancelled or forgotten.
    fn remove_unwanted_files(&self, id: &str) {
        let state = self.journal.get(id).map(|record| record.job.unwrap_or_default().state());
        if matches!(state, Ok(JobState::Cancelled) | Err(Error::NotFound(_))) {
            disk::remove_folder(&self.journal.job_folder(id));
        }
    }

    fn unfinished(&self, id: &str) -> Result<Option<JobRecord>> {
        match self.journal.get(id) {
            Ok(record) => Ok(Some(record).filter(|it| it.job.as_ref().is_some_and(|job| !job.has_ended()))),
            Err(Error::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn put(&self, record: &JobRecord) -> Result<()> {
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
    record.spec.as_ref().and_then(|spec| spec.kind.as_ref()).map(spec::uploads).unwrap_or_default()
}
