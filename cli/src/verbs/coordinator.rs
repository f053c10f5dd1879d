//! `groundswell coordinator`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use futures::TryFutureExt;
use groundswell_bucket::{Access, Address, Buckets};
use groundswell_coordinator::{Config, Mode, Workers};
use groundswell_rpc::is_loopback;

use crate::args::{COORDINATOR_ADDRESS, read_file, token, values};
use crate::server::{RoleTokenArgs, ServerArgs};
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct Coordinator {
    /// Where to listen for clients
    #[arg(long, env = "GROUNDSWELL_LISTEN", value_name = "ADDR", default_value = COORDINATOR_ADDRESS)]
    listen: String,

    /// Where to serve the page, and the boards as JSON [default: nowhere]
    #[arg(long, env = "GROUNDSWELL_HTTP", value_name = "ADDR")]
    http: Option<String>,

    /// The workers. A name stands for every address that it has, and is resolved again periodically
    #[arg(
        long,
        env = "GROUNDSWELL_WORKERS",
        value_name = "HOST:PORT,…",
        value_delimiter = ',',
        required = true
    )]
    workers: Vec<String>,

    /// How many workers hold each shard
    #[arg(long, env = "GROUNDSWELL_REPLICAS", value_name = "COUNT", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    replicas: u16,

    /// The id of a coordinator that is lost for good, whose workers are to serve this one; `status` shows it
    #[arg(long, env = "GROUNDSWELL_TAKE_OVER_FROM", value_name = "ID")]
    take_over_from: Option<String>,

    /// A folder that clients may name files in, as server:PATH
    #[arg(long, env = "GROUNDSWELL_DATA_ROOT", value_name = "DIR", value_delimiter = ',')]
    data_root: Vec<PathBuf>,

    /// A bucket, or a folder in one, that clients may name as s3://…; the keys come from AWS_* variables
    #[arg(long, env = "GROUNDSWELL_ALLOW_BUCKET", value_name = "BUCKET[/KEY]", value_delimiter = ',', value_parser = Address::from_allowed)]
    allow_bucket: Vec<Address>,

    #[command(flatten)]
    server: ServerArgs,

    /// The token that lets a client submit and read jobs
    #[arg(long, env = "GROUNDSWELL_TOKEN", hide_env_values = true, help_heading = "Security")]
    token: Option<String>,

    /// A file that holds the token
    #[arg(long, env = "GROUNDSWELL_TOKEN_FILE", value_name = "FILE", help_heading = "Security")]
    token_file: Option<PathBuf>,

    #[command(flatten)]
    role_tokens: RoleTokenArgs,

    /// The authority that signed the workers' certificates, in PEM [default: those that the system trusts]
    #[arg(long, env = "GROUNDSWELL_TLS_CA", value_name = "FILE", help_heading = "Security")]
    tls_ca: Option<PathBuf>,

    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The memory that jobs, watches and boards share. Past its share, a job spills to disk, and a watch or
    /// a board forgets its quietest hashtags
    #[arg(long, env = "GROUNDSWELL_MEMORY", value_name = "SIZE", default_value = "2GiB", value_parser = values::memory)]
    memory: usize,

    /// How many jobs run at once
    #[arg(long, env = "GROUNDSWELL_MAX_RUNNING", value_name = "JOBS", default_value_t = 2, value_parser = value_parser!(u16).range(1..=64))]
    max_running: u16,

    /// How many jobs may wait for their turn
    #[arg(long, env = "GROUNDSWELL_MAX_QUEUED", value_name = "JOBS", default_value_t = 1000, value_parser = value_parser!(u16).range(1..))]
    max_queued: u16,

    /// The largest file that a client may upload
    #[arg(long, env = "GROUNDSWELL_MAX_UPLOAD", value_name = "SIZE", default_value = "64GiB", value_parser = values::size)]
    max_upload: u64,

    /// How long a job and its files are kept after it ends
    #[arg(long, env = "GROUNDSWELL_KEEP_JOBS", value_name = "TIME", default_value = "7d", value_parser = values::duration)]
    keep_jobs: Duration,

    /// How long a worker may be down before its shards go to others
    #[arg(long, env = "GROUNDSWELL_WORKER_GRACE", value_name = "TIME", default_value = "10s", value_parser = values::duration)]
    worker_grace: Duration,

    /// How long a job waits for shards that no worker can answer for
    #[arg(long, env = "GROUNDSWELL_WORKER_WAIT", value_name = "TIME", default_value = "2m", value_parser = values::duration)]
    worker_wait: Duration,
}

impl Coordinator {
    pub(super) async fn run(self) -> Outcome {
        let gate = self.role_tokens.gate(token(&self.token, &self.token_file)?)?;
        let config = Config {
            data: self.server.data.clone(),
            mode: Mode::Server { data_roots: self.data_root.clone() },
            buckets: Buckets::only(self.allow_bucket.clone(), Access::from_env()),
            memory: self.limits.memory,
            replicas: self.replicas.into(),
            running_jobs: self.limits.max_running.into(),
            queued_jobs: self.limits.max_queued.into(),
            largest_upload: self.limits.max_upload,
            keep_jobs: self.limits.keep_jobs,
            worker_grace: self.limits.worker_grace,
            worker_wait: self.limits.worker_wait,
        };
        let workers = self.workers()?;
        let (process, server, address) = self.server.listen(&self.listen, gate, "--token-file").await?;
        let coordinator = groundswell_coordinator::Coordinator::open(config, workers).await?;
        if let Some(listen) = &self.http {
            let (http, _, url) = process.listen_http(listen, server.gate.clone()).await?;
            tokio::spawn(coordinator.serve_http(http)?);
            tracing::info!(url, "serving the page");
        }
        process.run(address, Box::pin(coordinator.serve(server).err_into())).await
    }

    /// Workers on other machines need TLS and a token, unless the operator says otherwise.
    fn workers(&self) -> Outcome<Workers> {
        let mut is_exposed = false;
        for name in &self.workers {
            let host = name
                .rsplit_once(':')
                .filter(|(host, port)| !host.contains('/') && port.parse::<u16>().is_ok());
            let (host, _) =
                host.ok_or_else(|| Failure::wrong_call(format!("write the worker {name:?} as HOST:PORT")))?;
            is_exposed |= !is_loopback(host) && !self.server.insecure;
        }
        let token = self.server.worker_token()?;
        if is_exposed && token.is_none() {
            return Err(Failure::wrong_call(
                "workers on other machines need TLS and a token: give --worker-token-file and --tls-ca, or --insecure on a \
                 network that you trust",
            ));
        }
        let authority = self.tls_ca.as_deref().map(read_file).transpose()?;
        Ok(Workers::Remote {
            names: self.workers.clone(),
            tls: is_exposed || authority.is_some(),
            authority,
            token,
            takes_over_from: self.take_over_from.clone(),
        })
    }
}
