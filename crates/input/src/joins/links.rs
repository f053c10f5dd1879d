//! References from one record to another.

use groundswell_core::Key;
use serde::{Deserialize, Serialize};

use super::weng::Interaction;

#[derive(Serialize, Deserialize)]
pub(crate) struct FollowRecord {
    pub address: Key,
    pub follower: Key,
    pub followee: Key,
}

/// What a chunk says about records elsewhere.
#[derive(Default)]
pub(crate) struct Links {
    /// The original of each of the chunk's Bluesky reposts.
    pub originals: Vec<Key>,
    pub follows: Vec<FollowRecord>,
    pub unfollows: Vec<Key>,
    pub interactions: Vec<Interaction>,
}

impl Links {
    pub fn clear(&mut self) {
        self.originals.clear();
        self.follows.clear();
        self.unfollows.clear();
        self.interactions.clear();
    }
}
