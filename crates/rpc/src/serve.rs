//! The listening end of a connection.

use std::time::Duration;

use futures::StreamExt;
use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{self, Identity, ServerTlsConfig};
use tonic_health::ServingStatus;

use crate::{CONNECTION_WINDOW, FRAME_BYTES, Gate, STREAM_WINDOW};

/// A caller that is silent for this long is pinged, and after as long again, dropped.
const SILENCE: Duration = Duration::from_secs(30);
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
            let reflection = || {
                tonic_reflection::server::Builder::configure()
                    .register_encoded_file_descriptor_set(descriptors)
                    .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                    .register_encoded_file_descriptor_set(tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET)
                    .register_encoded_file_descriptor_set(tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET)
                    .include_reflection_service(false)
            };
            routes = routes
                .add_service(InterceptedService::new(reflection().build_v1()?, self.gate.clone()))
                .add_service(InterceptedService::new(reflection().build_v1alpha()?, self.gate));
        }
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
            // This ends the calls that watch the health, which would otherwise keep the server from stopping.
            for service in services.iter().chain(&[""]) {
                health.clone().clear_service_status(service).await;
            }
        };

        builder = builder.http2_keepalive_interval(Some(SILENCE)).http2_keepalive_timeout(Some(SILENCE));
        if let Some(identity) = identity {
            builder = builder.tls_config(ServerTlsConfig::new().identity(identity).timeout(SILENCE))?;
        }
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        Ok(builder.add_routes(routes).serve_with_incoming_shutdown(incoming, stop).await?)
    }
}
