//! JobService.

use std::time::Duration;

use futures::stream::{self, StreamExt, TryStreamExt};
use groundswell_core::{Error, IoContext};
use groundswell_proto::v1::job_service_server::JobService;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::*;
use groundswell_rpc::pieces;
use tonic::{Request, Response, Status};

use super::{Api, Replies, Reply, items_on_page, reply, require_admin, status_of};
use crate::jobs::admit;
use crate::stages::GRAPH_COMMANDS;

const MAX_PAGE_SIZE: u32 = 500;

/// How often a watcher is sent progress. A change of state is sent at once.
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[tonic::async_trait]
impl JobService for Api {
    type WatchJobStream = Replies<WatchJobResponse>;
    type FetchResultsStream = Replies<FetchResultsResponse>;

    async fn submit_job(&self, request: Request<SubmitJobRequest>) -> Reply<SubmitJobResponse> {
        if let Some(JobSpec { kind: Some(Kind::LoadGraph(_) | Kind::UpdateGraph(_) | Kind::Serve(_)) }) =
            request.get_ref().spec
        {
            require_admin(&request)?;
        }
        let SubmitJobRequest { request_id, spec, publish_to } = request.into_inner();
        let kind = spec
            .and_then(|spec| spec.kind)
            .ok_or_else(|| Status::invalid_argument("the spec has no kind"))?;
        reply(admit(&self.0, request_id, kind, publish_to).await)
    }

    async fn get_job(&self, request: Request<GetJobRequest>) -> Reply<GetJobResponse> {
        reply(self.0.jobs.get(&request.get_ref().id).map(|job| GetJobResponse { job: Some(job) }))
    }

    async fn list_jobs(&self, request: Request<ListJobsRequest>) -> Reply<ListJobsResponse> {
        let ListJobsRequest { page_size, page_token } = request.into_inner();
        let size = items_on_page(page_size, MAX_PAGE_SIZE);
        let before = Some(page_token.as_str()).filter(|token| !token.is_empty());
        let mut jobs = self.0.jobs.list(before, size + 1).map_err(status_of)?;
        let next_page_token = if jobs.len() > size { jobs[size - 1].id.clone() } else { String::new() };
        jobs.truncate(size);
        Ok(Response::new(ListJobsResponse { jobs, next_page_token }))
    }

    async fn watch_job(&self, request: Request<WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        let start = (self.0.clone(), self.0.jobs.status(), request.into_inner().id, None::<Job>);
        let changes = stream::try_unfold(start, async |(core, mut queue, id, last_sent)| {
            while !last_sent.as_ref().is_some_and(Job::has_ended) {
                if last_sent.is_some() {
                    tokio::time::timeout(PROGRESS_EVERY, queue.changed()).await.ok();
                }
                // A draining coordinator starts no job, so one that is not running now cannot end before the stop.
                let is_suspended = core.draining.is_cancelled() && !queue.borrow().running.contains_key(&id);
                let job = Some(core.jobs.get(&id)?);
                if job != last_sent {
                    return Ok(Some((WatchJobResponse { job: job.clone() }, (core, queue, id, job))));
                }
                if is_suspended {
                    return Err(Error::Unavailable(
                        "the coordinator is shutting down; the job stays queued".into(),
                    ));
                }
            }
            Ok(None)
        });
        Ok(Response::new(changes.map_err(status_of).boxed()))
    }

    async fn cancel_job(&self, request: Request<CancelJobRequest>) -> Reply<CancelJobResponse> {
        let needs_admin = |job: Job| GRAPH_COMMANDS.contains(&job.kind.as_str()) || !job.board.is_empty();
        if self.0.jobs.get(&request.get_ref().id).is_ok_and(needs_admin) {
            require_admin(&request)?;
        }
        let cancelled = self.0.jobs.cancel(request.into_inner().id).await;
        reply(cancelled.map(|job| CancelJobResponse { job: Some(job) }))
    }

    async fn fetch_results(&self, request: Request<FetchResultsRequest>) -> Reply<Self::FetchResultsStream> {
        let job = self.0.jobs.get(&request.get_ref().id).map_err(status_of)?;
        if !job.has_ended() {
            return Err(Status::failed_precondition(format!("job {} has not ended yet", job.id)));
        }
        // All are opened first, so that the job's expiry cannot cut the stream short.
        let mut files = Vec::new();
        for name in &job.files {
            let path = self.0.jobs.results(&job).join(name);
            let file = tokio::fs::File::open(path).await.at(name).map_err(status_of)?;
            let name = name.clone();
            // The empty piece announces a file that may itself be empty.
            let pieces = stream::iter([Ok(Default::default())]).chain(pieces(file));
            files.push(
                pieces
                    .map(move |data| Ok(FetchResultsResponse { data: data.at(&name)?, file: name.clone() })),
            );
        }
        Ok(Response::new(stream::iter(files).flatten().map_err(status_of).boxed()))
    }

    async fn discard_state(&self, request: Request<DiscardStateRequest>) -> Reply<DiscardStateResponse> {
        reply(self.0.jobs.discard_state(request.into_inner().id).await.map(|()| DiscardStateResponse {}))
    }

    async fn delete_job(&self, request: Request<DeleteJobRequest>) -> Reply<DeleteJobResponse> {
        if self.0.jobs.get(&request.get_ref().id).is_ok_and(|job| !job.board.is_empty()) {
            require_admin(&request)?;
        }
        reply(self.0.jobs.delete(request.into_inner().id).await.map(|()| DeleteJobResponse {}))
    }
}
