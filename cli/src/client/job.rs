//! Submits a job, shows its progress, and fetches its results.

use std::time::Instant;

use groundswell_bucket::Address;
use groundswell_coordinator::planned_results;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Job, JobSpec, JobState, SubmitJobRequest, SubmitJobResponse, WatchJobRequest};
use tonic::Status;

use super::{Client, Destination, with_target};
use crate::args::SubmitArgs;
use crate::progress::Display;
use crate::{Failure, Outcome, note, print};

/// Runs the job that `kind` describes, and writes its files to `out`.
pub(crate) async fn submit(
    args: &SubmitArgs,
    out: Option<&str>,
    kind: impl AsyncFnOnce(&Client) -> Outcome<Kind>,
) -> Outcome {
    let publish_to = out.filter(|out| Address::is_meant_by(out)).unwrap_or_default();
    let destination =
        out.filter(|_| !args.detach && publish_to.is_empty()).map(Destination::check).transpose()?;
    with_target(&args.target, async |client| {
        let kind = kind(client).await?;
        client.run_job(kind, args, publish_to, destination.as_ref()).await
    })
    .await
}

impl Client {
    async fn run_job(
        &self,
        kind: Kind,
        args: &SubmitArgs,
        publish_to: &str,
        destination: Option<&Destination>,
    ) -> Outcome {
        if let Some(destination) = destination {
            destination.check_results(&planned_results(&kind), &self.local_inputs.borrow())?;
        }
        // Every submission has a request id, so that one whose answer is lost can be sent again.
        let request_id =
            args.request_id.clone().unwrap_or_else(|| format!("{:032x}", rand::random::<u128>()));
        let request = SubmitJobRequest {
            request_id,
            publish_to: publish_to.into(),
            spec: Some(JobSpec { kind: Some(kind) }),
        };
        let SubmitJobResponse { job, has_other_state } = self.submit_job(request).await?;
        let id = job.unwrap_or_default().id;
        self.has_newer_state.set(has_other_state);
        if args.detach {
            print(&format!("{id}\n"));
            return Ok(());
        }
        if self.address.is_some() {
            note(&format!("submitted job {id}"));
        }
        self.own_job.replace(Some(id.clone()));
        self.collect(&id, destination).await
    }

    /// Waits for a job, fetches its files, prints its output, and fails if the job did.
    pub(crate) async fn collect(&self, id: &str, destination: Option<&Destination>) -> Outcome {
        let job = self.wait_for(id).await?;
        self.own_job.take();
        let written = match destination.filter(|_| !job.files.is_empty()) {
            Some(destination) => self.fetch(&job, destination).await?,
            None => self.fetch_state_alone(&job).await.map(|()| String::new())?,
        };
        print(&(job.output.clone() + &written));
        match (job.state(), job.failure) {
            (JobState::Succeeded, _) => Ok(()),
            (_, Some(failure)) => Err(Status::new(failure.code.into(), failure.message).into()),
            (_, None) => Err(Failure::other(format!("job {id} was cancelled"))),
        }
    }

    async fn wait_for(&self, id: &str) -> Outcome<Job> {
        let mut display = Display::new();
        self.call(async || {
            let mut changes = self.jobs().watch_job(WatchJobRequest { id: id.into() }).await?.into_inner();
            while let Some(change) = changes.message().await? {
                self.last_reply_at.set(Some(Instant::now()));
                let job = change.job.unwrap_or_default();
                if job.has_ended() {
                    return Ok(job);
                }
                display.show_job(&job);
            }
            Err(Status::unavailable("it stopped reporting on the job"))
        })
        .await
    }
}
