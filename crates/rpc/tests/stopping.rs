//! A server stops although a client keeps a call open.

use std::time::Duration;

use futures::{StreamExt, stream};
use groundswell_rpc::{Dial, Gate, Listener, Server};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

#[tokio::test]
async fn an_idle_call_for_reflection_does_not_delay_a_stop() {
    let (listener, draining) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), CancellationToken::new());
    let connection = Dial::default().connect(&listener.local_addr().unwrap().to_string()).unwrap();
    let server =
        Server { listener: Listener::Tcp(listener, None), gate: Gate::default(), draining: draining.clone() };
    let serving = server.serve(Routes::default(), &[], Some(&[]), async {});
    let calling = async {
        let message_request = Some(MessageRequest::ListServices(String::new()));
        let request = ServerReflectionRequest { message_request, host: String::new() };
        let requests = stream::iter([request]).chain(stream::pending());
        let mut client = ServerReflectionClient::new(connection);
        let mut answers = client.server_reflection_info(requests).await.unwrap().into_inner();
        assert!(answers.message().await.unwrap().is_some());
        draining.cancel();
        assert!(answers.message().await.unwrap().is_none());
    };
    let both = async { tokio::join!(serving, calling).0 };
    tokio::time::timeout(Duration::from_secs(60), both).await.unwrap().unwrap();
}
