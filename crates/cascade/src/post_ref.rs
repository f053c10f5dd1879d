//! A post as a forecast counts it, whether a stream or a log holds it: its users are keys and its hashtags names.

use std::borrow::Cow;

use groundswell_core::{Key, Micros};
use groundswell_input::ClueKind;
use rayon::iter::Either;
use xxhash_rust::xxh3::xxh3_64;

use crate::named_log::{CachedIndex, NamedLog};
use crate::post::{Post, PostUsers};
use crate::record::{HashtagId, LoggedPost};
use crate::stream_post::StreamPost;

/// A borrowed post. One of a log looks up only what it is asked for.
#[derive(Clone, Copy)]
pub enum PostRef<'a> {
    /// It stands by itself.
    Streamed(&'a StreamPost),
    /// Its numbers are those of a log.
    Logged(LoggedPost<'a>, &'a NamedLog<'a>),
}

/// One hashtag of such a post.
#[derive(Clone, Copy)]
pub enum HashtagRef<'a> {
    /// Its name.
    Streamed(&'a [u8]),
    /// Its number in a log.
    Logged(HashtagId, &'a NamedLog<'a>),
}

impl<'a> PostRef<'a> {
    /// Who posted it.
    #[inline]
    pub fn author(self) -> Key {
        match self {
            Self::Streamed(post) => post.users.author,
            Self::Logged(post, log) => log.users[post.author() as usize].0,
        }
    }

    /// Where a tracker last found its author.
    #[inline]
    pub(crate) fn author_cache(self) -> Option<&'a CachedIndex> {
        match self {
            Self::Streamed(_) => None,
            Self::Logged(post, log) => Some(&log.users[post.author() as usize].1),
        }
    }

    /// Whether it is a repost.
    #[inline]
    pub fn is_repost(self) -> bool {
        match self {
            Self::Streamed(post) => post.users.original.is_some(),
            Self::Logged(post, _) => post.is_repost(),
        }
    }

    /// Whether it mentions anyone.
    #[inline]
    pub fn has_mentions(self) -> bool {
        match self {
            Self::Streamed(post) => !post.users.mentions.is_empty(),
            Self::Logged(post, _) => post.has_mentions(),
        }
    }

    /// What it tells of where its author is.
    #[inline]
    pub fn clues(self) -> impl Iterator<Item = (ClueKind, &'a str)> {
        match self {
            Self::Streamed(post) => Either::Left(post.clues.iter().map(|(kind, text)| (*kind, &**text))),
            Self::Logged(post, log) => {
                Either::Right(post.clues().map(|(kind, text)| (kind, log.vocabulary.clues.get(text))))
            }
        }
    }
}

impl<'p> Post for PostRef<'p> {
    type User = Key;
    type Hashtag = HashtagRef<'p>;

    #[inline]
    fn time(self) -> Micros {
        match self {
            Self::Streamed(post) => post.time,
            Self::Logged(post, _) => post.time(),
        }
    }

    #[inline]
    fn id(self) -> Option<u64> {
        match self {
            Self::Streamed(post) => post.id,
            Self::Logged(post, _) => post.id(),
        }
    }

    #[inline]
    fn author_hash(self) -> u64 {
        self.author().stable_hash()
    }

    #[inline]
    fn users(&self) -> Cow<'_, PostUsers<Key>> {
        match self {
            Self::Streamed(post) => Cow::Borrowed(&post.users),
            Self::Logged(post, log) => Cow::Owned(post.users().map(|user| log.users[user as usize].0)),
        }
    }

    #[inline]
    fn hashtags(self) -> impl Iterator<Item = HashtagRef<'p>> {
        match self {
            Self::Streamed(post) => Either::Left(post.hashtags().map(HashtagRef::Streamed)),
            Self::Logged(post, log) => Either::Right(post.hashtags().map(|it| HashtagRef::Logged(it, log))),
        }
    }

    #[inline]
    fn short_hash(hashtag: HashtagRef) -> u32 {
        hashtag.hash() as u32
    }
}

impl<'a> HashtagRef<'a> {
    /// Its UTF-8 bytes, without `#`.
    #[inline]
    pub fn name(self) -> &'a [u8] {
        match self {
            Self::Streamed(name) => name,
            Self::Logged(number, log) => log.vocabulary.hashtags.get(number).as_bytes(),
        }
    }

    /// A hash of its name.
    #[inline]
    pub fn hash(self) -> u64 {
        match self {
            Self::Streamed(name) => xxh3_64(name),
            Self::Logged(number, log) => log.hashtags[number as usize].hash,
        }
    }

    /// Whether it can come to have this many posts. Only a log that is the whole input can rule that out.
    #[inline]
    pub fn may_reach(self, posts: u32) -> bool {
        match self {
            Self::Streamed(_) => true,
            Self::Logged(number, log) => {
                !log.is_only_input || log.hashtags[number as usize].occurrences >= posts
            }
        }
    }

    /// Its number in a log, and where a tracker last found it.
    #[inline]
    pub(crate) fn slot_cache(self) -> Option<(HashtagId, &'a CachedIndex)> {
        match self {
            Self::Streamed(_) => None,
            Self::Logged(number, log) => Some((number, &log.hashtags[number as usize].slot)),
        }
    }
}
