//! The public API, package groundswell.v1. Its services only translate: requests in, statuses out.

mod backups;
mod boards;
mod cluster;
mod common;
mod forecasts;
mod graphs;
mod jobs;
mod uploads;

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::v1::{self, *};
use groundswell_rpc::{Gate, Server};
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;

use crate::{Core, status_of};
pub(crate) use boards::{board_service, page_size};
pub(crate) use common::{Api, Reply};
use common::{Replies, items_on_page, reply, require_admin, require_client};

/// Room for a spec that names the most files allowed, or the largest set of users.
const LARGEST_REQUEST: usize = 32 << 20;

pub(crate) async fn serve(core: &Arc<Core>, server: Server, stop: impl Future<Output = ()>) -> Result<()> {
    use cluster_service_server as cluster;
    use forecast_service_server as watches;
    use graph_service_server as graphs;
    use job_service_server as jobs;
    use upload_service_server as uploads;

    let api = || Api(core.clone());
    let gate = &server.gate;
    let graphs = graphs::GraphServiceServer::new(api()).max_decoding_message_size(LARGEST_REQUEST);
    let jobs = jobs::JobServiceServer::new(api()).max_decoding_message_size(LARGEST_REQUEST);
    let watches = watches::ForecastServiceServer::new(forecasts::Watches::new(core.clone()))
        .max_decoding_message_size(LARGEST_REQUEST);
    let routes = Routes::new(board_service(api(), gate.clone()))
        .add_service(gated(cluster::ClusterServiceServer::new(api()), gate))
        .add_service(gated(graphs, gate))
        .add_service(gated(jobs, gate))
        .add_service(gated(uploads::UploadServiceServer::new(api()), gate))
        .add_service(gated(watches, gate));
    let names = [
        board_service_server::SERVICE_NAME,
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
