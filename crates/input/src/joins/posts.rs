//! Gives reposts the hashtags and the author of their originals, and users who are named by a handle their ids.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use groundswell_core::{Key, Progress, Result, Texts};

use super::aliases::Aliases;
use super::links::Aliasing;
use super::spill::Spill;
use crate::lock::lock;
use crate::output::Output;
use crate::recent_posts::{AFTER_HASHTAG, Hashtags};
use crate::{Clue, Options, Post, PostBatch, RecentPosts, Repost, Sink};

/// An original's author, if known, and its hashtags.
type Original = (Option<Key>, Hashtags);

/// A batch, the index of each repost in it that needs its original with that original's number, and its aliasing.
type Incomplete = (PostBatch, Vec<(u32, u32)>, Option<Aliasing>);

/// Joins the posts of files. Memory grows only with the aliases and with the posts that were reposted.
#[derive(Default)]
pub(crate) struct FileJoin {
    incomplete: Spill<Incomplete>,
    /// The id, author and hashtags of each post that is no repost.
    originals: Spill<Vec<(Key, Key, Hashtags)>>,
    /// The ids of the posts that were reposted, numbered from zero.
    reposted: Mutex<HashMap<Key, u32>>,
    aliases: Mutex<Aliases>,
}

impl FileJoin {
    /// Emits a batch, or holds it back if it needs other posts.
    pub fn add(&self, output: &mut Output, options: &Options, sink: Sink<'_, PostBatch>) -> Result<()> {
        let (batch, links) = (&mut output.posts, &output.links);
        if links.keeps_originals {
            let originals = Vec::from_iter(originals(batch));
            let hashtag_bytes: usize = originals.iter().map(|(.., hashtags)| hashtags.len()).sum();
            let bytes = size_of_val(&*originals) + hashtag_bytes;
            self.originals.add(originals, bytes, options)?;
        }
        if !links.aliases.is_empty() {
            lock(&self.aliases).learn(&links.aliases);
        }
        let aliasing =
            links.aliasing.filter(|&aliasing| aliasing == Aliasing::Everyone || refers_by_name(batch));
        if aliasing.is_none() && links.originals.is_empty() {
            return sink(batch);
        }
        let bytes = bytes_of(batch);
        self.incomplete.add(
            (std::mem::take(batch), self.numbered(&links.originals), aliasing),
            bytes,
            options,
        )
    }

    /// Replaces the id of each repost's original with its number.
    fn numbered(&self, links: &[(u32, Key)]) -> Vec<(u32, u32)> {
        let mut numbers = lock(&self.reposted);
        let numbered = links.iter().map(|&(repost, original)| {
            let next = numbers.len() as u32;
            (repost, *numbers.entry(original).or_insert(next))
        });
        numbered.collect()
    }

    /// Emits the batches that were held back, and counts the reposts whose original was not found.
    pub fn finish(self, options: &Options, progress: &Progress, sink: Sink<'_, PostBatch>) -> Result<u64> {
        let originals = self.find_originals(options, progress)?;
        let (aliases, unresolved) = (std::mem::take(&mut *lock(&self.aliases)), AtomicU64::new(0));
        let find =
            |number: u32| originals[number as usize].as_ref().map(|(author, hashtags)| (*author, hashtags));
        self.incomplete.drain(options, progress, &|(mut batch, links, aliasing)| {
            unresolved.fetch_add(complete_reposts(&mut batch, &links, find), Relaxed);
            aliases.apply(&mut batch, aliasing);
            sink(&batch)
        })?;
        Ok(unresolved.into_inner())
    }

    /// The reposted posts by their numbers, from this reading or an earlier one. It also adds this reading's posts to
    /// the recent ones.
    fn find_originals(&self, options: &Options, progress: &Progress) -> Result<Vec<Option<Original>>> {
        let numbers = std::mem::take(&mut *lock(&self.reposted));
        let recent = options.recent_posts.as_ref().map(|recent| &*recent.0);
        let mut found: Vec<Option<Original>> = vec![None; numbers.len()];
        if let Some(recent) = recent.map(lock) {
            for (id, &number) in &numbers {
                found[number as usize] = recent.find(id).map(|hashtags| (None, hashtags.clone()));
            }
        } else if numbers.is_empty() {
            return Ok(found);
        }
        let shared = Mutex::new(&mut found);
        self.originals.drain(options, progress, &|originals| {
            let found = &mut **lock(&shared);
            for (id, author, hashtags) in &originals {
                // Batches come in any order, so where an id is repeated the order of arrival must not decide.
                if let Some(&number) = numbers.get(id) {
                    let original = &mut found[number as usize];
                    *original = original.take().max(Some((Some(*author), hashtags.clone())));
                }
            }
            if let Some(recent) = recent {
                lock(recent).remember(originals.into_iter().map(|(id, _, hashtags)| (id, hashtags)));
            }
            Ok(())
        })?;
        Ok(found)
    }
}

/// Joins the posts of a stream to those before them.
pub(crate) struct StreamJoin {
    recent: RecentPosts,
    aliases: Aliases,
}

impl StreamJoin {
    pub fn new(options: &Options) -> Self {
        Self { recent: options.recent_posts.clone().unwrap_or_default(), aliases: Aliases::default() }
    }

    pub fn complete(&mut self, output: &mut Output) {
        let (batch, links) = (&mut output.posts, &output.links);
        if links.keeps_originals {
            let recent = &mut *lock(&self.recent.0);
            recent.remember(originals(batch).map(|(id, _, hashtags)| (id, hashtags)));
            let find = |id: Key| Some((None, recent.find(&id)?));
            output.tally.unresolved_reposts += complete_reposts(batch, &links.originals, find);
        }
        self.aliases.limit_size();
        self.aliases.learn(&links.aliases);
        self.aliases.apply(batch, links.aliasing);
    }
}

/// Whether a batch reposts or mentions a user whose key is not a number, and so may be a handle's.
fn refers_by_name(batch: &PostBatch) -> bool {
    let reposted = batch.posts.iter().filter_map(|post| post.repost.author());
    batch.mentions.iter().copied().chain(reposted).any(|key| key.high != 0)
}

/// About how much memory a batch takes.
fn bytes_of(batch: &PostBatch) -> usize {
    let hashtags = batch.hashtags.iter().map(|hashtag| size_of::<u32>() + hashtag.len());
    let clues = batch.clues.iter().map(|clue| size_of::<Clue>() + clue.text.len());
    size_of::<Post>() * batch.posts.capacity()
        + size_of_val(&*batch.mentions)
        + hashtags.chain(clues).sum::<usize>()
}

/// The id, author and hashtags of each post that has an id and is no repost.
fn originals(batch: &PostBatch) -> impl Iterator<Item = (Key, Key, Hashtags)> {
    let joined = |post: &Post| {
        let mut joined = Hashtags::new();
        for index in post.hashtags.clone() {
            joined.extend_from_slice(batch.hashtags.get(index as usize));
            joined.push(AFTER_HASHTAG);
        }
        joined
    };
    let originals = batch.posts.iter().filter(|post| post.repost == Repost::No);
    originals.filter_map(move |post| Some((post.id?, post.user, joined(post))))
}

/// Gives each linked repost its original's hashtags and author. Returns the number of reposts whose original is not
/// found, which keep what they have.
fn complete_reposts<'a, Id: Copy>(
    batch: &mut PostBatch,
    links: &[(u32, Id)],
    find: impl Fn(Id) -> Option<(Option<Key>, &'a Hashtags)>,
) -> u64 {
    if links.is_empty() {
        return 0;
    }
    let (mut hashtags, mut links, mut unresolved) = (Texts::default(), links.iter().peekable(), 0);
    for (index, post) in (0..).zip(&mut batch.posts) {
        let first = hashtags.len() as u32;
        let original = links.next_if(|(repost, _)| *repost == index).map(|&(_, id)| find(id));
        unresolved += u64::from(original == Some(None));
        if let Some((author, joined)) = original.flatten() {
            post.repost = author.map_or(post.repost, Repost::Of);
            let inherited = joined.split(|&byte| byte == AFTER_HASHTAG).filter(|hashtag| !hashtag.is_empty());
            inherited.for_each(|hashtag| hashtags.push_bytes(hashtag));
        } else {
            hashtags.extend_from(&batch.hashtags, post.hashtags.start as usize..post.hashtags.end as usize);
        }
        post.hashtags = first..hashtags.len() as u32;
    }
    batch.hashtags = hashtags;
    unresolved
}
