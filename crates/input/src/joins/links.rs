//! References from one record to another.

use groundswell_core::Key;
use serde::{Deserialize, Serialize};

use super::weng::Interaction;

/// Which users of a file's posts may go by an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Aliasing {
    /// Those who are reposted or mentioned.
    References,
    /// The authors too.
    Everyone,
}

/// What a chunk says about records elsewhere.
#[derive(Default)]
pub(crate) struct Links {
    /// The index and the original's id of each repost that needs its original.
    pub originals: Vec<(u32, Key)>,
    /// Whether the file's reposts may need its posts.
    pub keeps_originals: bool,
    /// Other names of users, each with the user's key.
    pub aliases: Vec<(Key, Key)>,
    pub aliasing: Option<Aliasing>,
    pub interactions: Vec<Interaction>,
}

impl Links {
    pub fn clear(&mut self) {
        self.originals.clear();
        self.aliases.clear();
        (self.keeps_originals, self.aliasing) = (false, None);
        self.interactions.clear();
    }
}
