//! Gives reposts the hashtags and the author of their originals, and users who are named by a handle their ids.

use std::sync::Mutex;

use foldhash::HashMap;
use groundswell_core::{Key, Progress, Result, Texts};

use super::links::Aliasing;
use super::spill::SpillFile;
use crate::lock::lock;
use crate::output::Output;
use crate::recent_posts::{AFTER_HASHTAG, Hashtags};
use crate::{Options, Post, PostBatch, RecentPosts, Repost, Sink};

/// A stream forgets its aliases when it has this many.
const MAX_LIVE_ALIASES: usize = 3_000_000;

/// An original's author, if known, and its hashtags.
type Original = (Option<Key>, Hashtags);

/// Joins the posts of files. Memory is spent only on aliases and on the posts that were reposted.
#[derive(Default)]
pub(crate) struct FileJoin {
    incomplete: SpillFile,
    /// The id, author and hashtags of each post that is no repost.
    originals: SpillFile,
    reposted: Mutex<HashMap<Key, Option<Original>>>,
    aliases: Mutex<Aliases>,
}

impl FileJoin {
    /// Emits a batch, or holds it back if it needs other posts.
    pub fn add(&self, output: &Output, options: &Options, sink: Sink<'_, PostBatch>) -> Result<()> {
        let (batch, links) = (&output.posts, &output.links);
        if links.keeps_originals {
            lock(&self.reposted).extend(links.originals.iter().map(|&(_, id)| (id, None)));
            self.originals.add(&Vec::from_iter(originals(batch)), options)?;
        }
        if !links.aliases.is_empty() {
            lock(&self.aliases).learn(&links.aliases);
        }
        let refers_by_name =
            || batch.mentions.iter().chain(batch.posts.iter().filter_map(reposted)).any(|key| key.high != 0);
        match links.aliasing.filter(|&aliasing| aliasing == Aliasing::Everyone || refers_by_name()) {
            None if links.originals.is_empty() => sink(batch),
            aliasing => self.incomplete.add(&(batch, &links.originals, aliasing), options),
        }
    }

    /// Emits the batches that were held back, and counts the reposts whose original was not found.
    pub fn finish(
        mut self,
        options: &Options,
        progress: &Progress,
        sink: Sink<'_, PostBatch>,
    ) -> Result<u64> {
        let recent = options.recent_posts.as_ref().map(|recent| &*recent.0);
        if let Some(recent) = recent.map(lock) {
            for (id, original) in lock(&self.reposted).iter_mut() {
                *original = recent.find(id).map(|hashtags| (None, hashtags.clone()));
            }
        }
        if recent.is_some() || !lock(&self.reposted).is_empty() {
            self.originals.sum(options, progress, |originals: Vec<(Key, Key, Hashtags)>| {
                let reposted = &mut *lock(&self.reposted);
                for (id, author, hashtags) in &originals {
                    // Batches come in any order, so where an id is repeated the order of arrival must not decide.
                    if let Some(found) = reposted.get_mut(id) {
                        *found = found.take().max(Some((Some(*author), hashtags.clone())));
                    }
                }
                if let Some(recent) = recent {
                    lock(recent).remember(originals.into_iter().map(|(id, _, hashtags)| (id, hashtags)));
                }
                Ok(0)
            })?;
        }
        let (reposted, aliases) =
            (std::mem::take(&mut *lock(&self.reposted)), std::mem::take(&mut *lock(&self.aliases)));
        self.incomplete.sum(options, progress, |(mut batch, links, aliasing): (PostBatch, Vec<_>, _)| {
            let find = |id: &Key| reposted.get(id)?.as_ref().map(|(author, hashtags)| (*author, hashtags));
            let unresolved = complete_reposts(&mut batch, &links, find);
            aliases.apply(&mut batch, aliasing);
            sink(&batch).map(|()| unresolved)
        })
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
            let find = |id: &Key| Some((None, recent.find(id)?));
            output.tally.unresolved_reposts += complete_reposts(batch, &links.originals, find);
        }
        if self.aliases.0.len() > MAX_LIVE_ALIASES {
            self.aliases.0.clear();
        }
        self.aliases.learn(&links.aliases);
        self.aliases.apply(batch, links.aliasing);
    }
}

#[derive(Default)]
struct Aliases(HashMap<Key, Key>);

impl Aliases {
    /// A handle that has passed from one account to another stands for that with the lowest key.
    fn learn(&mut self, aliases: &[(Key, Key)]) {
        for &(alias, user) in aliases.iter().filter(|(alias, user)| alias.high != 0 && alias != user) {
            self.0.entry(alias).and_modify(|known| *known = user.min(*known)).or_insert(user);
        }
    }

    fn apply(&self, batch: &mut PostBatch, aliasing: Option<Aliasing>) {
        let Some(aliasing) = aliasing.filter(|_| !self.0.is_empty()) else { return };
        let user = |key: Key| self.0.get(&key).copied().unwrap_or(key);
        let mut mentions = Vec::with_capacity(batch.mentions.len());
        for post in &mut batch.posts {
            if aliasing == Aliasing::Everyone {
                post.user = user(post.user);
            }
            if let Repost::Of(author) = &mut post.repost {
                *author = user(*author);
            }
            let first = mentions.len();
            for mentioned in post.mentions.clone().map(|index| user(batch.mentions[index as usize])) {
                if !mentions[first..].contains(&mentioned) {
                    mentions.push(mentioned);
                }
            }
            post.mentions = first as u32..mentions.len() as u32;
        }
        batch.mentions = mentions;
    }
}

fn reposted(post: &Post) -> Option<&Key> {
    if let Repost::Of(author) = &post.repost { Some(author) } else { None }
}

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

/// Counts the reposts whose original is not found. Those keep what they have.
fn complete_reposts<'a>(
    batch: &mut PostBatch,
    links: &[(u32, Key)],
    find: impl Fn(&Key) -> Option<(Option<Key>, &'a Hashtags)>,
) -> u64 {
    let (mut hashtags, mut links, mut unresolved) = (Texts::default(), links.iter().peekable(), 0);
    for (index, post) in (0..).zip(&mut batch.posts) {
        let first = hashtags.len() as u32;
        let original = links.next_if(|(repost, _)| *repost == index).map(|(_, id)| find(id));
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
