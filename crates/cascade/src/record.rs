//! Posts as records of one size, which can be sorted and spilled as plain bytes.
//!
//! A post is one record, and then as many more as it needs to hold its hashtags, mentions and clues.
//! Those carry its time, so a stable sort keeps them behind it.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use groundswell_core::{Key, Micros, Names, Texts, UserId};
use groundswell_graph::Numbering;
use groundswell_input::{ClueKind, PostBatch, Repost};

use crate::post::{Post, PostUsers};

/// A hashtag's number in one reading of the posts. No output depends on it.
pub type HashtagId = u32;

/// An empty field. As an author, it marks a record that continues a post.
const NONE: u32 = u32::MAX;
/// The original author of a repost, where the input does not say. Nobody has this number.
const UNKNOWN_USER: UserId = u32::MAX - 1;

/// How many records are prefetched for together.
const PREFETCHED: usize = 64;

pub(crate) const CLUE_KINDS: [ClueKind; 3] =
    [ClueKind::ProfileZone, ClueKind::CoordinateZone, ClueKind::Location];

/// A post, or the continuation of one.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// The post's time.
    pub time: Micros,
    /// A hash of the post's id, or zero. In a continuation, the kind of its clue.
    id: u64,
    pub(crate) author: UserId,
    /// The author whom a repost repeats. In a continuation, the text of its clue.
    original: u32,
    pub(crate) hashtag: HashtagId,
    mention: UserId,
}

impl Record {
    /// Gives each user the number at their present one in `numbers`.
    pub(crate) fn renumber_users(&mut self, numbers: &[UserId]) {
        // What stands for nobody, or for an unknown user, lies past the end.
        let renumber = |user: &mut UserId| *user = numbers.get(*user as usize).copied().unwrap_or(*user);
        if self.author != NONE {
            renumber(&mut self.author);
            renumber(&mut self.original);
        }
        renumber(&mut self.mention);
    }
}

/// The records of one post.
#[derive(Clone, Copy, Debug)]
pub struct LoggedPost<'a>(&'a [Record]);

impl<'a> LoggedPost<'a> {
    /// The posts that `records` hold.
    #[inline]
    pub fn all(records: &'a [Record]) -> impl Iterator<Item = Self> + Clone {
        records.chunk_by(|_, next| next.author == NONE).map(Self)
    }

    /// Cuts records into runs of whole posts, each as long as is worth prefetching for together.
    #[inline]
    pub(crate) fn runs(mut records: &[Record]) -> impl Iterator<Item = &[Record]> {
        std::iter::from_fn(move || {
            let continuing =
                records.iter().skip(PREFETCHED).take_while(|record| record.author == NONE).count();
            records.split_off(..records.len().min(PREFETCHED + continuing)).filter(|run| !run.is_empty())
        })
    }

    /// Its records.
    pub fn records(self) -> &'a [Record] {
        self.0
    }

    /// Who posted it.
    #[inline]
    pub fn author(self) -> UserId {
        self.0[0].author
    }

    #[inline]
    pub(crate) fn is_repost(self) -> bool {
        self.0[0].original != NONE
    }

    #[inline]
    pub(crate) fn has_mentions(self) -> bool {
        self.0[0].mention != NONE
    }

    /// Each clue's kind, and its number in [`Vocabulary::clues`].
    #[inline]
    pub(crate) fn clues(self) -> impl Iterator<Item = (ClueKind, u32)> {
        self.0[1..]
            .iter()
            .map_while(|record| Some((CLUE_KINDS[record.id as usize], filled(record.original)?)))
    }
}

impl Post for LoggedPost<'_> {
    type User = UserId;
    type Hashtag = HashtagId;

    #[inline]
    fn time(self) -> Micros {
        self.0[0].time
    }

    #[inline]
    fn author_hash(self) -> u64 {
        Key::number(self.0[0].author.into()).stable_hash()
    }

    #[inline]
    fn id(self) -> Option<u64> {
        Some(self.0[0].id).filter(|&id| id != 0)
    }

    #[inline]
    fn users(&self) -> Cow<'_, PostUsers<UserId>> {
        Cow::Owned(PostUsers {
            author: self.author(),
            original: filled(self.0[0].original).map(|user| (user != UNKNOWN_USER).then_some(user)),
            mentions: self.0.iter().map_while(|record| filled(record.mention)).collect(),
        })
    }

    #[inline]
    fn hashtags(self) -> impl Iterator<Item = HashtagId> {
        self.0.iter().map_while(|record| filled(record.hashtag))
    }

    #[inline]
    fn short_hash(hashtag: HashtagId) -> u32 {
        hashtag
    }
}

/// What stands for a post's id.
#[inline]
pub(crate) fn id_hash(id: Key) -> u64 {
    id.stable_hash().wrapping_add(1)
}

#[inline]
fn filled(field: u32) -> Option<u32> {
    Some(field).filter(|&field| field != NONE)
}

/// What the numbers in records stand for.
#[derive(Debug, Default)]
pub struct Vocabulary {
    /// The users.
    pub users: Vec<Key>,
    /// The hashtags, without their `#`.
    pub hashtags: Names,
    /// The texts of clues.
    pub clues: Names,
}

/// Numbers the users, hashtags and clues of posts, on many threads at once.
pub struct Encoder {
    /// Users whom the graph lacks are numbered after those that it has.
    users: Numbering<Vec<Key>>,
    hashtags: Numbering<Names>,
    clues: Numbering<Names>,
}

impl Encoder {
    /// Starts from the keys of the graph's users.
    pub fn new(users: &[Key]) -> Self {
        Self {
            users: Numbering::new(users, users.to_vec()),
            hashtags: Numbering::new(&[], Names::default()),
            clues: Numbering::new(&[], Names::default()),
        }
    }

    /// The records of a batch, in its order.
    pub fn encode(&self, batch: &PostBatch) -> Vec<Record> {
        // Every post gets an original, its own author at worst, so that no branch depends on reposting.
        let original = |post: &groundswell_input::Post| {
            if let Repost::Of(user) = post.repost { user } else { post.user }
        };
        let authors = self.number_users(&Vec::from_iter(batch.posts.iter().map(|post| post.user)));
        let originals = self.number_users(&Vec::from_iter(batch.posts.iter().map(original)));
        let mentions = self.number_users(&batch.mentions);
        let (mut hashtags, mut clue_texts) = (Vec::new(), Vec::new());
        self.hashtags.number_texts(&batch.hashtags, &mut hashtags);
        let mut texts = Texts::default();
        batch.clues.iter().for_each(|clue| texts.push(&clue.text));
        self.clues.number_texts(&texts, &mut clue_texts);
        let mut clues = batch.clues.iter().zip(clue_texts).peekable();

        // Counted first, since the log keeps this very allocation.
        let length = |post: &groundswell_input::Post| post.hashtags.len().max(post.mentions.len()).max(1);
        let mut records =
            Vec::with_capacity(batch.posts.iter().map(length).sum::<usize>() + batch.clues.len());
        for (index, post) in batch.posts.iter().enumerate() {
            let nth = |all: &[u32], own: &std::ops::Range<u32>, n: u32| {
                let value = all.get((own.start + n) as usize).copied().unwrap_or(NONE);
                std::hint::select_unpredictable(own.start + n < own.end, value, NONE)
            };
            let first = Record {
                time: post.time,
                id: post.id.map_or(0, id_hash),
                author: authors[index],
                original: match post.repost {
                    Repost::No => NONE,
                    Repost::Of(_) => originals[index],
                    Repost::OfUnknown => UNKNOWN_USER,
                },
                hashtag: nth(&hashtags, &post.hashtags, 0),
                mention: nth(&mentions, &post.mentions, 0),
            };
            records.push(first);
            for n in 1.. {
                let clue = clues.next_if(|(clue, _)| clue.post as usize == index);
                if clue.is_none() && n as usize >= length(post) {
                    break;
                }
                let (id, original) = clue.map_or((0, NONE), |(clue, text)| (clue.kind as u64, text));
                let (hashtag, mention) =
                    (nth(&hashtags, &post.hashtags, n), nth(&mentions, &post.mentions, n));
                records.push(Record { time: post.time, id, author: NONE, original, hashtag, mention });
            }
        }
        records
    }

    /// What the numbers given so far stand for.
    pub fn into_vocabulary(self) -> Vocabulary {
        Vocabulary {
            users: self.users.into_register(),
            hashtags: self.hashtags.into_register(),
            clues: self.clues.into_register(),
        }
    }

    fn number_users(&self, keys: &[Key]) -> Vec<UserId> {
        let mut numbers = Vec::new();
        self.users.number(keys, &mut numbers, |users, index| {
            users.push(keys[index]);
            users.len() as UserId - 1
        });
        numbers
    }
}

/// Adds one to `counts` for each hashtag in `records`.
pub(crate) fn count_hashtags(records: &[Record], counts: &mut Vec<u32>) {
    // An empty field wraps round to a count at index 0, which spares a branch that cannot be predicted.
    let index = |record: &Record| record.hashtag.wrapping_add(1) as usize;
    counts.resize(counts.len().max(records.iter().map(index).max().unwrap_or(0) + 1), 0);
    for record in records {
        counts[index(record)] = counts[index(record)].saturating_add(1);
    }
}
