//! ForecastService.

use std::io;
use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use groundswell_core::{Error, Progress, Result};
use groundswell_proto::v1::forecast_service_server::ForecastService;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::watch_hashtags_request::Part;
use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::*;
use prost::bytes::Bytes;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::io::{StreamReader, SyncIoBridge};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};
use tracing::Instrument;

use super::{Replies, Reply, status_of};
use crate::spec::{inputs, uploads};
use crate::stages::{Context, watch};
use crate::{Core, blocking};

/// Each watch holds its counts in memory, and two threads.
const MAX_WATCHES: usize = 16;

/// Events that may wait for a slow client before the watch does.
const EVENTS_AHEAD: usize = 8;

type Events = mpsc::Sender<Result<WatchHashtagsResponse, Status>>;

pub(super) struct Watches {
    core: Arc<Core>,
    permits: Arc<Semaphore>,
}

impl Watches {
    pub(super) fn new(core: Arc<Core>) -> Self {
        Self { core, permits: Arc::new(Semaphore::new(MAX_WATCHES)) }
    }
}

#[tonic::async_trait]
impl ForecastService for Watches {
    type WatchHashtagsStream = Replies<WatchHashtagsResponse>;

    async fn watch_hashtags(
        &self,
        request: Request<Streaming<WatchHashtagsRequest>>,
    ) -> Reply<Self::WatchHashtagsStream> {
        let permit = self.permits.clone().try_acquire_owned().map_err(|_| {
            Status::resource_exhausted(format!(
                "a coordinator serves {MAX_WATCHES} watches at once; stop one"
            ))
        })?;
        let (core, requests) = (self.core.clone(), request.into_inner());
        let (events, mut received) = mpsc::channel(EVENTS_AHEAD);
        let id = format!("watch-{:016x}", rand::random::<u64>());
        let span = tracing::info_span!("watch", job = id);
        let serve = async move {
            if let Err(error) = serve(core, id, requests, events.clone()).await {
                events.send(Err(status_of(error))).await.ok();
            }
            drop(permit);
        };
        tokio::spawn(serve.instrument(span));
        Ok(Response::new(stream::poll_fn(move |task| received.poll_recv(task)).boxed()))
    }
}

async fn serve(
    core: Arc<Core>,
    id: String,
    mut requests: Streaming<WatchHashtagsRequest>,
    events: Events,
) -> Result<()> {
    let shutting_down = || Error::Unavailable("the coordinator is shutting down; watch again shortly".into());
    let first = core.draining.run_until_cancelled(requests.message()).await.ok_or_else(shutting_down)?;
    let Ok(Some(WatchHashtagsRequest { part: Some(Part::Start(mut start)) })) = first else {
        return Err(Error::BadInput("the first message of a watch is its start".into()));
    };
    watch::check(&start)?;
    let reservation = core.memory.reserve_for_watch()?;
    let listed = core.watches.add(&id, &start);
    // A watch names the same files and graph as a job that predicts.
    let mut files = Kind::Predict(PredictSpec { forecast: start.forecast.take(), ..PredictSpec::default() });
    let (graph, uploads) = (core.lease_graph_of(&files).await?, uploads(&files));

    let (progress, stopped) = (Progress::default(), CancellationToken::new());
    let posts =
        SyncIoBridge::new(StreamReader::new(post_bytes(requests, stopped.clone(), core.draining.clone())));
    let watching = {
        let (core, progress, events) = (core.clone(), progress.clone(), events.clone());
        blocking(move || {
            core.inputs.pin(inputs(&mut files))?;
            if let Kind::Predict(pinned) = files {
                start.forecast = pinned.forecast;
            }
            let send = |event| {
                if let Event::Alert(_) = event {
                    listed.count_alert();
                }
                let response = WatchHashtagsResponse { event: Some(event) };
                events.blocking_send(Ok(response)).map_err(|_| Error::Cancelled)
            };
            let memory = watch::wait_for_memory(&core, &reservation, &progress, &send)?;
            let context = Context::new(core, id, progress, memory);
            context.set_graph(graph);
            let was_stopped = || stopped.is_cancelled();
            context.on_own_threads(|| {
                watch::run(&context, reservation, &start, Box::new(posts), was_stopped, &send)
            })
        })
    };
    let mut watching = std::pin::pin!(watching);
    let watched = tokio::select! {
        watched = &mut watching => watched,
        () = events.closed() => {
            progress.cancel();
            watching.await
        }
    };
    core.jobs.release_uploads(uploads).await;
    if core.draining.is_cancelled() { Err(shutting_down()) } else { watched }
}

/// The bytes of a watch's posts. Anything but the client's closing of the stream ends them with an error,
/// so that a line cut short is never read as a post.
fn post_bytes(
    requests: Streaming<WatchHashtagsRequest>,
    stopped: CancellationToken,
    draining: CancellationToken,
) -> impl Stream<Item = io::Result<Bytes>> + Unpin {
    let shutdown = stream::once(draining.cancelled_owned()).map(|()| Some(Ok(Part::Stop(true))));
    let parts =
        requests.map(|request| Some(request.map(|request| request.part.unwrap_or(Part::Data(Bytes::new())))));
    let parts = stream::select(parts.chain(stream::iter([None])), shutdown);
    let data = parts.scan((), |(), part| std::future::ready(part)).map(move |part| match part {
        Ok(Part::Data(data)) => Ok(data),
        Ok(Part::Start(_)) => Err(io::Error::other("a watch has only one start")),
        Ok(Part::Stop(_)) => {
            stopped.cancel();
            Err(io::Error::other("stopped"))
        }
        Err(status) => Err(io::Error::other(groundswell_rpc::explain(&status))),
    });
    data.boxed()
}
