//! ClusterService.

use groundswell_proto::VERSION;
use groundswell_proto::v1::cluster_service_server::ClusterService;
use groundswell_proto::v1::{GetStatusRequest, GetStatusResponse, Job};
use tonic::{Request, Response};

use super::{Api, Reply, require_client, status_of};

const NEWEST_JOBS: usize = 20;

#[tonic::async_trait]
impl ClusterService for Api {
    async fn get_status(&self, request: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        require_client(&request)?;
        let (graphs, core) = (self.graphs().await, &self.0);
        let queue = core.jobs.status();
        let (running, queued) = {
            let queue = queue.borrow();
            (Vec::from_iter(queue.running.keys().rev().cloned()), queue.waiting.len())
        };
        let mut jobs = core.jobs.list(None, NEWEST_JOBS).map_err(status_of)?;
        let oldest = jobs.last().map(|job| job.id.clone()).unwrap_or_default();
        let older = running.iter().filter(|id| **id < oldest).filter_map(|id| core.jobs.get(id).ok());
        jobs.extend(older.map(|job| Job { output: String::new(), ..job }));
        Ok(Response::new(GetStatusResponse {
            version: VERSION.into(),
            free_bytes: core.jobs.store().free_bytes(),
            workers: core.roster.view().describe(),
            graphs,
            jobs,
            queued_jobs: queued as u32,
            boards: core.boards.describe(),
        }))
    }
}
