//! A post that stands by itself, with no number that is private to one load or one reading.

use std::borrow::Cow;

use groundswell_core::{Key, Micros};
use groundswell_input::{ClueKind, PostBatch, Repost};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::post::{Post, PostUsers};
use crate::record::{LoggedPost, Record, Vocabulary, id_hash};

/// Ends each hashtag. No UTF-8 text has this byte.
const END: u8 = 0xff;

/// A post of a stream. A usual one takes no allocation. Its serialised form is part of the format of a
/// checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StreamPost {
    /// When it was posted.
    pub time: Micros,
    /// A hash of its id, if it has one.
    pub id: Option<u64>,
    /// Whose it is, and whom it involves.
    pub users: PostUsers<Key>,
    /// What it tells of where its author is.
    pub clues: Vec<(ClueKind, String)>,
    hashtags: SmallVec<[u8; 32]>,
}

impl StreamPost {
    /// An original post that names nothing and nobody.
    #[inline]
    pub fn new(time: Micros, author: Key) -> Self {
        let users = PostUsers { author, original: None, mentions: SmallVec::new() };
        Self { time, id: None, users, clues: Vec::new(), hashtags: SmallVec::new() }
    }

    /// The posts of a batch, in its order.
    pub fn all(batch: &PostBatch) -> impl Iterator<Item = Self> {
        let mut clues = batch.clues.iter().peekable();
        (0..).zip(&batch.posts).map(move |(index, post)| {
            let mut stream_post = Self { id: post.id.map(id_hash), ..Self::new(post.time, post.user) };
            stream_post.users.original = match post.repost {
                Repost::No => None,
                Repost::Of(user) => Some(Some(user)),
                Repost::OfUnknown => Some(None),
            };
            stream_post.users.mentions.extend(post.mentions.clone().map(|at| batch.mentions[at as usize]));
            post.hashtags.clone().for_each(|at| stream_post.add_hashtag(batch.hashtags.get(at as usize)));
            while let Some(clue) = clues.next_if(|clue| clue.post == index) {
                stream_post.clues.push((clue.kind, clue.text.clone()));
            }
            stream_post
        })
    }

    /// Adds the posts of a log's records to `posts`.
    pub fn add_logged(records: &[Record], vocabulary: &Vocabulary, posts: &mut Vec<Self>) {
        for run in LoggedPost::runs(records) {
            vocabulary.prefetch(run);
            posts.extend(LoggedPost::all(run).map(|post| Self::of(post, vocabulary)));
        }
    }

    #[inline]
    fn of(post: LoggedPost, vocabulary: &Vocabulary) -> Self {
        let key = |user| vocabulary.users[user as usize];
        let mut stream_post = Self { id: post.id(), ..Self::new(post.time(), key(post.author())) };
        let PostUsers { original, mentions, .. } = &*post.users();
        stream_post.users.original = original.map(|user| user.map(key));
        stream_post.users.mentions.extend(mentions.iter().copied().map(key));
        post.hashtags()
            .for_each(|hashtag| stream_post.add_hashtag(vocabulary.hashtags.get(hashtag).as_bytes()));
        stream_post
            .clues
            .extend(post.clues().map(|(kind, text)| (kind, vocabulary.clues.get(text).to_owned())));
        stream_post
    }

    #[inline]
    fn add_hashtag(&mut self, hashtag: &[u8]) {
        self.hashtags.extend_from_slice(hashtag);
        self.hashtags.push(END);
    }
}

impl Post for StreamPost {
    type User = Key;
    /// Its UTF-8 bytes, without `#`.
    type Hashtag<'a> = &'a [u8];

    #[inline]
    fn time(&self) -> Micros {
        self.time
    }

    #[inline]
    fn author_hash(&self) -> u64 {
        self.users.author.stable_hash()
    }

    #[inline]
    fn id(&self) -> Option<u64> {
        self.id
    }

    #[inline]
    fn users(&self) -> Cow<'_, PostUsers<Key>> {
        Cow::Borrowed(&self.users)
    }

    #[inline]
    fn hashtags(&self) -> impl Iterator<Item = &[u8]> {
        self.hashtags.split_inclusive(|&byte| byte == END).map(|hashtag| &hashtag[..hashtag.len() - 1])
    }

    fn short_hash(hashtag: &[u8]) -> u32 {
        xxh3_64(hashtag) as u32
    }
}
