//! When a watch saves its state. A checkpoint is sent in pieces between batches of posts, so alerts need not wait for it.

use std::time::{Duration, Instant};

use groundswell_model::{Live, Saving};
use groundswell_proto::v1::CheckpointPiece;
use groundswell_rpc::PIECE_BYTES;
use prost::bytes::Bytes;

/// The pause after a checkpoint is this long at least, and at least `PAUSE_FACTOR` times as long as making it took.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FACTOR: u32 = 200;

pub(super) struct Checkpoints {
    /// When the last one ended, and how long the counting stood still for it.
    ended: Instant,
    took: Duration,
    saving: Option<Saving>,
    unsent: Bytes,
}

impl Checkpoints {
    pub fn new() -> Self {
        Self { ended: Instant::now(), took: Duration::ZERO, saving: None, unsent: Bytes::new() }
    }

    pub fn is_under_way(&self) -> bool {
        self.saving.is_some()
    }

    pub fn is_due(&self) -> bool {
        !self.is_under_way() && self.ended.elapsed() >= SHORTEST_PAUSE.max(self.took * PAUSE_FACTOR)
    }

    pub fn begin(&mut self, live: &mut Live) {
        let began = Instant::now();
        self.saving = Some(live.begin_saving());
        self.took = began.elapsed();
    }

    /// The next piece of the one that is under way.
    pub fn next_piece(&mut self, live: &mut Live) -> Option<CheckpointPiece> {
        let (saving, began) = (self.saving.as_mut()?, Instant::now());
        while self.unsent.is_empty() {
            let Some(part) = live.save_more(saving) else {
                (self.saving, self.ended) = (None, began);
                return Some(CheckpointPiece { data: Bytes::new(), last: true });
            };
            self.unsent = part.into();
        }
        self.took += began.elapsed();
        Some(CheckpointPiece { data: self.unsent.split_to(self.unsent.len().min(PIECE_BYTES)), last: false })
    }
}
