//! What `worker` and `coordinator` have in common: listening safely, and draining on a signal.

mod admin;
mod listen;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use groundswell_proto::VERSION;
use groundswell_rpc::{Gate, Listener, Server, Token};
use tokio_util::sync::CancellationToken;
use tonic::transport::Identity;

use crate::args::{read_file, token, values};
use crate::signals::Signals;
use crate::{Failure, Outcome};
use admin::Admin;
use listen::{bind, resolve};

pub(crate) const WORKER_ADDRESS: &str = "127.0.0.1:7401";

#[derive(Args)]
pub(crate) struct ServerArgs {
    /// The folder to keep everything in
    #[arg(long, env = "GROUNDSWELL_DATA", value_name = "DIR")]
    pub(crate) data: PathBuf,

    /// Where to serve /metrics, /livez and /readyz, in plain HTTP [default: nowhere]
    #[arg(long, env = "GROUNDSWELL_ADMIN_LISTEN", value_name = "ADDR")]
    admin_listen: Option<String>,

    /// How long to go on with the work under way after SIGTERM
    #[arg(long, env = "GROUNDSWELL_DRAIN_TIMEOUT", value_name = "TIME", default_value = "20s", value_parser = values::duration)]
    drain_timeout: Duration,

    /// This server's certificate chain, in PEM
    #[arg(
        long,
        env = "GROUNDSWELL_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key",
        help_heading = "Security"
    )]
    tls_cert: Option<PathBuf>,

    /// Its private key, in PEM
    #[arg(
        long,
        env = "GROUNDSWELL_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert",
        help_heading = "Security"
    )]
    tls_key: Option<PathBuf>,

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
        open: impl AsyncFnOnce(Server) -> Outcome<Serving>,
    ) -> Outcome {
        let mut signals = Signals::catch()?;
        let identity = match self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            Some((certificate, key)) => Some(Identity::from_pem(read_file(certificate)?, read_file(key)?)),
            None => None,
        };
        let addresses = resolve(listen).await?;
        let is_exposed = addresses.iter().any(|address| !address.ip().is_loopback());
        if is_exposed && !self.insecure && (identity.is_none() || gate.is_open()) {
            return Err(Failure::wrong_call(format!(
                "other machines can reach {listen}, so it needs TLS and a token: give --tls-cert, --tls-key and \
                 {token_flag}, or --insecure on a network that you trust"
            )));
        }
        let (listener, address) = bind(&addresses).await?;
        let draining = CancellationToken::new();
        let admin = Admin::start(self.admin_listen.as_deref(), draining.clone()).await?;

        let serving =
            open(Server { listener: Listener::Tcp(listener, identity), gate, draining: draining.clone() })
                .await?;
        admin.set_ready();
        tracing::info!(%address, version = VERSION, "listening");
        let mut serving = std::pin::pin!(serving);
        tokio::select! {
            outcome = &mut serving => return outcome,
            _ = signals.next() => tracing::info!("draining"),
        }
        draining.cancel();
        tokio::select! {
            outcome = &mut serving => outcome?,
            () = tokio::time::sleep(self.drain_timeout) => tracing::warn!("out of time; leaving work unfinished"),
            _ = signals.next() => tracing::warn!("told again to stop; leaving work unfinished"),
        }
        tracing::info!("stopped");
        Ok(())
    }
}
