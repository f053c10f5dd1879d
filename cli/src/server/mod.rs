//! What the verbs that serve have in common: listening safely, and draining on a signal.

mod admin;
mod listen;
mod process;
mod tokens;

use std::net::SocketAddr;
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

    /// A file that holds the worker token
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

    /// Starts the process and opens its gRPC port. If the gate needs a token and has none, the error names
    /// `token_flag`.
    pub(crate) async fn listen(
        &self,
        listen: &str,
        gate: Gate,
        token_flag: &str,
    ) -> Outcome<(Process, Server, SocketAddr)> {
        let process = self.process.start(self.insecure).await?;
        let (listener, address) = process.listen(listen, &gate, token_flag).await?;
        let server =
            Server { listener: process.grpc_listener(listener), gate, draining: process.draining.clone() };
        Ok((process, server, address))
    }
}
