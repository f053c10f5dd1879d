//! The stored jobs: a record for each in sled, an index of request ids, and a folder of files.

use std::path::PathBuf;

use groundswell_core::{Error, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::JobState;
use prost::Message;

use crate::disk::Store;
use crate::last_success;

#[derive(Clone)]
pub(super) struct Journal {
    pub(super) store: Store,
    pub(super) folder: PathBuf,
}

impl Journal {
    pub(super) fn get(&self, id: &str) -> Result<JobRecord> {
        let unknown =
            || Error::NotFound(format!("there is no job {id:?}; it may have expired or been deleted"));
        self.decode(&self.store.get(&format!("job/{id}"))?.ok_or_else(unknown)?)
    }

    /// The job that was submitted with a request id, provided that it was for the same spec.
    pub(super) fn repeat_of(&self, request_id: &str, digest: &[u8]) -> Result<Option<JobRecord>> {
        let Some(id) = self.store.get(&format!("request/{request_id}"))? else { return Ok(None) };
        let id = String::from_utf8_lossy(&id);
        let record = self.get(&id)?;
        if record.request_digest != digest {
            return Err(Error::Taken(format!(
                "request id {request_id:?} belongs to job {id}, which has other arguments or inputs; choose another id"
            )));
        }
        Ok(Some(record))
    }

    /// The records before a job's, or all of them, oldest first.
    pub(super) fn before(
        &self,
        id: Option<&str>,
    ) -> impl DoubleEndedIterator<Item = Result<JobRecord>> + use<'_> {
        // `0` is the character after `/`, so "job0" sorts just after every job.
        let end = id.map_or("job0".into(), |id| format!("job/{id}"));
        self.store.range("job/", &end).map(|value| self.decode(&value?))
    }

    pub(super) fn put(&self, record: &JobRecord) -> Result<()> {
        self.write(record, Some(record.encode_to_vec()))
    }

    pub(super) fn remove(&self, record: &JobRecord) -> Result<()> {
        self.write(record, None)
    }

    /// The folder of everything that a job has on disk.
    pub(super) fn job_folder(&self, id: &str) -> PathBuf {
        self.folder.join(id)
    }

    pub(super) fn results(&self, id: &str) -> PathBuf {
        self.job_folder(id).join("results")
    }

    /// Sets or removes a job and its request id in one write.
    fn write(&self, record: &JobRecord, value: Option<Vec<u8>>) -> Result<()> {
        let job = record.job.clone().unwrap_or_default();
        let mut changes = Vec::new();
        if !job.request_id.is_empty() {
            let id = value.is_some().then(|| job.id.clone().into());
            changes.push((format!("request/{}", job.request_id), id));
        }
        if value.is_some() && job.state() == JobState::Succeeded {
            changes.extend(job.end_time.map(|time| last_success::record(&job.kind, time)));
        }
        changes.push((format!("job/{}", job.id), value));
        self.store.write(changes)
    }

    fn decode(&self, value: &[u8]) -> Result<JobRecord> {
        JobRecord::decode(value).map_err(|error| self.store.failure(error))
    }
}
