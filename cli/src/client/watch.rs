//! The streaming call of `watch`: it sends posts, and receives alerts and checkpoints.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use futures::{Stream, stream};
use groundswell_core::IoContext;
use groundswell_proto::v1::forecast_service_client::ForecastServiceClient;
use groundswell_proto::v1::watch_hashtags_request::Part;
use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::{CheckpointPiece, WatchHashtagsRequest, WatchHashtagsResponse, WatchStart};
use groundswell_rpc::explain;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use super::alerts::print_alert;
use super::{Client, is_connection_lost, no_answer};

use crate::{Failure, Outcome, note};

/// The most that is read at once. Whatever has arrived is sent without waiting for more.
const READ_BYTES: usize = 128 << 10;

/// Pieces of a checkpoint that may wait for the disk.
const MAX_QUEUED_PIECES: usize = 256;

impl Client {
    /// Prints the alerts for a file or standard input, until it ends or a signal comes.
    pub(crate) async fn watch(
        &self,
        path: &str,
        start: impl AsyncFnOnce() -> Outcome<WatchStart>,
    ) -> Outcome {
        let (name, posts): (_, Box<dyn Read + Send>) = match path {
            "-" => self.claim_stdin().map(|()| ("standard input", Box::new(io::stdin()) as _))?,
            path => (path, Box::new(File::open(path).reading(path)?)),
        };
        let start = Part::Start(WatchStart { name: name.into(), ..start().await? });
        let (stop, failure) = (CancellationToken::new(), Arc::new(OnceLock::new()));
        let requests = until_stopped(read_in_background(start, posts, failure.clone()), stop.clone());

        note("getting ready");
        let events = ForecastServiceClient::new(self.connection.clone()).watch_hashtags(requests).await;
        let events = events.map_err(|status| match &self.address {
            Some(address) if is_connection_lost(&status) => no_answer(address, &status),
            _ => status.into(),
        })?;
        // Checkpoints are written on a thread of their own, so that no alert waits for the disk.
        let ((pieces, arriving), state) = (mpsc::channel(MAX_QUEUED_PIECES), self.state.get().cloned());
        let saving =
            tokio::task::spawn_blocking(move || state.map_or(Ok(()), |state| state.store_each(arriving)));
        let printed = self.print_events(events.into_inner(), stop, pieces).await;
        saving.await.map_err(Failure::other)?.and(printed)?;
        failure.get().map_or(Ok(()), |cause| Err(Failure::wrong_call(format!("cannot read {name}: {cause}"))))
    }

    async fn print_events(
        &self,
        mut events: Streaming<WatchHashtagsResponse>,
        stop: CancellationToken,
        pieces: mpsc::Sender<CheckpointPiece>,
    ) -> Outcome {
        let mut stop = Some(stop);
        while let Some(response) = events.message().await.map_err(|status| self.stream_failure(status))? {
            // Until the first event nothing has been counted, and a signal may simply end the command.
            if let Some(stop) = stop.take() {
                self.on_signal.set(Some(stop));
            }
            match response.event {
                Some(Event::Alert(alert)) => match print_alert(&alert) {
                    // No checkpoint may cover an alert that nobody has read.
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
                    printed => printed.at("standard output")?,
                },
                Some(Event::Checkpoint(piece)) => pieces.send(piece).await.map_err(Failure::other)?,
                Some(Event::Note(text)) => note(text.trim_end()),
                None => {}
            }
        }
        Ok(())
    }

    /// A watch is not resumed, since the counts since its last checkpoint were on the coordinator.
    fn stream_failure(&self, status: Status) -> Failure {
        match &self.address {
            Some(address) if status.source().is_some() => Failure::other(format!(
                "lost the coordinator at {address} ({}). Watch again once it is back; with --state, that goes on \
                 from the last checkpoint",
                explain(&status)
            )),
            _ => status.into(),
        }
    }
}

/// The parts as requests. If `stop` is cancelled, a last request says so.
fn until_stopped(
    parts: mpsc::Receiver<Part>,
    stop: CancellationToken,
) -> impl Stream<Item = WatchHashtagsRequest> {
    let request = |part| WatchHashtagsRequest { part: Some(part) };
    stream::unfold(Some((parts, stop)), move |state| async move {
        let (mut parts, stop) = state?;
        match stop.run_until_cancelled(parts.recv()).await {
            Some(part) => Some((request(part?), Some((parts, stop)))),
            None => Some((request(Part::Stop(true)), None)),
        }
    })
}

/// The start, and then the bytes of `posts` as they come. A read error is put in `failure`, and stops the watch.
fn read_in_background(
    start: Part,
    mut posts: Box<dyn Read + Send>,
    failure: Arc<OnceLock<String>>,
) -> mpsc::Receiver<Part> {
    let (sender, parts) = mpsc::channel(1);
    std::thread::spawn(move || {
        let (mut part, mut buffer) = (start, vec![0; READ_BYTES]);
        while sender.blocking_send(part).is_ok() && failure.get().is_none() {
            part = match posts.read(&mut buffer) {
                Ok(0) => return,
                Ok(length) => Part::Data(buffer[..length].to_vec().into()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => Part::Data(Default::default()),
                Err(error) => {
                    failure.get_or_init(|| error.to_string());
                    Part::Stop(true)
                }
            };
        }
    });
    parts
}
