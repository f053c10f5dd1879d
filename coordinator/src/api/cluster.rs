//! ClusterService.

use std::collections::BTreeSet;

use groundswell_proto::VERSION;
use groundswell_proto::v1::cluster_service_server::ClusterService;
use groundswell_proto::v1::*;
use tonic::{Request, Response};

use super::{Api, Replies, Reply, backups, reply, require_admin, require_client, status_of};
use crate::last_success;

const NEWEST_JOBS: usize = 20;

#[tonic::async_trait]
impl ClusterService for Api {
    type CreateBackupStream = Replies<CreateBackupResponse>;

    async fn get_status(&self, request: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        require_client(&request)?;
        let (graphs, core) = (self.graphs().await, &self.0);
        let queue = core.jobs.status();
        let (active, queued) = {
            let queue = queue.borrow();
            let active = BTreeSet::from_iter(queue.running.keys().chain(queue.boards.values()).cloned());
            (active, queue.waiting.len())
        };
        let mut jobs = core.jobs.list(None, NEWEST_JOBS).map_err(status_of)?;
        let oldest = jobs.last().map(|job| job.id.clone()).unwrap_or_default();
        let older = active.iter().rev().filter(|id| **id < oldest).filter_map(|id| core.jobs.get(id).ok());
        jobs.extend(older.map(|job| Job { output: String::new(), ..job }));
        Ok(Response::new(GetStatusResponse {
            version: VERSION.into(),
            free_bytes: core.jobs.store().free_bytes(),
            workers: core.roster.view().describe(),
            graphs,
            jobs,
            queued_jobs: queued as u32,
            boards: core.boards.describe(),
            watches: core.watches.describe(),
            replicas: core.config.replicas as u32,
            last_backup_time: last_success::get(core.jobs.store(), last_success::BACKUP)
                .map_err(status_of)?,
        }))
    }

    async fn create_backup(&self, request: Request<CreateBackupRequest>) -> Reply<Self::CreateBackupStream> {
        require_admin(&request)?;
        reply(backups::create(&self.0).await)
    }

    async fn confirm_backup(&self, request: Request<ConfirmBackupRequest>) -> Reply<ConfirmBackupResponse> {
        require_admin(&request)?;
        reply(backups::confirm(&self.0, request.get_ref().time).await.map(|()| ConfirmBackupResponse {}))
    }
}
