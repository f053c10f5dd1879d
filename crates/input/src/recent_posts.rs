//! The hashtags of recent posts, which their reposts inherit.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use groundswell_core::Key;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::lock::lock;

/// [`RecentPosts`] remembers at least this many posts, and at most twice as many.
const REMEMBERED_POSTS: usize = 1_500_000;

/// A post's hashtags, each followed by a byte that UTF-8 never has. Most are short enough to need no allocation.
pub(crate) type Hashtags = SmallVec<[u8; 16]>;
pub(crate) const AFTER_HASHTAG: u8 = 0xff;

/// The hashtags of the latest posts, for reposts that come in a later part of a stream or in a later
/// reading. Its clones share them. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecentPosts(pub(crate) Arc<Mutex<Generations>>);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Generations {
    newer: HashMap<Key, Hashtags>,
    older: HashMap<Key, Hashtags>,
}

impl RecentPosts {
    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        let posts = lock(&self.0);
        // A hash table is at most seven eighths full.
        (posts.newer.capacity() + posts.older.capacity()) * size_of::<(Key, Hashtags)>() / 7 * 8
    }

    /// Forgets the older half of the posts now, to save memory.
    pub fn forget_older(&self) {
        let posts = &mut *lock(&self.0);
        posts.older = std::mem::take(&mut posts.newer);
    }
}

impl Generations {
    pub fn remember(&mut self, posts: impl IntoIterator<Item = (Key, Hashtags)>) {
        if self.newer.len() >= REMEMBERED_POSTS {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.extend(posts);
    }

    pub fn find(&self, id: &Key) -> Option<&Hashtags> {
        self.newer.get(id).or_else(|| self.older.get(id))
    }
}
