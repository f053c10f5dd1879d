//! `groundswell status`.

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;
use groundswell_core::counted;
use groundswell_proto::v1::GetStatusResponse;

use crate::args::ClusterArgs;
use crate::client::{Client, with_cluster};
use crate::{Failure, Outcome, health, print, tables, terminal};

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

    /// Exit with status 1 if a worker is down, a graph is short of copies, or a board is stale, not serving or failed
    #[arg(long, conflicts_with_all = ["job", "watch"])]
    check: bool,

    #[command(flatten)]
    cluster: ClusterArgs,
}

impl Status {
    pub(super) async fn run(self) -> Outcome {
        let redraws = self.watch && !self.json && std::io::stdout().is_terminal();
        with_cluster(&self.cluster, async |client| {
            if self.check {
                return self.check(client).await;
            }
            loop {
                let (text, has_ended) = match &self.job {
                    Some(id) => self.of_job(client, id).await?,
                    None => (self.of_cluster(&client.status().await?)?, false),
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

    async fn check(&self, client: &Client) -> Outcome {
        let status = client.status().await?;
        print(&self.of_cluster(&status)?);
        let problems = health::problems(&status, &client.all_jobs().await?);
        if problems.is_empty() { Ok(()) } else { Err(Failure::other(problems.join("; "))) }
    }

    fn of_cluster(&self, status: &GetStatusResponse) -> Outcome<String> {
        if self.json {
            return tables::json("GetStatusResponse", status);
        }
        let (address, free) = (self.cluster.address(), tables::bytes(status.free_bytes));
        let backup = status
            .last_backup_time
            .map_or("no backup".into(), |it| format!("backed up {} ago", tables::age(Some(it))));
        let heading = format!(
            "Coordinator {} at {address}: {free} of disk free, {} queued, {backup}\n",
            status.version,
            counted(status.queued_jobs, "job")
        );
        Ok([
            heading,
            tables::workers(&status.workers),
            tables::graphs(&status.graphs),
            tables::jobs(&status.jobs),
            tables::watches(&status.watches),
            tables::boards(&status.boards),
        ]
        .join("\n"))
    }

    /// The job in words, and whether it has ended.
    async fn of_job(&self, client: &Client, id: &str) -> Outcome<(String, bool)> {
        let job = client.job(id).await?;
        if self.json {
            return Ok((tables::json("Job", &job)?, job.has_ended()));
        }
        let files =
            if job.files.is_empty() { String::new() } else { format!("Files: {}\n", job.files.join(", ")) };
        let parts = [tables::jobs(std::slice::from_ref(&job)), job.output.clone(), files];
        Ok((Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"), job.has_ended()))
    }
}
