//! `groundswell worker`.

use clap::Args;
use futures::TryFutureExt;
use groundswell_rpc::Gate;
use groundswell_worker::Storage;

use crate::server::{ServerArgs, WORKER_ADDRESS};
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct Worker {
    /// Where to listen for the coordinator
    #[arg(long, env = "GROUNDSWELL_LISTEN", value_name = "ADDR", default_value = WORKER_ADDRESS)]
    listen: String,

    #[command(flatten)]
    server: ServerArgs,
}

impl Worker {
    pub(super) async fn run(self) -> Outcome {
        let gate = Gate { admin: self.server.worker_token()?, ..Gate::default() };
        let (process, server, address) =
            self.server.listen(&self.listen, gate, "--worker-token-file").await?;
        let worker = groundswell_worker::Worker::open(Storage::Folder(self.server.data))
            .await
            .map_err(Failure::other)?;
        let serving =
            worker.serve(server).map_err(|error| Failure::other(format!("cannot serve: {error:?}")));
        process.run(address, Box::pin(serving)).await
    }
}
