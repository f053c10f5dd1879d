//! Fetches a backup from a coordinator, and stores it.

use std::io::{self, Read};
use std::time::Instant;

use groundswell_core::{Error, Progress, Unit};
use groundswell_proto::v1::{ConfirmBackupRequest, CreateBackupRequest, CreateBackupResponse};
use groundswell_rpc::micros::of_timestamp;
use prost::bytes::{Buf, Bytes};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use super::Client;
use crate::Outcome;
use crate::backup_store::BackupStore;
use crate::progress::with_progress;

impl Client {
    /// Returns where the backup is, and its size. If the coordinator is lost, it starts again with a new one.
    pub(crate) async fn back_up(&self, store: &BackupStore) -> Outcome<(String, u64)> {
        let attempt = async || {
            let mut pieces = self.cluster().create_backup(CreateBackupRequest {}).await?.into_inner();
            let CreateBackupResponse { time, bytes, .. } = pieces.message().await?.ok_or_else(ended_early)?;
            self.last_reply_at.set(Some(Instant::now()));

            // A signal stops the download, and what has been stored so far is removed.
            let stop = CancellationToken::new();
            self.on_signal.set(Some(stop.clone()));
            let runtime = Handle::current();
            let mut download =
                Download { pieces, runtime, stop, piece: Bytes::new(), left: bytes, failure: None };
            let store = store.clone();
            let (saved, failure) = with_progress(Progress::default(), move |progress| {
                progress.begin("backing up", Unit::Bytes, Some(bytes));
                (store.save(time.map_or(0, of_timestamp), &mut download, bytes, progress), download.failure)
            })
            .await;
            self.on_signal.take();
            failure.map_or(Ok(saved.map(|place| (place, time, bytes))), Err)
        };
        let (place, time, bytes) = self.call(attempt).await??;
        self.call(async || self.cluster().confirm_backup(ConfirmBackupRequest { time }).await).await?;
        Ok((place, bytes))
    }
}

/// A blocking reader of a backup. It reports the end of the data only when every byte has arrived.
struct Download {
    pieces: Streaming<CreateBackupResponse>,
    runtime: Handle,
    stop: CancellationToken,
    piece: Bytes,
    left: u64,
    /// A failure of the coordinator or the connection, which is retried, unlike a failure to store the backup.
    failure: Option<Status>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.is_empty() && self.left > 0 {
            let next = self.runtime.block_on(self.stop.run_until_cancelled(self.pieces.message()));
            let next = next.ok_or_else(|| io::Error::other(Error::Cancelled))?;
            match next.and_then(|piece| piece.ok_or_else(ended_early)) {
                Ok(piece) => self.piece = piece.data,
                Err(status) => {
                    return Err(io::Error::other(self.failure.insert(status).message().to_owned()));
                }
            }
            self.left = self.left.saturating_sub(self.piece.len() as u64);
        }
        (&mut self.piece).reader().read(buffer)
    }
}

fn ended_early() -> Status {
    Status::unavailable("it stopped sending the backup")
}
