//! `groundswell serve`.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use groundswell_coordinator::{Config, Coordinator, Mode};
use groundswell_core::IoContext;

use crate::args::{BoardArgs, ClusterArgs};
use crate::client::{Client, embedded_workers, in_process, with_cluster};
use crate::server::{ProcessArgs, RoleTokenArgs};
use crate::{Failure, Outcome, print};

const HTTP_ADDRESS: &str = "127.0.0.1:7480";
const DEFAULT_MEMORY: usize = 2 << 30;
const DEFAULT_NAME: &str = "main";

#[derive(Args)]
pub(crate) struct Serve {
    /// Without a cluster: the folder to keep everything in
    #[arg(long, env = "GROUNDSWELL_DATA", value_name = "DIR", required_unless_present = "coordinator")]
    data: Option<PathBuf>,

    /// Without a cluster: where to serve the page and the API
    #[arg(long, env = "GROUNDSWELL_HTTP", value_name = "ADDR", default_value = HTTP_ADDRESS)]
    http: String,

    #[command(flatten)]
    process: ProcessArgs,

    #[command(flatten)]
    role_tokens: RoleTokenArgs,

    #[command(flatten)]
    board: BoardArgs,

    /// The board's name. Serving a name again with other flags replaces that board, and keeps what it has learned
    #[arg(long, default_value = DEFAULT_NAME, requires = "coordinator", help_heading = "Cluster")]
    name: String,

    /// Print the job's id at once, instead of waiting until the board answers
    #[arg(long, requires = "coordinator", help_heading = "Cluster")]
    detach: bool,

    #[command(flatten)]
    cluster: ClusterArgs,
}

impl Serve {
    pub(super) async fn run(self) -> Outcome {
        match self.data.as_deref().filter(|_| self.cluster.coordinator.is_none()) {
            Some(data) => self.serve_standalone(data).await,
            None => with_cluster(&self.cluster, async |client| self.add_to_cluster(client).await).await,
        }
    }

    async fn add_to_cluster(&self, client: &Client) -> Outcome {
        let id = client.submit_board(self.board.spec(client, &self.name).await?).await?;
        if self.detach {
            print(&format!("{id}\n"));
            return Ok(());
        }
        client.wait_until_serving(&id).await?;
        print(&format!("Board {} is running as job {id}; `groundswell cancel {id}` stops it.\n", self.name));
        Ok(())
    }

    async fn serve_standalone(&self, data: &Path) -> Outcome {
        let gate = self.role_tokens.gate(self.cluster.token()?)?;
        let process = self.process.start(self.cluster.insecure).await?;
        let (http, address, url) = process.listen_http(&self.http, gate).await?;
        // The journal holds the source's token and the webhooks' addresses.
        DirBuilder::new().recursive(true).mode(0o700).create(data).at(data)?;
        let memory = self.board.memory.unwrap_or(DEFAULT_MEMORY);
        let config = Config { mode: Mode::Standalone, ..Config::embedded(data.into(), None, memory) };
        let coordinator = Coordinator::open(config, embedded_workers(1).await?).await?;
        let serving_http = coordinator.serve_http(http)?;
        let (connection, server) = in_process(process.draining.clone());
        let mut serving = tokio::spawn(coordinator.serve(server));

        let (client, draining) = (Client::new(connection, None, Duration::ZERO), process.draining.clone());
        let board = async {
            let id = client.submit_board(self.board.spec(&client, &self.name).await?).await?;
            client.wait_until_serving(&id).await?;
            tokio::spawn(serving_http);
            print(&format!("Board {} is at {url}\n", self.name));
            client.wait_for_board(&id).await
        };
        let until_stopped = async {
            tokio::select! {
                biased;
                () = draining.cancelled() => {}
                served = &mut serving => return Ok(served.map_err(Failure::other)??),
                failed = board => return failed,
            }
            Ok(serving.await.map_err(Failure::other)??)
        };
        process.run(address, Box::pin(until_stopped)).await
    }
}
