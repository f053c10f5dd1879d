//! The boards over HTTP: the public API as JSON, alerts as server-sent events, and the page.
//!
//! The same port speaks gRPC for boards and for the cluster's status, so `serve` alone needs only one.

mod body;
mod browser;
mod connections;
mod endpoints;
mod failure;
mod openapi;
mod page;
mod session;

use std::future::ready;
use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use groundswell_core::{IoContext, Result};
use groundswell_proto::v1::{board_service_server, cluster_service_server};
use groundswell_rpc::Gate;
use tokio::net::TcpListener;
use tonic::Status;
use tonic::service::interceptor::InterceptedService;

use crate::Core;
use crate::api::{Api, board_service};
use failure::Failure;
use session::Sessions;

/// What the HTTP server needs from whoever starts it.
pub struct HttpServer {
    /// Where to take connections from.
    pub listener: TcpListener,
    /// Its certificate chain and private key, in PEM, if it speaks TLS.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
    /// Who may call.
    pub gate: Gate,
    /// Gives the text of /metrics.
    pub metrics: Arc<dyn Fn() -> String + Send + Sync>,
}

pub(crate) fn serve(core: Arc<Core>, server: HttpServer) -> Result<impl Future<Output = ()> + use<>> {
    let HttpServer { listener, identity, gate, metrics } = server;
    let address = listener.local_addr().at("the HTTP port")?;
    let tls = identity.map(|(chain, key)| connections::tls(&chain, &key)).transpose()?;
    let (api, sessions) = (Api(core), Arc::new(Sessions::new(gate.clone(), address.port(), tls.is_some())));

    let endpoints = endpoints::all();
    let description = openapi::describe(&endpoints)?.to_string();
    let mut calls = Router::new().route("/metrics", get(move || ready(metrics())));
    for endpoint in endpoints {
        calls = calls.route(endpoint.path, endpoint.handler);
    }
    let status = cluster_service_server::ClusterServiceServer::new(api.clone());
    let grpc_path = |service: &str| format!("/{service}/{{method}}");
    let calls = calls
        .route_layer(from_fn_with_state(sessions.clone(), session::authenticate))
        .with_state(api.clone())
        .merge(session::routes(sessions))
        .route(
            "/v1/openapi.json",
            get(move || ready(([(CONTENT_TYPE, "application/json")], description.clone()))),
        )
        .route_service(&grpc_path(board_service_server::SERVICE_NAME), board_service(api, gate.clone()))
        .route_service(
            &grpc_path(cluster_service_server::SERVICE_NAME),
            InterceptedService::new(status, gate.clone()),
        )
        .route_layer(from_fn(browser::refuse_other_sites));

    let needs_local_host = gate.is_open() && address.ip().is_loopback();
    let unknown =
        || ready(Failure::from(Status::not_found("there is no such path; /v1/openapi.json lists them")));
    let routes = page::routes().merge(calls).fallback(unknown);
    let routes = routes.layer(from_fn_with_state(needs_local_host, browser::protect));
    Ok(connections::serve(listener, tls, routes))
}
