//! The public API, package groundswell.v1. Its services only translate: requests in, statuses out.

mod cluster;
mod forecasts;
mod graphs;
mod jobs;
mod uploads;

use std::sync::Arc;

use futures::stream::BoxStream;
use groundswell_core::{Error, Result};
use groundswell_proto::v1::{self, *};
use groundswell_rpc::{Gate, Role, Server};
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::{Code, Request, Response, Status};

use crate::Core;

/// Room for a spec that names the most files allowed, or the largest set of users.
const LARGEST_REQUEST: usize = 32 << 20;

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
struct Api(Arc<Core>);

pub(crate) async fn serve(core: &Arc<Core>, server: Server, stop: impl Future<Output = ()>) -> Result<()> {
    use cluster_service_server as cluster;
    use forecast_service_server as watches;
    use graph_service_server as graphs;
    use job_service_server as jobs;
    use upload_service_server as uploads;

    let api = || Api(core.clone());
    let gate = &server.gate;
    let routes = Routes::new(gated(cluster::ClusterServiceServer::new(api()), gate))
        .add_service(gated(
            graphs::GraphServiceServer::new(api()).max_decoding_message_size(LARGEST_REQUEST),
            gate,
        ))
        .add_service(gated(
            jobs::JobServiceServer::new(api()).max_decoding_message_size(LARGEST_REQUEST),
            gate,
        ))
        .add_service(gated(
            watches::ForecastServiceServer::new(forecasts::Watches::new(core.clone()))
                .max_decoding_message_size(LARGEST_REQUEST),
            gate,
        ))
        .add_service(gated(uploads::UploadServiceServer::new(api()), gate));
    let names = [
        cluster::SERVICE_NAME,
        graphs::SERVICE_NAME,
        jobs::SERVICE_NAME,
        uploads::SERVICE_NAME,
        watches::SERVICE_NAME,
    ];
    let served = server.serve(routes, &names, Some(v1::DESCRIPTORS), stop).await;
    served.map_err(|error| Error::Internal(format!("cannot serve: {error:?}")))
}

fn gated<Service>(service: Service, gate: &Gate) -> InterceptedService<Service, Gate> {
    InterceptedService::new(service, gate.clone())
}

/// The gRPC code of a failure.
pub fn code_of(error: &Error) -> Code {
    match error {
        Error::BadInput(_) => Code::InvalidArgument,
        Error::NotFound(_) => Code::NotFound,
        Error::Taken(_) => Code::AlreadyExists,
        Error::NotReady(_) => Code::FailedPrecondition,
        Error::Denied(_) => Code::PermissionDenied,
        Error::Full(_) => Code::ResourceExhausted,
        Error::Unavailable(_) => Code::Unavailable,
        Error::Cancelled => Code::Cancelled,
        Error::Internal(_) => Code::Internal,
    }
}

/// A failure as a gRPC status.
pub fn status_of(error: Error) -> Status {
    Status::new(code_of(&error), error.to_string())
}

fn reply<T>(result: Result<T>) -> Reply<T> {
    result.map(Response::new).map_err(status_of)
}

fn require_admin<T>(request: &Request<T>) -> Result<(), Status> {
    match request.extensions().get() {
        Some(Role::Admin) => Ok(()),
        _ => Err(Status::permission_denied("changing graphs takes the admin token")),
    }
}
