//! Fetches a job's files.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use groundswell_coordinator::status_of;
use groundswell_core::IoContext;
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::{DiscardStateRequest, FetchResultsRequest, Job, JobState};
use tempfile::TempDir;
use tonic::Status;

use super::{Client, Destination};
use crate::{Failure, Outcome, note};

impl Client {
    /// Fetches the checkpoint for `--state` of a job whose results went to a bucket.
    pub(super) async fn fetch_state_alone(&self, job: &Job) -> Outcome {
        if self.state.get().is_none() || job.state() != JobState::Succeeded {
            return Ok(());
        }
        let discarded = TempDir::new().at(std::env::temp_dir())?;
        self.fetch(job, &Destination::at(discarded.path())?).await.map(drop)
    }

    pub(super) async fn fetch(&self, job: &Job, destination: &Destination) -> Outcome<String> {
        let is_plain =
            |name: &String| Path::new(name).file_name().is_some_and(|plain| plain == name.as_str());
        if !job.files.iter().all(is_plain) {
            return Err(Failure::other("the coordinator named a file outside --out"));
        }
        let is_for_out = |name: &&String| self.state.get().is_none() || *name != STATE_FILE;
        let results = Vec::from_iter(job.files.iter().filter(is_for_out).cloned());
        destination.check_results(&results, &self.local_inputs.borrow())?;
        let staging = destination.staging()?;
        self.call(async || self.download(job, staging.path(), destination.path()).await).await?;
        let written = destination.move_in(&staging, &results)?;
        self.store_state(job, staging.path()).await?;
        Ok(written)
    }

    /// Downloads all of a job's files into `staging`. An error names `out`, the folder that the user knows.
    async fn download(&self, job: &Job, staging: &Path, out: &Path) -> Result<(), Status> {
        let mut pieces =
            self.jobs().fetch_results(FetchResultsRequest { id: job.id.clone() }).await?.into_inner();
        let create = |name| File::create(staging.join(name)).at(out);
        let mut files: Vec<File> =
            job.files.iter().map(create).collect::<Result<_, _>>().map_err(status_of)?;
        while let Some(piece) = pieces.message().await? {
            let Some(index) = job.files.iter().position(|name| *name == piece.file) else {
                return Err(Status::internal("the coordinator sent a file that the job does not list"));
            };
            files[index].write_all(&piece.data).at(out).map_err(status_of)?;
        }
        Ok(())
    }

    /// Stores the state that was fetched into a folder, after which the coordinator need not keep it.
    async fn store_state(&self, job: &Job, fetched: &Path) -> Outcome {
        let Some(state) = self.state.get() else { return Ok(()) };
        if self.has_newer_state.get() {
            note("this repeats an earlier run, so the state stays as it is");
            return Ok(());
        }
        if !job.files.iter().any(|name| name == STATE_FILE) {
            return Err(Failure::wrong_call(format!(
                "job {} gave its state to an earlier run, and --state does not have it; choose another --request-id",
                job.id
            )));
        }
        state.replace_with(&fetched.join(STATE_FILE))?;
        let discard = async || self.jobs().discard_state(DiscardStateRequest { id: job.id.clone() }).await;
        // The run has succeeded whatever comes of this, and the copy expires with its job.
        self.call(discard).await.ok();
        Ok(())
    }
}
