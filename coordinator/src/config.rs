//! What an operator, or a command that embeds the coordinator, decides.

use std::path::PathBuf;
use std::time::Duration;

use groundswell_bucket::{Access, Buckets};
use groundswell_rpc::{Connection, Token};

/// A coordinator's settings.
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder for the journal, uploads, jobs' files and graphs.
    pub data: PathBuf,
    /// Whom it works for.
    pub mode: Mode,
    /// The buckets that jobs may name.
    pub buckets: Buckets,
    /// Bytes that jobs, watches and boards hold between them. A job's follows and posts spill to disk past its share.
    pub memory: usize,
    /// How many workers hold each shard.
    pub replicas: usize,
    /// How many jobs run at once.
    pub running_jobs: usize,
    /// How many jobs may wait for their turn.
    pub queued_jobs: usize,
    /// The largest upload, in bytes.
    pub largest_upload: u64,
    /// How long a job and its files are kept after it ends.
    pub keep_jobs: Duration,
    /// How long a worker may be down before its shards go to others.
    pub worker_grace: Duration,
    /// How long a job waits for a shard that no worker can answer for.
    pub worker_wait: Duration,
}

/// Whom a coordinator works for.
#[derive(Clone, Debug)]
pub enum Mode {
    /// Clients, who may name only files under the data roots. Everything acknowledged is synced.
    Server {
        /// The folders that clients may read from.
        data_roots: Vec<PathBuf>,
    },
    /// The command that it runs inside, which may name any file. Only its named graphs are synced.
    Embedded {
        /// Where named graphs are kept, if anywhere.
        graph_folder: Option<PathBuf>,
    },
    /// `serve` without a cluster, which may name any file. Everything acknowledged is synced. The board in the
    /// journal resumes only once the command has submitted it again, since its flags may have changed.
    Standalone,
}

/// How to find the workers.
pub enum Workers {
    /// By name, looked up again and again.
    Remote {
        /// Each is `HOST:PORT`, and stands for a worker at every address that the host has.
        names: Vec<String>,
        /// Whether they speak TLS, with certificates for those hosts.
        tls: bool,
        /// The authority that signed those, in PEM. By default, those that the system trusts.
        authority: Option<Vec<u8>>,
        /// The token that they ask for.
        token: Option<Token>,
        /// The id of a lost coordinator that they may still belong to.
        takes_over_from: Option<String>,
    },
    /// In this process, reading the coordinator's own shard files.
    Embedded(Vec<Connection>),
}

impl Config {
    /// The settings of a coordinator that runs one job for the command that it is in.
    pub fn embedded(scratch: PathBuf, graph_folder: Option<PathBuf>, memory: usize) -> Self {
        Self {
            data: scratch,
            mode: Mode::Embedded { graph_folder },
            buckets: Buckets::any(Access::from_env()),
            memory,
            replicas: 1,
            running_jobs: 1,
            queued_jobs: 1,
            largest_upload: u64::MAX,
            keep_jobs: Duration::from_secs(u32::MAX.into()),
            worker_grace: Duration::ZERO,
            worker_wait: Duration::from_secs(60),
        }
    }

    pub(crate) fn is_server(&self) -> bool {
        matches!(self.mode, Mode::Server { .. })
    }

    /// Whether its jobs outlive this process.
    pub(crate) fn is_durable(&self) -> bool {
        !matches!(self.mode, Mode::Embedded { .. })
    }

    pub(crate) fn boards_folder(&self) -> PathBuf {
        self.data.join("boards")
    }

    /// Whether the stored graphs outlive this process.
    pub(crate) fn keeps_graphs(&self) -> bool {
        !matches!(self.mode, Mode::Embedded { graph_folder: None })
    }

    /// The folder that holds the graphs and their catalog.
    pub(crate) fn graph_folder(&self) -> &PathBuf {
        match &self.mode {
            Mode::Embedded { graph_folder: Some(graph_folder) } => graph_folder,
            _ => &self.data,
        }
    }
}
