//! The calls of ClusterService that make a backup.

use std::io::{self, Write};
use std::sync::Arc;

use futures::{StreamExt, stream};
use groundswell_core::{Error, Result};
use groundswell_proto::v1::CreateBackupResponse;
use groundswell_rpc::PIECE_BYTES;
use groundswell_rpc::micros::to_timestamp;
use prost::bytes::Bytes;
use prost_types::Timestamp;
use tokio::sync::mpsc;
use tonic::Status;

use super::{Replies, status_of};
use crate::backup::Snapshot;
use crate::{Core, blocking, last_success};

/// Pieces that may wait for the network, so that reading and sending overlap.
const PIECES_AHEAD: usize = 4;

struct PieceWriter(mpsc::Sender<Result<CreateBackupResponse, Status>>);

pub(super) async fn create(core: &Arc<Core>) -> Result<Replies<CreateBackupResponse>> {
    let snapshot = Snapshot::take(core).await?;
    let (time, bytes) = (Some(to_timestamp(snapshot.time())), snapshot.bytes());
    let (sender, mut pieces) = mpsc::channel(PIECES_AHEAD);
    tokio::spawn(async move {
        let out = PieceWriter(sender.clone());
        if let Err(error) = blocking(move || snapshot.write(out)).await {
            tracing::warn!(%error, "a backup has failed");
            sender.send(Err(status_of(error))).await.ok();
        }
    });
    let first = CreateBackupResponse { time, bytes, data: Bytes::new() };
    Ok(stream::iter([Ok(first)]).chain(stream::poll_fn(move |task| pieces.poll_recv(task))).boxed())
}

pub(super) async fn confirm(core: &Core, time: Option<Timestamp>) -> Result<()> {
    let time = time.ok_or_else(|| Error::BadInput("give the time of the backup".into()))?;
    let store = core.jobs.store().clone();
    blocking(move || store.write([last_success::record(last_success::BACKUP, time)])).await
}

impl Write for PieceWriter {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let data = Bytes::copy_from_slice(&data[..data.len().min(PIECE_BYTES)]);
        let written = data.len();
        let sent = self.0.blocking_send(Ok(CreateBackupResponse { data, ..Default::default() }));
        sent.map(|()| written).map_err(|_| io::Error::other(Error::Cancelled))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
