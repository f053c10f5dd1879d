//! Gives Bluesky's reposts the hashtags of their originals, and takes unfollows out of its follows.

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use groundswell_core::{Key, Progress, Result, Texts};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Waiting;
use crate::output::Output;
use crate::read::{Sink, lock};
use crate::{FollowBatch, Options, Post, PostBatch, Repost};

/// [`RecentPosts`] remembers at least this many posts, and at most twice as many.
const REMEMBERED_POSTS: usize = 1_500_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct FollowRecord {
    pub address: Key,
    pub follower: Key,
    pub followee: Key,
}

#[derive(Default)]
pub(crate) struct Follows {
    waiting: Waiting,
    unfollows: Mutex<HashSet<Key>>,
}

impl Follows {
    pub fn hold(&self, output: &Output, options: &Options) -> Result<()> {
        lock(&self.unfollows).extend(&output.links.unfollows);
        self.waiting.add(&output.links.follows, options)
    }

    /// Hands on the follows that still stand, and counts them.
    pub fn release(
        mut self,
        options: &Options,
        progress: &Progress,
        sink: Sink<'_, FollowBatch>,
    ) -> Result<u64> {
        let unfollows = std::mem::take(&mut *lock(&self.unfollows));
        self.waiting.sum(options, progress, |records: Vec<FollowRecord>| {
            let standing = records.iter().filter(|record| !unfollows.contains(&record.address));
            let (followers, followees) = standing.map(|record| (record.follower, record.followee)).unzip();
            let batch = FollowBatch { followers, followees };
            sink(&batch).map(|()| batch.followers.len() as u64)
        })
    }
}

/// A post's hashtags, each followed by a byte that UTF-8 never has. Few take an allocation.
type Hashtags = SmallVec<[u8; 16]>;
const AFTER_HASHTAG: u8 = 0xff;

/// The posts of files. Memory is spent only on those that were reposted.
#[derive(Default)]
pub(crate) struct Posts {
    waiting: Waiting,
    /// The id and hashtags of each post that is no repost.
    originals: Waiting,
    reposted: Mutex<HashMap<Key, Option<Hashtags>>>,
}

impl Posts {
    pub fn hold(&self, output: &Output, options: &Options) -> Result<()> {
        lock(&self.reposted).extend(output.links.originals.iter().map(|&id| (id, None)));
        self.originals.add(&Vec::from_iter(originals(&output.posts)), options)?;
        self.waiting.add(&(&output.posts, &output.links.originals), options)
    }

    /// Hands on every post, and counts the reposts whose original was not found.
    pub fn release(
        mut self,
        options: &Options,
        progress: &Progress,
        sink: Sink<'_, PostBatch>,
    ) -> Result<u64> {
        let recent = options.recent_posts.as_ref().map(|recent| &*recent.0);
        if let Some(recent) = recent.map(lock) {
            lock(&self.reposted).iter_mut().for_each(|(id, hashtags)| *hashtags = recent.find(id).cloned());
        }
        self.originals.sum(options, progress, |originals: Vec<(Key, Hashtags)>| {
            let reposted = &mut *lock(&self.reposted);
            for (id, hashtags) in &originals {
                reposted.get_mut(id).into_iter().for_each(|found| *found = Some(hashtags.clone()));
            }
            if let Some(recent) = recent {
                lock(recent).remember(originals);
            }
            Ok(0)
        })?;
        let reposted = std::mem::take(&mut *lock(&self.reposted));
        self.waiting.sum(options, progress, |(mut batch, originals): (PostBatch, Vec<Key>)| {
            let unresolved = resolve(&mut batch, &originals, |id| reposted.get(id)?.as_ref());
            sink(&batch).map(|()| unresolved)
        })
    }
}

/// The hashtags of the latest Bluesky posts, for reposts that come in a later part of a stream or in a later
/// reading. Its clones share them. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RecentPosts(Arc<Mutex<Generations>>);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Generations {
    newer: HashMap<Key, Hashtags>,
    older: HashMap<Key, Hashtags>,
}

impl RecentPosts {
    /// Completes the reposts of a chunk, and counts those whose original is not remembered.
    pub(crate) fn resolve(&self, output: &mut Output) -> u64 {
        let recent = &mut *lock(&self.0);
        recent.remember(originals(&output.posts));
        resolve(&mut output.posts, &output.links.originals, |id| recent.find(id))
    }
}

impl Generations {
    fn remember(&mut self, posts: impl IntoIterator<Item = (Key, Hashtags)>) {
        if self.newer.len() >= REMEMBERED_POSTS {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.extend(posts);
    }

    fn find(&self, id: &Key) -> Option<&Hashtags> {
        self.newer.get(id).or_else(|| self.older.get(id))
    }
}

fn originals(batch: &PostBatch) -> impl Iterator<Item = (Key, Hashtags)> {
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

fn resolve<'a>(batch: &mut PostBatch, originals: &[Key], find: impl Fn(&Key) -> Option<&'a Hashtags>) -> u64 {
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
