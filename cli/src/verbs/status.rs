//! `groundswell status`.

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::{GetJobRequest, GetStatusRequest};

use crate::args::ClusterArgs;
use crate::client::{Client, with_cluster};
use crate::{Outcome, print, tables, terminal};

const REFRESH_EVERY: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Status {
    /// A job's id [default: the whole cluster]
    job: Option<String>,

    /// Refresh every second, until the job has ended or until Ctrl-C
    #[arg(long)]
    watch: bool,

    /// Print JSON, one line for each refresh
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    cluster: ClusterArgs,
}

impl Status {
    pub(super) async fn run(self) -> Outcome {
        let redraws = self.watch && !self.json && std::io::stdout().is_terminal();
        with_cluster(&self.cluster, async |client| {
            loop {
                let (text, has_ended) = match &self.job {
                    Some(id) => self.of_job(client, id).await?,
                    None => (self.of_cluster(client).await?, false),
                };
                if redraws {
                    terminal::clear_screen();
                }
                print(&text);
                if has_ended || !self.watch {
                    return Ok(());
                }
                tokio::time::sleep(REFRESH_EVERY).await;
            }
        })
        .await
    }

    async fn of_cluster(&self, client: &Client) -> Outcome<String> {
        let status =
            client.call(async || client.cluster().get_status(GetStatusRequest {}).await).await?.into_inner();
        if self.json {
            return tables::json("GetStatusResponse", &status);
        }
        let (address, free) = (self.cluster.address(), tables::bytes(status.free_bytes));
        let heading = format!(
            "Coordinator {} at {address}: {free} of disk free, {} jobs queued\n",
            status.version, status.queued_jobs
        );
        Ok([
            heading,
            tables::workers(&status.workers),
            tables::graphs(&status.graphs),
            tables::jobs(&status.jobs),
            tables::boards(&status.boards),
        ]
        .join("\n"))
    }

    /// The job in words, and whether it has ended.
    async fn of_job(&self, client: &Client, id: &str) -> Outcome<(String, bool)> {
        let found =
            client.call(async || client.jobs().get_job(GetJobRequest { id: id.into() }).await).await?;
        let job = found.into_inner().job.unwrap_or_default();
        if self.json {
            return Ok((tables::json("Job", &job)?, job.has_ended()));
        }
        let files =
            if job.files.is_empty() { String::new() } else { format!("Files: {}\n", job.files.join(", ")) };
        let parts = [tables::jobs(std::slice::from_ref(&job)), job.output.clone(), files];
        Ok((Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"), job.has_ended()))
    }
}
