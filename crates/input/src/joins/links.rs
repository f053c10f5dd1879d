//! References from one record to another.

use groundswell_core::Key;

use super::weng::Interaction;

/// What a chunk says about records elsewhere.
#[derive(Default)]
pub(crate) struct Links {
    /// The original of each of the chunk's Bluesky reposts.
    pub originals: Vec<Key>,
    pub interactions: Vec<Interaction>,
}

impl Links {
    pub fn clear(&mut self) {
        self.originals.clear();
        self.interactions.clear();
    }
}
