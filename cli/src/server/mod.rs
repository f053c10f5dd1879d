//! What the verbs that serve have in common: listening safely, and draining on a signal.

mod admin;
mod listen;
mod process;
mod tokens;

use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;
use groundswell_rpc::{Gate, Server, Token};

pub(crate) use process::{Process, ProcessArgs};
pub(crate) use tokens::RoleTokenArgs;

use crate::Outcome;
use crate::args::token;

pub(crate) const WORKER_ADDRESS: &str = "127.0.0.1:7401";

#[derive(Args)]
pub(crate) struct ServerArgs {
    /// The folder to keep everything in
    #[arg(long, env = "GROUNDSWELL_DATA", value_name = "DIR")]
    pub(crate) data: PathBuf,

    #[command(flatten)]
    process: ProcessArgs,

    /// The token that workers ask of the coordinator
    #[arg(
        long,
        env = "GROUNDSWELL_WORKER_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        help_heading = "Security"
    )]
    worker_token: Option<String>,

    /// A file that holds it
    #[arg(long, env = "GROUNDSWELL_WORKER_TOKEN_FILE", value_name = "FILE", help_heading = "Security")]
    worker_token_file: Option<PathBuf>,

    /// Allow connections between machines without TLS or without a token
    #[arg(long, env = "GROUNDSWELL_INSECURE", value_parser = BoolishValueParser::new(), help_heading = "Security")]
    pub(crate) insecure: bool,
}

impl ServerArgs {
    pub(crate) fn worker_token(&self) -> Outcome<Option<Token>> {
        token(&self.worker_token, &self.worker_token_file)
    }

    /// Listens, lets `open` get ready and return the serving, and runs that until a signal drains it.
    /// `token_flag` is the flag that closes the gate, for the message when it is open.
    pub(crate) async fn run<Serving: Future<Output = Outcome>>(
        &self,
        listen: &str,
        (gate, token_flag): (Gate, &str),
        open: impl AsyncFnOnce(Server, &Process) -> Outcome<Serving>,
    ) -> Outcome {
        let process = self.process.start(self.insecure).await?;
        let (listener, address) = process.listen(listen, &gate, token_flag).await?;
        let serving = open(
            Server { listener: process.grpc_listener(listener), gate, draining: process.draining.clone() },
            &process,
        )
        .await?;
        process.run(address, serving).await
    }
}
