//! What one chunk is parsed into. A thread keeps one and fills it again and again.
//!
//! A post is built in place: its hashtags, mentions and clues are pushed first, and finishing it takes
//! whatever was pushed since the post before.

use std::collections::HashMap;
use std::ops::Range;

use groundswell_core::{Key, Micros};
use smallvec::SmallVec;

use crate::joins::links::Links;
use crate::scan::{is_plain_word, next_of};
use crate::user_names::keep_first;
use crate::values::{Parsed, case_folded, check_length, id, is_missing, list, normalise_hashtag, utf8};
use crate::{
    Clue, ClueKind, EdgeOrder, FollowBatch, IdCase, Position, Post, PostBatch, Repost, Tally, UserBatch,
};

/// The most hashtags, and the most mentions, in one post.
const MAX_LIST_ITEMS: usize = 1_000;

/// A row that cannot be read.
#[derive(Debug)]
pub(crate) struct BadRow {
    /// Where it starts in its chunk.
    pub offset: usize,
    pub cause: String,
    /// Whether it shows that the whole file is being misread, so that it must not be skipped.
    pub is_fatal: bool,
}

/// Where the next batch starts, in a chunk that holds more than one.
pub(crate) struct Resume {
    pub line: Range<usize>,
    /// The offset in that line.
    pub entry: usize,
}

#[derive(Default)]
pub(crate) struct Output {
    pub follows: FollowBatch,
    pub posts: PostBatch,
    pub users: UserBatch,
    pub links: Links,
    /// Set if the chunk holds more than this batch.
    pub resume: Option<Resume>,
    pub tally: Tally,
    /// The bad row to report.
    pub bad_row: Option<BadRow>,
    /// Becomes [`BadRow::is_fatal`] of the next row that is rejected.
    pub is_fatal: bool,
    pub id_case: IdCase,
    /// How each id was spelt, if rows are to be shown or users named.
    pub spellings: Option<HashMap<Key, String>>,
    first_hashtag: usize,
    first_mention: usize,
}

impl Output {
    pub fn restart(&mut self, position: Position) {
        self.follows.followers.clear();
        self.follows.followees.clear();
        self.follows.changes.clear();
        self.follows.position = position;
        self.users.users.clear();
        self.users.geographies.truncate(0);
        self.links.clear();
        self.keep_posts(0);
        (self.tally, self.bad_row) = (Tally::default(), None);
        (self.posts.position, self.users.position) = (position, position);
    }

    pub fn rows(&self) -> usize {
        self.follows.followers.len()
            + self.follows.changes.len()
            + self.posts.posts.len()
            + self.users.users.len()
    }

    #[inline(always)]
    pub fn push_follow(&mut self, follower: Key, followee: Key) {
        self.follows.followers.push(follower);
        self.follows.followees.push(followee);
    }

    /// Follows are parsed as if the follower came first. This applies the order that the file really has.
    pub fn orient_follows(&mut self, order: EdgeOrder) {
        let FollowBatch { followers, followees, changes, .. } = &mut self.follows;
        let count = followers.len();
        match order {
            EdgeOrder::FollowerFirst => {}
            EdgeOrder::FolloweeFirst => std::mem::swap(followers, followees),
            EdgeOrder::Mutual => {
                *changes =
                    changes.iter().flat_map(|change| [Some(*change), change.reversed()]).flatten().collect();
                followers.extend_from_slice(followees);
                followees.extend_from_slice(&followers[..count]);
            }
        }
    }

    /// Counts a bad row, and drops its unfinished post.
    #[cold]
    pub fn reject(&mut self, offset: usize, cause: String) {
        self.keep_posts(self.posts.posts.len());
        self.tally.bad_rows += 1;
        let is_fatal = std::mem::take(&mut self.is_fatal);
        if self.bad_row.as_ref().is_none_or(|first| is_fatal && !first.is_fatal) {
            self.bad_row = Some(BadRow { offset, cause, is_fatal });
        }
    }

    /// Drops all but the first `count` posts, and what was pushed for an unfinished one.
    pub fn keep_posts(&mut self, count: usize) {
        let batch = &mut self.posts;
        batch.posts.truncate(count);
        self.first_hashtag = batch.posts.last().map_or(0, |post| post.hashtags.end as usize);
        self.first_mention = batch.posts.last().map_or(0, |post| post.mentions.end as usize);
        batch.hashtags.truncate(self.first_hashtag);
        batch.mentions.truncate(self.first_mention);
        batch.clues.truncate(batch.clues.partition_point(|clue| (clue.post as usize) < count));
        let originals = &mut self.links.originals;
        originals.truncate(originals.partition_point(|&(repost, _)| (repost as usize) < count));
    }

    #[inline(always)]
    pub fn user(&mut self, text: &[u8]) -> Parsed<Key> {
        self.key(text, self.id_case)
    }

    #[inline(always)]
    pub fn post_id(&mut self, text: &[u8]) -> Parsed<Key> {
        self.key(text, IdCase::Exact)
    }

    #[inline(always)]
    fn key(&mut self, text: &[u8], case: IdCase) -> Parsed<Key> {
        let key = id::key(text, case)?;
        if let Some(spellings) = &mut self.spellings {
            note_spelling(spellings, key, text);
        }
        Ok(key)
    }

    /// Lets the post that is finished next take its hashtags and its original's author from the post `original`.
    pub fn link_to_original(&mut self, original: Key) {
        self.links.originals.push((self.posts.posts.len() as u32, original));
    }

    #[inline(always)]
    pub fn finish_post(&mut self, time: Micros, user: Key, id: Option<Key>, repost: Repost) {
        let (hashtags, mentions) = (self.finish_hashtags(), self.finish_mentions());
        self.posts.posts.push(Post { time, user, id, repost, hashtags, mentions });
    }

    /// The hashtags that were pushed since the last call.
    #[inline(always)]
    pub fn finish_hashtags(&mut self) -> Range<u32> {
        let end = self.posts.hashtags.len();
        std::mem::replace(&mut self.first_hashtag, end) as u32..end as u32
    }

    /// The mentions that were pushed since the last call.
    #[inline(always)]
    pub fn finish_mentions(&mut self) -> Range<u32> {
        let end = self.posts.mentions.len();
        std::mem::replace(&mut self.first_mention, end) as u32..end as u32
    }

    /// Adds a hashtag, however it is spelt.
    pub fn push_hashtag(&mut self, text: &[u8]) -> Parsed<()> {
        if is_plain_word(text) {
            return self.push_normalised(text);
        }
        if !matches!(text, [b'0'..=b'z', .., b'0'..=b'z']) || !text.is_ascii() {
            check_length("hashtag", text)?;
            return normalise_hashtag(utf8(text)?)
                .map_or(Ok(()), |hashtag| self.push_normalised(hashtag.as_bytes()));
        }
        let mut lower_case = SmallVec::<[u8; 64]>::from_slice(text);
        lower_case.make_ascii_lowercase();
        self.push_normalised(&lower_case)
    }

    #[inline(always)]
    pub fn push_normalised(&mut self, hashtag: &[u8]) -> Parsed<()> {
        check_length("hashtag", hashtag)?;
        let hashtags = &mut self.posts.hashtags;
        let mut earlier = self.first_hashtag..hashtags.len();
        if earlier.all(|index| hashtags.get(index) != hashtag) {
            hashtags.push_bytes(hashtag);
        }
        if hashtags.len() - self.first_hashtag > MAX_LIST_ITEMS {
            return Err(too_many("hashtags"));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push_hashtag_list(&mut self, cell: &[u8]) -> Parsed<()> {
        let word = cell.strip_prefix(b"#").unwrap_or(cell);
        // The only plain words that stand for a missing value are `nan` and `null`.
        if is_plain_word(word) && (cell.first() != Some(&b'n') || !is_missing(cell)) {
            return self.push_normalised(word);
        }
        self.push_longer_hashtag_list(cell)
    }

    #[inline(never)]
    fn push_longer_hashtag_list(&mut self, cell: &[u8]) -> Parsed<()> {
        // Most such lists are two plain words.
        let (first, rest) = cell.split_at(next_of([b' '], cell, 0));
        if let [_, second @ ..] = rest
            && is_plain_word(first)
            && is_plain_word(second)
        {
            return self.push_normalised(first).and_then(|()| self.push_normalised(second));
        }
        list::for_each_item(cell, &mut |item| match item {
            // Only a word that starts with # is split at the next, so that c# stays whole.
            [b'#', words @ ..] => {
                words.split(|&byte| byte == b'#').try_for_each(|word| self.push_hashtag(word))
            }
            _ => self.push_hashtag(item),
        })
    }

    /// Drops the unfinished post's last hashtag, if it is this one.
    pub fn pop_hashtag(&mut self, hashtag: &[u8]) {
        let hashtags = &mut self.posts.hashtags;
        if hashtags.len() > self.first_hashtag && hashtags.get(hashtags.len() - 1) == hashtag {
            hashtags.truncate(hashtags.len() - 1);
        }
    }

    #[inline(always)]
    pub fn push_mention(&mut self, user: Key) -> Parsed<()> {
        let earlier = &self.posts.mentions[self.first_mention..];
        if earlier.len() >= MAX_LIST_ITEMS {
            return Err(too_many("mentions"));
        }
        if !earlier.contains(&user) {
            self.posts.mentions.push(user);
        }
        Ok(())
    }

    /// Adds the mention of a user, given their id.
    pub fn push_mention_of(&mut self, id: &[u8]) -> Parsed<()> {
        let user = self.user(id)?;
        self.push_mention(user)
    }

    #[inline(always)]
    pub fn push_mention_list(&mut self, cell: &[u8]) -> Parsed<()> {
        if let [b'1'..=b'9', ..] = cell
            && let Some(user) = id::plain_key(cell, self.id_case)
        {
            return self.push_mention(user);
        }
        list::for_each_item(cell, &mut |item| self.push_mention_of(item))
    }

    pub fn push_clue(&mut self, kind: ClueKind, text: &str) {
        let text = text.trim();
        if !text.is_empty() && check_length("place", text.as_bytes()).is_ok() {
            let text = if kind == ClueKind::Location { case_folded(text) } else { text.to_owned() };
            self.posts.clues.push(Clue { post: self.posts.posts.len() as u32, kind, text });
        }
    }
}

#[cold]
fn note_spelling(spellings: &mut HashMap<Key, String>, key: Key, text: &[u8]) {
    if key.high != 0 {
        keep_first(spellings, key, &String::from_utf8_lossy(text));
    }
}

#[cold]
fn too_many(what: &str) -> String {
    format!("the post has more {what} than the limit of {MAX_LIST_ITEMS}")
}
