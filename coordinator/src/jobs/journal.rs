//! The stored jobs: a record for each in sled, an index of request ids, and a folder of files.

use std::path::PathBuf;

use groundswell_core::{Error, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::{Job, JobState};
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

    fn write(&self, record: &JobRecord, value: Option<Vec<u8>>) -> Result<()> {
        let job = record.job.clone().unwrap_or_default();
        let success = job.end_time.filter(|_| job.state() == JobState::Succeeded && value.is_some());
        let success = success.map(|time| last_success::record(&job.kind, time));
        let Job { id, request_id, .. } = job;
        let index = (format!("request/{request_id}"), value.as_ref().map(|_| id.clone().into()));
        self.store.write(
            [(format!("job/{id}"), value)]
                .into_iter()
                .chain((!request_id.is_empty()).then_some(index))
                .chain(success),
        )
    }

    fn decode(&self, value: &[u8]) -> Result<JobRecord> {
        JobRecord::decode(value).map_err(|error| self.store.failure(error))
    }
}
