//! The hashtags of recent posts, which their reposts inherit.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use groundswell_core::{Key, Texts};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::lock::lock;
use crate::{Post, PostBatch, Repost};

/// [`RecentPosts`] remembers at least this many posts, and at most twice as many.
const REMEMBERED_POSTS: usize = 1_500_000;

/// A post's hashtags, each followed by a byte that UTF-8 never has. Few take an allocation.
pub(crate) type Hashtags = SmallVec<[u8; 16]>;
const AFTER_HASHTAG: u8 = 0xff;

/// The hashtags of the latest Bluesky posts, for reposts that come in a later part of a stream or in a later
/// reading. Its clones share them. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecentPosts(pub(crate) Arc<Mutex<Generations>>);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Generations {
    newer: HashMap<Key, Hashtags>,
    older: HashMap<Key, Hashtags>,
}

impl RecentPosts {
    /// Completes the reposts of a chunk, and counts those whose original is not remembered.
    pub(crate) fn resolve(&self, batch: &mut PostBatch, reposted: &[Key]) -> u64 {
        let recent = &mut *lock(&self.0);
        recent.remember(originals(batch));
        resolve(batch, reposted, |id| recent.find(id))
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

pub(crate) fn originals(batch: &PostBatch) -> impl Iterator<Item = (Key, Hashtags)> {
    let joined = |post: &Post| {
        let mut joined = Hashtags::new();
        for index in post.hashtags.clone() {
            joined.extend_from_slice(batch.hashtags.get(index as usize));
            joined.push(AFTER_HASHTAG);
        }
        joined
    };
    let originals = batch.posts.iter().filter(|post| post.repost == Repost::No);
    originals.filter_map(move |post| Some((post.id?, joined(post))))
}

pub(crate) fn resolve<'a>(
    batch: &mut PostBatch,
    originals: &[Key],
    find: impl Fn(&Key) -> Option<&'a Hashtags>,
) -> u64 {
    let (mut hashtags, mut originals, mut unresolved) = (Texts::default(), originals.iter(), 0);
    for post in &mut batch.posts {
        let first = hashtags.len() as u32;
        post.hashtags.clone().for_each(|index| hashtags.push_bytes(batch.hashtags.get(index as usize)));
        if post.repost != Repost::No {
            let found = originals.next().and_then(&find);
            unresolved += u64::from(found.is_none());
            let inherited = found.into_iter().flat_map(|joined| joined.split(|&byte| byte == AFTER_HASHTAG));
            inherited.filter(|hashtag| !hashtag.is_empty()).for_each(|hashtag| hashtags.push_bytes(hashtag));
        }
        post.hashtags = first..hashtags.len() as u32;
    }
    batch.hashtags = hashtags;
    unresolved
}
