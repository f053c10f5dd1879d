//! Submits a board, and waits until it serves.

use std::time::Duration;

use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{BoardSpec, JobSpec, SubmitJobRequest, WatchJobRequest};

use super::Client;
use crate::{Outcome, note};

const POLL_EVERY: Duration = Duration::from_millis(50);

impl Client {
    /// Returns the id of the board's job. It needs no request id, since the same spec gives the same job.
    pub(crate) async fn submit_board(&self, spec: BoardSpec) -> Outcome<String> {
        let spec = Some(JobSpec { kind: Some(Kind::Serve(spec)) });
        let request = SubmitJobRequest { spec, ..SubmitJobRequest::default() };
        Ok(self.submit_job(request).await?.job.unwrap_or_default().id)
    }

    /// Waits for as long as a board's job runs, and fails if the job did.
    pub(crate) async fn wait_for_board(&self, id: &str) -> Outcome {
        let mut changes = self.jobs().watch_job(WatchJobRequest { id: id.into() }).await?.into_inner();
        while changes.message().await?.is_some() {}
        self.collect(id, None).await
    }

    /// Waits until a board's job serves, and fails if the job ends first.
    pub(crate) async fn wait_until_serving(&self, id: &str) -> Outcome {
        let mut waiting_for = String::new();
        loop {
            if self.status().await?.boards.iter().any(|board| board.job_id == id) {
                return Ok(());
            }
            let job = self.job(id).await?;
            if job.has_ended() {
                return self.collect(id, None).await;
            }
            if job.waiting_for != waiting_for && !job.waiting_for.is_empty() && self.address.is_some() {
                note(&format!("waiting for {}", job.waiting_for));
            }
            waiting_for = job.waiting_for;
            tokio::time::sleep(POLL_EVERY).await;
        }
    }
}
