//! The calling end of a connection.

use std::net::IpAddr;
use std::time::Duration;

use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Error};

use crate::token::Bearer;
use crate::{CONNECTION_WINDOW, FRAME_BYTES, Listener, STREAM_WINDOW, Token};

/// A peer that does not answer a ping within `TIMEOUT` is taken for dead, so no call hangs on it.
const PING_EVERY: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(8);

/// What a generated client is made from. It connects when first used, and again after a failure.
pub type Connection = InterceptedService<Channel, Bearer>;

/// How to check a server's certificate.
#[derive(Clone, Debug)]
pub struct Tls {
    /// The authority that signed it, in PEM. By default, those that the system trusts.
    pub authority: Option<Vec<u8>>,
    /// The name that it must be for.
    pub name: String,
}

/// The cryptography for all of the process's TLS.
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but it is what tonic uses here")]
    rustls::crypto::ring::default_provider()
}

/// Makes that the default, which HTTP and WebSocket clients need before they are built.
pub fn install_tls_provider() {
    // This fails only if a provider is installed already.
    tls_provider().install_default().ok();
}

/// How to reach a server.
#[derive(Clone, Debug, Default)]
pub struct Dial {
    /// Without this, the connection is in the clear.
    pub tls: Option<Tls>,
    /// The token to show.
    pub token: Option<Token>,
}

impl Dial {
    /// A connection to `HOST:PORT`.
    pub fn connect(self, address: &str) -> Result<Connection, Error> {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        let mut endpoint = tuned(Endpoint::from_shared(format!("{scheme}://{address}"))?)
            .connect_timeout(TIMEOUT)
            .http2_keep_alive_interval(PING_EVERY)
            .keep_alive_timeout(TIMEOUT);
        if let Some(Tls { authority, name }) = self.tls {
            let config = ClientTlsConfig::new().domain_name(name).timeout(TIMEOUT);
            endpoint = endpoint.tls_config(match authority {
                Some(pem) => config.ca_certificate(Certificate::from_pem(pem)),
                None => config.with_native_roots(),
            })?;
        }
        Ok(Connection::new(endpoint.connect_lazy(), Bearer(self.token)))
    }

    /// The two ends of a connection inside this process. With no port, nobody else can reach the server.
    pub fn in_process() -> (Connection, Listener) {
        let (dialled, accepted) = mpsc::channel(1);
        let connector = tower::service_fn(move |_| {
            let dialled = dialled.clone();
            async move {
                let (ours, theirs) = tokio::io::duplex(STREAM_WINDOW as usize);
                dialled.send(theirs).await.map_err(|_| std::io::ErrorKind::ConnectionRefused)?;
                std::io::Result::Ok(TokioIo::new(ours))
            }
        });
        let channel = tuned(Endpoint::from_static("http://embedded")).connect_with_connector_lazy(connector);
        (Connection::new(channel, Bearer(None)), Listener::InProcess(accepted))
    }
}

fn tuned(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_frame_size(FRAME_BYTES)
}

/// Whether a host's name or address stays on this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
