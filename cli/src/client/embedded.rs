//! A coordinator and its workers inside this process, joined by pipes in memory.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use groundswell_coordinator::{Config, Coordinator, Workers};
use groundswell_core::IoContext;
use groundswell_rpc::{Connection, Dial, Gate, Server};
use groundswell_worker::{Storage, Worker};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::args::TargetArgs;
use crate::{Failure, Outcome};

/// How long a cancelled job gets to notice. One that is reading a silent pipe never will.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Embedded {
    scratch: TempDir,
    draining: CancellationToken,
    coordinator: JoinHandle<groundswell_core::Result<()>>,
}

impl Embedded {
    pub(super) async fn start(target: &TargetArgs) -> Outcome<(Self, Connection)> {
        let mut scratch = tempfile::Builder::new();
        let scratch = scratch
            .prefix("groundswell-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .at(std::env::temp_dir())?;

        let config = Config::embedded(scratch.path().into(), target.data.clone(), target.memory);
        let coordinator = Coordinator::open(config, embedded_workers(target.workers).await?).await?;
        let draining = CancellationToken::new();
        let (connection, server) = in_process(draining.clone());
        Ok((Self { scratch, draining, coordinator: tokio::spawn(coordinator.serve(server)) }, connection))
    }

    /// Stops the coordinator and removes its files.
    pub(super) async fn stop(self) {
        self.draining.cancel();
        tokio::time::timeout(STOP_TIMEOUT, self.coordinator).await.ok();
        // A job that is still stopping may add a file meanwhile, so dropping the folder tries once more.
        fs::remove_dir_all(self.scratch.path()).ok();
    }
}

pub(crate) async fn embedded_workers(count: u8) -> Outcome<Workers> {
    let mut workers = Vec::new();
    for _ in 0..count {
        let (connection, server) = in_process(CancellationToken::new());
        tokio::spawn(Worker::open(Storage::Shared).await.map_err(Failure::other)?.serve(server));
        workers.push(connection);
    }
    Ok(Workers::Embedded(workers))
}

pub(crate) fn in_process(draining: CancellationToken) -> (Connection, Server) {
    let (connection, listener) = Dial::in_process();
    (connection, Server { listener, gate: Gate::default(), draining })
}
