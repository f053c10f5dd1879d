//! When a watch saves its state. The pieces take turns with the batches of posts, so that alerts need not wait.

use std::time::{Duration, Instant};

use groundswell_model::{Live, Saving};
use groundswell_proto::v1::CheckpointPiece;
use groundswell_rpc::PIECE_BYTES;
use prost::bytes::Bytes;

/// Checkpoints are this far apart at least, and farther where making one takes more than this share of the time.
pub(super) const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(2);
const CHECKPOINT_SHARE: u32 = 200;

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
        !self.is_under_way() && self.ended.elapsed() >= BETWEEN_CHECKPOINTS.max(self.took * CHECKPOINT_SHARE)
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
