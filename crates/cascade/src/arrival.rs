//! A post that stands by itself, with no number that is private to one load or one reading.

use groundswell_core::{Key, Micros};
use groundswell_input::{ClueKind, PostBatch, Repost};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::record::{UNKNOWN_USER, id_hash};
use crate::{Post, Vocabulary};

/// Ends each hashtag. No UTF-8 text has this byte.
const END: u8 = 0xff;

/// A post of a stream. A usual one takes no allocation.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// When it was posted.
    pub time: Micros,
    /// A hash of its id, if it has one.
    pub id: Option<u64>,
    /// Whose it is, and whom it involves.
    pub voice: PostUsers,
    /// What it tells of where its author is.
    pub clues: Vec<(ClueKind, String)>,
    hashtags: SmallVec<[u8; 32]>,
}

/// The users in a post. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PostUsers {
    /// Who posted it.
    pub author: Key,
    /// For a repost, the original's author if that is known.
    pub(crate) original: Option<Option<Key>>,
    pub(crate) mentions: SmallVec<[Key; 1]>,
}

impl PostUsers {
    /// Whether the post repeats another.
    pub fn is_repost(&self) -> bool {
        self.original.is_some()
    }

    /// Whether it mentions anyone.
    pub fn has_mentions(&self) -> bool {
        !self.mentions.is_empty()
    }
}

impl Arrival {
    /// An original post that names nothing and nobody.
    #[inline]
    pub fn new(time: Micros, author: Key) -> Self {
        let voice = PostUsers { author, original: None, mentions: SmallVec::new() };
        Self { time, id: None, voice, clues: Vec::new(), hashtags: SmallVec::new() }
    }

    /// The posts of a batch, in its order.
    pub fn all(batch: &PostBatch) -> impl Iterator<Item = Self> {
        let mut clues = batch.clues.iter().peekable();
        (0..).zip(&batch.posts).map(move |(index, post)| {
            let mut arrival = Self { id: post.id.map(id_hash), ..Self::new(post.time, post.user) };
            arrival.voice.original = match post.repost {
                Repost::No => None,
                Repost::Of(user) => Some(Some(user)),
                Repost::OfUnknown => Some(None),
            };
            arrival.voice.mentions.extend(post.mentions.clone().map(|at| batch.mentions[at as usize]));
            post.hashtags.clone().for_each(|at| arrival.add_hashtag(batch.hashtags.get(at as usize)));
            while let Some(clue) = clues.next_if(|clue| clue.post == index) {
                arrival.clues.push((clue.kind, clue.text.clone()));
            }
            arrival
        })
    }

    /// A post of a log.
    pub fn of(post: Post, vocabulary: &Vocabulary) -> Self {
        let key = |user| vocabulary.users[user as usize];
        let mut arrival = Self { id: post.id(), ..Self::new(post.time(), key(post.author())) };
        arrival.voice.original = post.original().map(|user| (user != UNKNOWN_USER).then(|| key(user)));
        arrival.voice.mentions.extend(post.mentions().map(key));
        post.hashtags().for_each(|hashtag| arrival.add_hashtag(vocabulary.hashtags.get(hashtag).as_bytes()));
        arrival.clues.extend(post.clues().map(|(kind, text)| (kind, vocabulary.clues.get(text).to_owned())));
        arrival
    }

    /// The UTF-8 bytes of its hashtags, without `#`.
    pub fn hashtags(&self) -> impl Iterator<Item = &[u8]> {
        self.hashtags.split_inclusive(|&byte| byte == END).map(|hashtag| &hashtag[..hashtag.len() - 1])
    }

    #[inline]
    fn add_hashtag(&mut self, hashtag: &[u8]) {
        self.hashtags.extend_from_slice(hashtag);
        self.hashtags.push(END);
    }
}
