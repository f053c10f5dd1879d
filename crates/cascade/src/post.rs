//! What counting needs to know of a post, whether it comes from a log or from a stream.

use std::borrow::Cow;

use groundswell_core::Micros;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A borrowed post, whose users and hashtags are either numbered or named.
pub trait Post: Copy {
    /// What stands for a user.
    type User: Copy + Serialize + DeserializeOwned;
    /// What stands for a hashtag.
    type Hashtag: Copy;

    /// When it was posted.
    fn time(self) -> Micros;
    /// A hash of its id, if it has one.
    fn id(self) -> Option<u64>;
    /// A hash of its author.
    fn author_hash(self) -> u64;
    /// Its author, and whom it reposts and mentions.
    fn users(&self) -> Cow<'_, PostUsers<Self::User>>;
    /// Its hashtags, each once.
    fn hashtags(self) -> impl Iterator<Item = Self::Hashtag>;
    /// A number that tells a hashtag from the others of one post.
    fn short_hash(hashtag: Self::Hashtag) -> u32;
}

/// The users in a post. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PostUsers<User> {
    /// Who posted it.
    pub author: User,
    /// For a repost, the original's author if that is known.
    pub original: Option<Option<User>>,
    /// Whom it mentions.
    pub mentions: SmallVec<[User; 1]>,
}

impl<User: Copy> PostUsers<User> {
    /// The author, any original's author, and those who are mentioned.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = User> {
        [self.author].into_iter().chain(self.original.flatten()).chain(self.mentions.iter().copied())
    }

    /// Replaces each user, in the order of [`Self::iter`].
    #[inline]
    pub(crate) fn map<Other>(&self, mut replace: impl FnMut(User) -> Other) -> PostUsers<Other> {
        PostUsers {
            author: replace(self.author),
            original: self.original.map(|original| original.map(&mut replace)),
            mentions: self.mentions.iter().copied().map(replace).collect(),
        }
    }
}
