//! When a watch saves its state, and the thread that sends it to the client meanwhile.

use std::io::{self, Write};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use groundswell_core::{Error, Result};
use groundswell_live::{Live, Snapshot};
use groundswell_proto::PIECE_BYTES;
use groundswell_proto::v1::CheckpointPiece;
use groundswell_proto::v1::watch_hashtags_response::Event;
use prost::bytes::Bytes;

use super::watch::Tell;

/// Checkpoints are this far apart at least, and farther where a snapshot takes long: alerts wait
/// meanwhile, and no more than one in 400 should.
pub(super) const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(2);
const CHECKPOINT_SHARE: u32 = 400;

pub(super) struct Checkpoints<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    tell: Tell<'env>,
    due: Instant,
    sending: Option<ScopedJoinHandle<'scope, Result<()>>>,
}

impl<'scope, 'env> Checkpoints<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, tell: Tell<'env>) -> Self {
        Self { scope, tell, due: Instant::now() + BETWEEN_CHECKPOINTS, sending: None }
    }

    pub fn is_due(&self) -> bool {
        self.due <= Instant::now() && self.sending.as_ref().is_none_or(ScopedJoinHandle::is_finished)
    }

    /// Takes a snapshot, and starts sending it.
    pub fn begin(&mut self, live: &Live) -> Result<()> {
        self.wait()?;
        let (began, tell) = (Instant::now(), self.tell);
        let snapshot = live.snapshot()?;
        self.due = Instant::now() + (began.elapsed() * CHECKPOINT_SHARE).max(BETWEEN_CHECKPOINTS);
        self.sending = Some(self.scope.spawn(move || send(snapshot, tell)));
        Ok(())
    }

    /// Waits until the last one has been sent.
    pub fn wait(&mut self) -> Result<()> {
        let sent = self.sending.take().map(ScopedJoinHandle::join);
        sent.map_or(Ok(()), |sent| sent.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

fn send(snapshot: Snapshot, tell: Tell) -> Result<()> {
    // It fails only when nobody listens.
    snapshot.write(Pieces(tell)).map_err(|_| Error::Cancelled)?;
    tell(Event::Checkpoint(CheckpointPiece { data: Bytes::new(), last: true }))
}

struct Pieces<'a>(Tell<'a>);

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        let told =
            self.0(Event::Checkpoint(CheckpointPiece { data: Bytes::copy_from_slice(piece), last: false }));
        told.map(|()| piece.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
