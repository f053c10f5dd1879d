//! Accepts connections, with or without TLS, and speaks HTTP/1.1 or HTTP/2 on each.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use groundswell_core::{Error, Result};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

/// Connections past this many are closed at once.
const MAX_CONNECTIONS: usize = 10_000;
/// How long a caller may take over a handshake, the head of a request or a ping.
const TIMEOUT: Duration = Duration::from_secs(30);
/// Accepting fails when the process is out of file descriptors, and would fail again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(super) fn tls(chain: &[u8], key: &[u8]) -> Result<TlsAcceptor> {
    let configure = || -> Result<_, Box<dyn std::error::Error>> {
        let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>()?;
        let builder = rustls::ServerConfig::builder_with_provider(groundswell_rpc::tls_provider().into());
        let builder = builder.with_safe_default_protocol_versions()?.with_no_client_auth();
        Ok(builder.with_single_cert(chain, PrivateKeyDer::from_pem_slice(key)?)?)
    };
    let mut config =
        configure().map_err(|error| Error::BadInput(format!("check --tls-cert and --tls-key: {error}")))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

/// Dropping the future closes every connection.
pub(super) async fn serve(listener: TcpListener, tls: Option<TlsAcceptor>, routes: Router) {
    let mut connections = JoinSet::new();
    loop {
        let accepted = listener.accept().await;
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok((stream, _)) if connections.len() < MAX_CONNECTIONS => {
                connections.spawn(secure_and_serve(stream, tls.clone(), routes.clone()));
            }
            Ok(_) => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn secure_and_serve(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Router) {
    stream.set_nodelay(true).ok();
    if timeout(TIMEOUT, stream.readable()).await.is_err() {
        return;
    }
    let Some(tls) = tls else { return serve_connection(stream, routes).await };
    if let Ok(Ok(stream)) = timeout(TIMEOUT, tls.accept(stream)).await {
        serve_connection(stream, routes).await;
    }
}

async fn serve_connection(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, routes: Router) {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(TIMEOUT);
    builder.http2().timer(TokioTimer::new()).keep_alive_interval(TIMEOUT).keep_alive_timeout(TIMEOUT);
    builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).await.ok();
}
