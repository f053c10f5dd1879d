//! A server process: it opens its ports, serves, and drains on a signal.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use futures::future::LocalBoxFuture;
use groundswell_coordinator::HttpServer;
use groundswell_proto::VERSION;
use groundswell_rpc::{Gate, Listener};
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::Identity;

use super::admin::{Admin, record_metrics};
use super::listen::{bind, resolve};
use crate::args::{read_file, values};
use crate::signals::Signals;
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct ProcessArgs {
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
}

pub(crate) struct Process {
    pub(crate) draining: CancellationToken,
    signals: Signals,
    /// The certificate chain and the private key.
    identity: Option<(Vec<u8>, Vec<u8>)>,
    is_insecure: bool,
    drain_timeout: Duration,
    metrics: PrometheusHandle,
    admin: Admin,
}

impl ProcessArgs {
    pub(crate) async fn start(&self, is_insecure: bool) -> Outcome<Process> {
        let signals = Signals::catch()?;
        let identity = match self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            Some((certificate, key)) => Some((read_file(certificate)?, read_file(key)?)),
            None => None,
        };
        let (draining, metrics) = (CancellationToken::new(), record_metrics()?);
        let admin = Admin::start(self.admin_listen.as_deref(), metrics.clone(), draining.clone()).await?;
        Ok(Process {
            draining,
            signals,
            identity,
            is_insecure,
            drain_timeout: self.drain_timeout,
            metrics,
            admin,
        })
    }
}

impl Process {
    /// Opens a port. One that other machines can reach needs TLS and a token, which `token_flag` would give.
    pub(super) async fn listen(
        &self,
        listen: &str,
        gate: &Gate,
        token_flag: &str,
    ) -> Outcome<(TcpListener, SocketAddr)> {
        let addresses = resolve(listen).await?;
        let is_exposed = addresses.iter().any(|address| !address.ip().is_loopback());
        if is_exposed && !self.is_insecure && (self.identity.is_none() || gate.is_open()) {
            return Err(Failure::wrong_call(format!(
                "other machines can reach {listen}, so it needs TLS and a token: give --tls-cert, --tls-key and \
                 {token_flag}, or --insecure on a network that you trust"
            )));
        }
        bind(&addresses).await
    }

    pub(super) fn grpc_listener(&self, listener: TcpListener) -> Listener {
        Listener::Tcp(listener, self.identity.as_ref().map(|(chain, key)| Identity::from_pem(chain, key)))
    }

    /// Opens the port for the page and the boards, and also returns its address and the page's URL.
    pub(crate) async fn listen_http(
        &self,
        listen: &str,
        gate: Gate,
    ) -> Outcome<(HttpServer, SocketAddr, String)> {
        let (listener, address) = self.listen(listen, &gate, "--token-file").await?;
        let (identity, metrics) = (self.identity.clone(), self.metrics.clone());
        let url = format!("{}://{address}/", if identity.is_some() { "https" } else { "http" });
        Ok((
            HttpServer { listener, identity, gate, metrics: Arc::new(move || metrics.render()) },
            address,
            url,
        ))
    }

    /// Runs `serving` until it ends, or until a signal drains it.
    pub(crate) async fn run(
        mut self,
        address: SocketAddr,
        mut serving: LocalBoxFuture<'_, Outcome>,
    ) -> Outcome {
        self.admin.set_ready();
        tracing::info!(%address, version = VERSION, "listening");

        tokio::select! {
            outcome = &mut serving => return outcome,
            _ = self.signals.next() => tracing::info!("draining"),
        }
        self.draining.cancel();
        tokio::select! {
            outcome = &mut serving => outcome?,
            () = tokio::time::sleep(self.drain_timeout) => tracing::warn!("out of time; leaving work unfinished"),
            _ = self.signals.next() => tracing::warn!("told again to stop; leaving work unfinished"),
        }
        tracing::info!("stopped");
        Ok(())
    }
}
