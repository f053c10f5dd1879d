//! The listening end of a connection.

use std::time::Duration;

use futures::StreamExt;
use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{self, Identity, ServerTlsConfig};
use tonic_health::ServingStatus;
use tower::util::MapRequestLayer;

use crate::{CONNECTION_WINDOW, FRAME_BYTES, Gate, STREAM_WINDOW, reflection};

/// A caller that is silent for this long is pinged, and after as long again, dropped.
const TIMEOUT: Duration = Duration::from_secs(30);
const CALLS_ON_A_CONNECTION: u32 = 256;

/// Where a server takes its connections from.
pub enum Listener {
    /// A port, with the certificate to show if it speaks TLS.
    Tcp(TcpListener, Option<Identity>),
    /// The other end of [`crate::Dial::in_process`].
    InProcess(mpsc::Receiver<DuplexStream>),
}

/// What a server needs from whoever starts it.
pub struct Server {
    /// Where to take connections from.
    pub listener: Listener,
    /// Who may call. Health checks need no token.
    pub gate: Gate,
    /// Tells it to stop taking work, and to finish what it has.
    pub draining: CancellationToken,
}

impl Server {
    /// Serves `routes`, which are the `services` behind the gate, with standard health and with
    /// reflection on `descriptors`. Returns when `stop` has completed and so have the calls under way.
    pub async fn serve(
        self,
        routes: Routes,
        services: &[&'static str],
        descriptors: Option<&'static [u8]>,
        stop: impl Future<Output = ()>,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let mut builder = transport::Server::builder()
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            .max_concurrent_streams(CALLS_ON_A_CONNECTION);
        let (listener, identity) = match self.listener {
            Listener::Tcp(listener, identity) => (listener, identity),
            Listener::InProcess(accepted) => {
                let incoming = ReceiverStream::new(accepted).map(std::io::Result::Ok);
                return Ok(builder.add_routes(routes).serve_with_incoming_shutdown(incoming, stop).await?);
            }
        };

        let (health, health_service) = tonic_health::server::health_reporter();
        let mut routes = routes.add_service(health_service);
        if let Some(descriptors) = descriptors {
            routes = reflection::add_to(routes, descriptors, &self.gate)?;
        }
        let stopping = CancellationToken::new();
        let report = async |status| {
            for service in services.iter().chain(&[""]) {
                health.set_service_status(service, status).await;
            }
        };
        report(ServingStatus::Serving).await;
        let stop = async {
            self.draining.cancelled().await;
            report(ServingStatus::NotServing).await;
            stop.await;
            // Calls for reflection and calls that watch the health have no end of their own, and would delay the stop.
            stopping.cancel();
            for service in services.iter().chain(&[""]) {
                health.clone().clear_service_status(service).await;
            }
        };

        builder = builder.http2_keepalive_interval(Some(TIMEOUT)).http2_keepalive_timeout(Some(TIMEOUT));
        if let Some(identity) = identity {
            builder = builder.tls_config(ServerTlsConfig::new().identity(identity).timeout(TIMEOUT))?;
        }
        let token = stopping.clone();
        let mut builder =
            builder.layer(MapRequestLayer::new(move |request| reflection::end_at(&token, request)));
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        Ok(builder.add_routes(routes).serve_with_incoming_shutdown(incoming, stop).await?)
    }
}
