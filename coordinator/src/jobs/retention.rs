//! The part of the queue that removes things: ended jobs, their files, and uploads that no job needs.

use std::collections::HashSet;
use std::fs;
use std::time::SystemTime;

use groundswell_core::{Error, IoContext, Result};
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::JobState;

use super::queue::Queue;
use crate::disk;

impl Queue {
    /// Forgets a job that has ended. The last job of a board takes the board's folder with it.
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

    /// Forgets the jobs and uploads that have expired.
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

    /// Removes these uploads, except any that an unfinished job names.
    pub(super) fn release_uploads(&self, ids: &[String]) {
        let claimed = self.claimed_uploads();
        ids.iter().filter(|id| !claimed.contains(id.as_str())).for_each(|id| self.uploads.remove(id));
    }

    /// The uploads that unfinished jobs name.
    pub(super) fn claimed_uploads(&self) -> HashSet<&str> {
        self.resources.values().flat_map(|resources| &resources.uploads).map(String::as_str).collect()
    }

    /// Releases what an ended job was holding.
    pub(super) fn release(&mut self, id: &str) {
        if let Some(resources) = self.resources.remove(id) {
            self.release_uploads(&resources.uploads);
        }
        self.remove_unwanted_files(id);
    }

    /// Removes the folder of a job that was cancelled or forgotten.
    pub(super) fn remove_unwanted_files(&self, id: &str) {
        let state = self.journal.get(id).map(|record| record.job.unwrap_or_default().state());
        if matches!(state, Ok(JobState::Cancelled) | Err(Error::NotFound(_))) {
            disk::remove_folder(&self.journal.job_folder(id));
        }
    }
}
