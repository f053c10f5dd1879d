//! `groundswell fetch`, `cancel` and `delete`: what can be done to a job on a cluster.

use clap::Args;
use groundswell_proto::v1::{CancelJobRequest, DeleteJobRequest};

use crate::args::ClusterArgs;
use crate::client::{Destination, with_cluster};
use crate::{Outcome, print, tables};

#[derive(Args)]
pub(crate) struct OneJob {
    /// The job's id
    job: String,

    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Args)]
pub(crate) struct Fetch {
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: String,

    #[command(flatten)]
    of: OneJob,
}

impl Fetch {
    pub(super) async fn run(self) -> Outcome {
        let destination = Destination::check(&self.out)?;
        with_cluster(&self.of.cluster, async |client| client.collect(&self.of.job, Some(&destination)).await)
            .await
    }
}

impl OneJob {
    pub(super) async fn cancel(self) -> Outcome {
        with_cluster(&self.cluster, async |client| {
            let cancelled = client
                .call(async || client.jobs().cancel_job(CancelJobRequest { id: self.job.clone() }).await);
            let job = cancelled.await?.into_inner().job.unwrap_or_default();
            print(&format!("Job {}: {}.\n", job.id, tables::state(job.state())));
            Ok(())
        })
        .await
    }

    pub(super) async fn delete(self) -> Outcome {
        with_cluster(&self.cluster, async |client| {
            client
                .call(async || client.jobs().delete_job(DeleteJobRequest { id: self.job.clone() }).await)
                .await?;
            print(&format!("Job {}: deleted.\n", self.job));
            Ok(())
        })
        .await
    }
}
