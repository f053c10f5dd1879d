//! Recognises posts that were seen before, by their ids, in bounded memory.

use foldhash::HashSet;
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

/// The copies of a post have one time, or nearly, so they are close together in time order. Ids are
/// remembered for at least this many posts, and always while the time stands still.
const POSTS_REMEMBERED: usize = 1_000_000;

/// The ids seen lately, alone and with each of their hashtags, in two generations. Its serialised form is
/// part of every version of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Repeats {
    newer: HashSet<u64>,
    older: HashSet<u64>,
    posts_in_newer: usize,
    now: Micros,
}

impl Repeats {
    /// Notes a post, and tells whether it is new.
    pub(crate) fn note_post(&mut self, id: u64, time: Micros) -> bool {
        if self.posts_in_newer >= POSTS_REMEMBERED && time > self.now {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
            self.posts_in_newer = 0;
        }
        self.now = time;
        let is_new = self.note(id);
        self.posts_in_newer += usize::from(is_new);
        is_new
    }

    /// Notes that a post has a hashtag, and tells whether that is new.
    pub(crate) fn note_hashtag(&mut self, id: u64, hashtag: u32) -> bool {
        self.note(id ^ (u64::from(hashtag) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        (self.newer.len() + self.older.len()) * 2 * size_of::<u64>()
    }

    /// Forgets the older generation before its time.
    pub fn forget_older(&mut self) {
        (self.older, self.posts_in_newer) = (std::mem::take(&mut self.newer), 0);
    }

    pub(crate) fn contains(&self, id: u64) -> bool {
        self.newer.contains(&id) || self.older.contains(&id)
    }

    fn note(&mut self, hash: u64) -> bool {
        self.newer.insert(hash) && !self.older.contains(&hash)
    }
}
