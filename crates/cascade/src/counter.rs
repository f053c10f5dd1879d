//! The step that every post takes: repeats are dropped, and the rest is handed on hashtag by hashtag.

use serde::{Deserialize, Serialize};

use crate::post::Post;
use crate::repeats::Repeats;

/// The count of the platform's posts. Its serialised form is part of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Counter {
    /// The posts so far, tagged or not.
    pub posts: u64,
    /// The ids of the latest.
    pub repeats: Repeats,
    /// Whether some of those ids were noted without their authors, as in a checkpoint of version 1.
    pub has_bare_ids: bool,
}

/// What a row added to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    /// A post.
    NewPost,
    /// Another hashtag of a post that was counted.
    NewHashtag,
    /// Nothing.
    Repeat,
}

impl Counter {
    /// Counts a post. `count_hashtag` gets each hashtag that is new to it, and the platform's posts before it.
    #[inline(always)]
    pub fn count<P: Post>(&mut self, post: P, mut count_hashtag: impl FnMut(P::Hashtag, u64)) -> Novelty {
        // Spreadsheets round ids, so a post is a repeat only if its author is the same too.
        let id = post.id().map(|id| match self.has_bare_ids && self.repeats.contains(id) {
            true => id,
            false => id ^ post.author_hash().rotate_left(32),
        });
        let is_new = id.is_none_or(|id| self.repeats.note_post(id, post.time()));
        self.posts += u64::from(is_new);
        let mut has_new_hashtag = false;
        for hashtag in post.hashtags() {
            if id.is_none_or(|id| self.repeats.note_hashtag(id, P::short_hash(hashtag))) {
                has_new_hashtag = true;
                count_hashtag(hashtag, self.posts - 1);
            }
        }
        match (is_new, has_new_hashtag) {
            (true, _) => Novelty::NewPost,
            (false, true) => Novelty::NewHashtag,
            (false, false) => Novelty::Repeat,
        }
    }
}
