//! Brings a job's files to `--out`. They arrive in a hidden folder and are moved only when all are whole,
//! so a failure leaves earlier results as they were.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use groundswell_bucket::Address;
use groundswell_coordinator::status_of;
use groundswell_core::IoContext;
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::{FetchResultsRequest, Job, JobState};
use tempfile::TempDir;
use tonic::Status;

use super::Client;
use crate::{Failure, Outcome};

const MADE_FROM_FEATURES: [&str; 3] = ["metrics.json", "report.html", "model.gsm"];

/// A folder for results, which need not exist yet.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out before the work is done whether its results could be written.
    pub(crate) fn check(out: &str) -> Outcome<Self> {
        if Address::is_meant_by(out) {
            return Err(Failure::wrong_call(
                "only a job can write to a bucket; give this command a local --out",
            ));
        }
        let destination = Self(out.into());
        destination.staging().map(|_| destination)
    }

    /// A hidden folder on the same disk.
    pub(crate) fn staging(&self) -> Outcome<TempDir> {
        let existing = self.0.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        let cannot = |error: std::io::Error| {
            Failure::wrong_call(format!(
                "cannot write to {}: {}; choose another --out",
                self.0.display(),
                error.kind()
            ))
        };
        TempDir::with_prefix_in(".groundswell-", existing).map_err(cannot)
    }

    /// Moves files in from the staging folder, and says so in a line.
    pub(crate) fn take(&self, staging: &TempDir, names: &[String]) -> Outcome<String> {
        fs::create_dir_all(&self.0).at(&self.0)?;
        for name in names {
            fs::rename(staging.path().join(name), self.0.join(name)).at(self.0.join(name))?;
        }
        let is_written = |name: &str| names.iter().any(|written| written == name);
        let is_stale =
            |name: &&str| is_written("features.csv") && !is_written(name) && self.0.join(name).exists();
        let stale = match Vec::from_iter(MADE_FROM_FEATURES.into_iter().filter(is_stale)).join(", ") {
            stale if stale.is_empty() => stale,
            stale => format!("Left from an earlier job, and not made from these features: {stale}\n"),
        };
        Ok(format!("\nWrote {} to {}\n{stale}", names.join(", "), self.0.display()))
    }
}

impl Client {
    /// A job whose results went to a bucket still owes `--state` its checkpoint.
    pub(super) async fn fetch_state_alone(&self, job: &Job) -> Outcome {
        if self.state.get().is_none() || job.state() != JobState::Succeeded {
            return Ok(());
        }
        let discarded = TempDir::new().at(std::env::temp_dir())?;
        self.fetch(job, &Destination(discarded.path().into())).await.map(drop)
    }

    pub(super) async fn fetch(&self, job: &Job, destination: &Destination) -> Outcome<String> {
        let is_plain =
            |name: &String| Path::new(name).file_name().is_some_and(|plain| plain == name.as_str());
        if !job.files.iter().all(is_plain) {
            return Err(Failure::other("the coordinator named a file outside --out"));
        }
        let staging = destination.staging()?;
        self.call(async || {
            let mut pieces =
                self.jobs().fetch_results(FetchResultsRequest { id: job.id.clone() }).await?.into_inner();
            let create = |name| File::create(staging.path().join(name)).at(&destination.0);
            let mut files: Vec<File> =
                job.files.iter().map(create).collect::<Result<_, _>>().map_err(status_of)?;
            while let Some(piece) = pieces.message().await? {
                let index = job.files.iter().position(|name| *name == piece.file);
                let file = &mut files[index.ok_or_else(|| {
                    Status::internal("the coordinator sent a file that the job does not list")
                })?];
                file.write_all(&piece.data).at(&destination.0).map_err(status_of)?;
            }
            Ok(())
        })
        .await?;
        let Some(state) = self.state.get() else { return destination.take(&staging, &job.files) };
        let results: Vec<String> = job.files.iter().filter(|name| *name != STATE_FILE).cloned().collect();
        let written = destination.take(&staging, &results)?;
        state.take(&staging.path().join(STATE_FILE)).map(|()| written)
    }
}
