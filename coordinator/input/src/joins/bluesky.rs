//! Gives Bluesky's reposts the hashtags of their originals, and takes unfollows out of its follows.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use groundswell_core::{Key, Progress, Result};
use serde::{Deserialize, Serialize};

use super::Waiting;
use crate::output::Output;
use crate::read::{Sink, lock};
use crate::{FollowBatch, Options, Post, PostBatch, Repost, Texts};

/// A live stream remembers at least this many posts, and at most twice as many.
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

/// A post's hashtags, joined by a byte that UTF-8 never has.
type Hashtags = Box<[u8]>;
const BETWEEN_HASHTAGS: u8 = 0xff;

/// The posts of files. Memory is spent only on those that were reposted.
#[derive(Default)]
pub(crate) struct Posts {
    waiting: Waiting,
    reposted: Mutex<HashSet<Key>>,
}

impl Posts {
    pub fn hold(&self, output: &Output, options: &Options) -> Result<()> {
        lock(&self.reposted).extend(&output.links.originals);
        self.waiting.add(&(&output.posts, &output.links.originals), options)
    }

    /// Hands on every post, and counts the reposts whose original was not found.
    pub fn release(
        mut self,
        options: &Options,
        progress: &Progress,
        sink: Sink<'_, PostBatch>,
    ) -> Result<u64> {
        let reposted = std::mem::take(&mut *lock(&self.reposted));
        let found = Mutex::new(HashMap::default());
        self.waiting.sum(options, progress, |(batch, _): (PostBatch, Vec<Key>)| {
            let wanted: Vec<_> = originals(&batch, |id| reposted.contains(id)).collect();
            lock(&found).extend(wanted);
            Ok(0)
        })?;
        let found: HashMap<Key, Hashtags> = std::mem::take(&mut lock(&found));
        self.waiting.sum(options, progress, |(mut batch, originals): (PostBatch, Vec<Key>)| {
            let unresolved = resolve(&mut batch, &originals, |id| found.get(id));
            sink(&batch).map(|()| unresolved)
        })
    }
}

/// The latest posts of a live stream.
#[derive(Default)]
pub(crate) struct RecentPosts {
    newer: HashMap<Key, Hashtags>,
    older: HashMap<Key, Hashtags>,
}

impl RecentPosts {
    /// Completes the reposts of a chunk, and counts those whose original is not remembered.
    pub fn resolve(&mut self, output: &mut Output) -> u64 {
        if self.newer.len() >= REMEMBERED_POSTS {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.extend(originals(&output.posts, |_| true));
        resolve(&mut output.posts, &output.links.originals, |id| {
            self.newer.get(id).or_else(|| self.older.get(id))
        })
    }
}

fn originals(batch: &PostBatch, is_wanted: impl Fn(&Key) -> bool) -> impl Iterator<Item = (Key, Hashtags)> {
    let joined = |post: &Post| {
        let hashtags: Vec<_> =
            post.hashtags.clone().map(|index| batch.hashtags.get(index as usize)).collect();
        hashtags.join(&BETWEEN_HASHTAGS).into()
    };
    let originals = batch.posts.iter().filter(|post| post.repost == Repost::No);
    originals.filter_map(move |post| Some((post.id.filter(&is_wanted)?, joined(post))))
}

fn resolve<'a>(batch: &mut PostBatch, originals: &[Key], find: impl Fn(&Key) -> Option<&'a Hashtags>) -> u64 {
    let (mut hashtags, mut originals, mut unresolved) = (Texts::default(), originals.iter(), 0);
    for post in &mut batch.posts {
        let first = hashtags.len() as u32;
        post.hashtags.clone().for_each(|index| hashtags.push_bytes(batch.hashtags.get(index as usize)));
        if post.repost != Repost::No {
            let found = originals.next().and_then(&find);
            unresolved += u64::from(found.is_none());
            let inherited =
                found.into_iter().flat_map(|joined| joined.split(|&byte| byte == BETWEEN_HASHTAGS));
            inherited.filter(|hashtag| !hashtag.is_empty()).for_each(|hashtag| hashtags.push_bytes(hashtag));
        }
        post.hashtags = first..hashtags.len() as u32;
    }
    batch.hashtags = hashtags;
    unresolved
}
