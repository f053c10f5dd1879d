//! `groundswell worker`.

use clap::Args;
use futures::TryFutureExt;
use groundswell_rpc::Gate;
use groundswell_worker::Storage;

use crate::server::{Process, ServerArgs, WORKER_ADDRESS};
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
        let open = async |server, _: &Process| {
            let worker = groundswell_worker::Worker::open(Storage::Folder(self.server.data.clone())).await;
            Ok(worker
                .map_err(Failure::other)?
                .serve(server)
                .map_err(|error| Failure::other(format!("cannot serve: {error:?}"))))
        };
        self.server.run(&self.listen, (gate, "--worker-token-file"), open).await
    }
}
