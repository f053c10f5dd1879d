//! What every format is read into: batches of follows, posts and users.

use std::ops::Range;

use groundswell_core::{Key, Micros, Result, Texts};
use serde::{Deserialize, Serialize};

use crate::follow_change::FollowChange;

/// Takes batches from many threads, in any order.
pub type Sink<'a, Batch> = &'a (dyn Fn(&Batch) -> Result<()> + Sync);

/// The position of a batch in the input. Batches arrive in any order, and sorting by this restores the input's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// The file, in the order given.
    pub file: u32,
    /// Rises through the file, and is never the same for two of its batches.
    pub batch: u64,
}

/// Follows, as two columns of equal length. Repeats and self-follows are left in.
#[derive(Debug, Default)]
pub struct FollowBatch {
    /// Its position in the input.
    pub position: Position,
    /// Who follows.
    pub followers: Vec<Key>,
    /// Who is followed.
    pub followees: Vec<Key>,
    /// In place of the two columns, if the file has actions or record keys: its rows, in order.
    pub changes: Vec<FollowChange>,
}

/// Rows of the users file, as two columns of equal length.
#[derive(Debug, Default)]
pub struct UserBatch {
    /// Its position in the input.
    pub position: Position,
    /// The users.
    pub users: Vec<Key>,
    /// Their geographies, trimmed; empty for a user without one.
    pub geographies: Texts,
}

/// Posts in input order, tagged or not.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PostBatch {
    /// Its position in the input.
    pub position: Position,
    /// The posts.
    pub posts: Vec<Post>,
    /// The posts' hashtags: normalised, case-folded, without `#`, and distinct within a post.
    pub hashtags: Texts,
    /// The users mentioned, distinct within a post.
    pub mentions: Vec<Key>,
    /// What the posts tell of their authors' geographies, in the order of the posts.
    pub clues: Vec<Clue>,
}

/// One post, or one row of a file that has a row for each post and hashtag.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Post {
    /// When it was posted.
    pub time: Micros,
    /// Its author.
    pub user: Key,
    /// Its id, where the input has one.
    pub id: Option<Key>,
    /// Whether it repeats another post.
    pub repost: Repost,
    /// Its part of [`PostBatch::hashtags`].
    pub hashtags: Range<u32>,
    /// Its part of [`PostBatch::mentions`].
    pub mentions: Range<u32>,
}

/// Whether a post repeats another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Repost {
    /// It is an original, a reply or a quote.
    No,
    /// It repeats a post by this author.
    Of(Key),
    /// It repeats a post whose author is not known.
    OfUnknown,
}

impl Repost {
    /// The author of the original, if this is a repost and the author is known.
    #[inline]
    pub fn author(self) -> Option<Key> {
        if let Self::Of(author) = self { Some(author) } else { None }
    }
}

/// Evidence in a post of where its author is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clue {
    /// The index of the post in its batch.
    pub post: u32,
    /// What the text is.
    pub kind: ClueKind,
    /// A time zone's name as it is spelt, or a profile's location, case-folded. Both are trimmed.
    pub text: String,
}

/// The sources of geography in a post, the most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ClueKind {
    /// The time zone in the author's profile.
    ProfileZone,
    /// The time zone that the post's coordinates lie in.
    CoordinateZone,
    /// The free text of the profile's location.
    Location,
}
