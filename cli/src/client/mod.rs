//! The client of the public API, for a cluster or for a coordinator inside this process.

mod alerts;
mod backup;
mod board;
mod destination;
mod embedded;
mod inputs;
mod job;
mod results;
mod state;
mod watch;

use std::cell::{Cell, OnceCell, RefCell};
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::LocalBoxFuture;
use groundswell_proto::v1::cluster_service_client::ClusterServiceClient;
use groundswell_proto::v1::graph_service_client::GraphServiceClient;
use groundswell_proto::v1::job_service_client::JobServiceClient;
use groundswell_proto::v1::{
    CancelJobRequest, GetJobRequest, GetStatusRequest, GetStatusResponse, Job, ListJobsRequest,
    SubmitJobRequest, SubmitJobResponse,
};
use groundswell_rpc::{Connection, explain};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

pub(crate) use destination::{Destination, check_replaceable, first_bytes};
pub(crate) use embedded::{embedded_workers, in_process};
pub(crate) use job::submit;

use crate::args::{ClusterArgs, TargetArgs};
use crate::signals::{INTERRUPT, Signals};
use crate::{Failure, Outcome, note};
use embedded::Embedded;
use state::StateFolder;

const JOBS_IN_A_PAGE: u32 = 500;

const RETRY_EVERY: Duration = Duration::from_millis(250);

/// How long an interrupted command waits to be sure that its job is cancelled.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Client {
    connection: Connection,
    /// The cluster's address, unless the coordinator is in this process.
    address: Option<String>,
    reconnect_for: Duration,
    /// When the coordinator was last heard from.
    last_reply_at: Cell<Option<Instant>>,
    /// The job that this command submitted and is waiting for.
    own_job: RefCell<Option<String>>,
    has_read_stdin: Cell<bool>,
    /// The files and folders that the command reads, which its results must not replace.
    local_inputs: RefCell<Vec<PathBuf>>,
    /// The folder of `--state`.
    state: OnceCell<Arc<StateFolder>>,
    /// Whether that folder has a later checkpoint than the job started from, as it may when a run is repeated.
    has_newer_state: Cell<bool>,
    /// What the next signal cancels, if it is not to end the command at once.
    on_signal: Cell<Option<CancellationToken>>,
}

/// Does `work` against the cluster that the arguments name, or else against an embedded one.
pub(crate) async fn with_target(target: &TargetArgs, work: impl AsyncFnOnce(&Client) -> Outcome) -> Outcome {
    if target.cluster.coordinator.is_some() {
        return with_cluster(&target.cluster, work).await;
    }
    let signals = Signals::catch()?;
    let (embedded, connection) = Embedded::start(target).await?;
    let client = Client::new(connection, None, Duration::ZERO);
    let outcome = client.interruptibly(signals, Box::pin(work(&client))).await;
    drop(client);
    embedded.stop().await;
    outcome
}

/// Does `work` against a cluster.
pub(crate) async fn with_cluster(
    cluster: &ClusterArgs,
    work: impl AsyncFnOnce(&Client) -> Outcome,
) -> Outcome {
    let client = Client::new(cluster.connect()?, Some(cluster.address().into()), cluster.reconnect_for);
    client.interruptibly(Signals::catch()?, Box::pin(work(&client))).await
}

impl Client {
    pub(crate) fn new(connection: Connection, address: Option<String>, reconnect_for: Duration) -> Self {
        Self {
            connection,
            address,
            reconnect_for,
            last_reply_at: Cell::new(None),
            own_job: RefCell::new(None),
            has_read_stdin: Cell::new(false),
            local_inputs: RefCell::default(),
            state: OnceCell::new(),
            has_newer_state: Cell::new(false),
            on_signal: Cell::new(None),
        }
    }

    pub(crate) fn jobs(&self) -> JobServiceClient<Connection> {
        JobServiceClient::new(self.connection.clone())
    }

    pub(crate) fn graphs(&self) -> GraphServiceClient<Connection> {
        GraphServiceClient::new(self.connection.clone())
    }

    pub(crate) fn cluster(&self) -> ClusterServiceClient<Connection> {
        ClusterServiceClient::new(self.connection.clone())
    }

    pub(crate) async fn status(&self) -> Outcome<GetStatusResponse> {
        Ok(self.call(async || self.cluster().get_status(GetStatusRequest {}).await).await?.into_inner())
    }

    pub(crate) async fn job(&self, id: &str) -> Outcome<Job> {
        let reply = self.call(async || self.jobs().get_job(GetJobRequest { id: id.into() }).await).await?;
        Ok(reply.into_inner().job.unwrap_or_default())
    }

    /// Every job that the coordinator keeps, newest first.
    pub(crate) async fn all_jobs(&self) -> Outcome<Vec<Job>> {
        let (mut jobs, mut request) =
            (Vec::new(), ListJobsRequest { page_size: JOBS_IN_A_PAGE, page_token: String::new() });
        loop {
            let page = self.call(async || self.jobs().list_jobs(request.clone()).await).await?.into_inner();
            jobs.extend(page.jobs);
            if page.next_page_token.is_empty() {
                return Ok(jobs);
            }
            request.page_token = page.next_page_token;
        }
    }

    async fn submit_job(&self, request: SubmitJobRequest) -> Outcome<SubmitJobResponse> {
        Ok(self.call(async || self.jobs().submit_job(request.clone()).await).await?.into_inner())
    }

    /// Makes a call that is safe to repeat. A coordinator that has answered before is given time to come
    /// back; one that never has is taken for a wrong address.
    pub(crate) async fn call<T>(&self, mut call: impl AsyncFnMut() -> Result<T, Status>) -> Outcome<T> {
        let mut lost_at = None;
        loop {
            let status = match call().await {
                Err(status) if is_connection_lost(&status) => status,
                outcome => {
                    self.last_reply_at.set(Some(Instant::now()));
                    return Ok(outcome?);
                }
            };
            let Some(address) = &self.address else { return Err(status.into()) };
            if self.last_reply_at.get().is_some() && lost_at < self.last_reply_at.get() {
                note(&format!("lost the coordinator ({}); trying again", explain(&status)));
                lost_at = Some(Instant::now());
            }
            if lost_at.is_none_or(|lost_at| lost_at.elapsed() >= self.reconnect_for) {
                return Err(no_answer(address, &status));
            }
            tokio::time::sleep(RETRY_EVERY).await;
        }
    }

    /// Does `work` until it ends or a signal comes. Work that has set `on_signal` is asked to stop by the first
    /// signal, and is dropped by the second.
    async fn interruptibly(&self, mut signals: Signals, mut work: LocalBoxFuture<'_, Outcome>) -> Outcome {
        let mut signal = tokio::select! {
            outcome = &mut work => return outcome,
            signal = signals.next() => signal,
        };
        if let Some(stop) = self.on_signal.take() {
            stop.cancel();
            signal = tokio::select! {
                outcome = &mut work => return outcome.map_err(|failure| failure.caused_by(signal)),
                signal = signals.next() => signal,
            };
        }
        drop(work);
        Err(self.abandon_job(signal).await)
    }

    /// Ctrl-C cancels the command's own job. SIGTERM leaves one on a cluster running, since a pod that is
    /// evicted will be started again and will ask for the same job.
    async fn abandon_job(&self, signal: u8) -> Failure {
        let Some(id) = self.own_job.take() else { return Failure::signalled(signal, "interrupted") };
        let cancel = async || self.jobs().cancel_job(CancelJobRequest { id: id.clone() }).await;
        let is_cancelled = (signal == INTERRUPT || self.address.is_none())
            && matches!(tokio::time::timeout(CANCEL_TIMEOUT, cancel()).await, Ok(Ok(_)));
        match (&self.address, is_cancelled) {
            (None, _) => Failure::signalled(signal, "interrupted"),
            (Some(_), true) => Failure::signalled(signal, format!("interrupted; job {id} is cancelled")),
            (Some(_), false) => Failure::signalled(signal, format!("interrupted; job {id} goes on")),
        }
    }
}

fn no_answer(address: &str, status: &Status) -> Failure {
    Failure::other(format!(
        "no answer from a coordinator at {address}: {}. Check --coordinator, and whether it speaks TLS",
        explain(status)
    ))
}

/// tonic gives a broken connection one of several codes, with the cause attached.
fn is_connection_lost(status: &Status) -> bool {
    status.source().is_some() || matches!(status.code(), Code::Unavailable | Code::Unknown)
}
