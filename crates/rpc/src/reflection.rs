//! gRPC reflection, by which tools such as grpcurl learn the API.

use futures::StreamExt;
use http_body_util::{BodyStream, StreamBody};
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codegen::http::Request;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic_reflection::server::{Builder, Error};

use crate::Gate;

/// Adds both versions of the reflection service, behind the gate.
pub(crate) fn add_to(routes: Routes, descriptors: &'static [u8], gate: &Gate) -> Result<Routes, Error> {
    let builder = || {
        Builder::configure()
            .register_encoded_file_descriptor_set(descriptors)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET)
            .include_reflection_service(false)
    };
    Ok(routes
        .add_service(InterceptedService::new(builder().build_v1()?, gate.clone()))
        .add_service(InterceptedService::new(builder().build_v1alpha()?, gate.clone())))
}

/// Makes a call for reflection end when `stopping` is cancelled. A tool may keep one open for as long as it runs.
pub(crate) fn end_at(stopping: &CancellationToken, request: Request<Body>) -> Request<Body> {
    if !request.uri().path().starts_with("/grpc.reflection.") {
        return request;
    }
    let stopped = stopping.clone().cancelled_owned();
    request.map(|body| Body::new(StreamBody::new(BodyStream::new(body).take_until(stopped))))
}
