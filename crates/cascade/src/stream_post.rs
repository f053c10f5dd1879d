//! A post that stands by itself, with no number that is private to one load or one reading.

use groundswell_core::{Key, Micros};
use groundswell_input::{ClueKind, PostBatch, Repost};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::post::{Post, PostUsers};
use crate::post_ref::PostRef;
use crate::record::id_hash;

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

    /// Its hashtags, as UTF-8 bytes without `#`.
    #[inline]
    pub fn hashtags(&self) -> impl Iterator<Item = &[u8]> {
        self.hashtags.split_inclusive(|&byte| byte == END).map(|hashtag| &hashtag[..hashtag.len() - 1])
    }

    #[inline]
    fn add_hashtag(&mut self, hashtag: &[u8]) {
        self.hashtags.extend_from_slice(hashtag);
        self.hashtags.push(END);
    }
}

impl From<PostRef<'_>> for StreamPost {
    fn from(post: PostRef) -> Self {
        let mut owned = Self {
            time: post.time(),
            id: post.id(),
            users: post.users().into_owned(),
            clues: post.clues().map(|(kind, text)| (kind, text.to_owned())).collect(),
            hashtags: SmallVec::new(),
        };
        post.hashtags().for_each(|hashtag| owned.add_hashtag(hashtag.name()));
        owned
    }
}
