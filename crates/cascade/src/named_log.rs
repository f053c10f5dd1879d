//! A log of posts as a forecast reads it, with a key for each user and a name for each hashtag.
//!
//! A forecast keeps its counts by key and by name, so that they can be saved, and finding them is most of the work
//! of counting. A log has numbered its users and hashtags already. It can thus cache where each was last found, and
//! a later post goes straight there.

use std::cell::Cell;

use groundswell_core::{Key, Micros, Progress, Result, prefetch};
use xxhash_rust::xxh3::xxh3_64;

use crate::log::PostLog;
use crate::post_ref::{HashtagRef, PostRef};
use crate::record::{HashtagId, LoggedPost, Record, Vocabulary};

/// An index in the counts at which something was last found. Whoever uses it checks that it is still there.
pub(crate) type CachedIndex = Cell<u32>;

/// A cached index that is past the end of any table.
pub(crate) const NOT_CACHED: u32 = u32::MAX;

/// A log, and what its numbers stand for.
pub struct NamedLog<'a> {
    log: &'a PostLog,
    pub(crate) vocabulary: &'a Vocabulary,
    /// Whether no other post was counted before these, and none will be after them.
    pub(crate) is_only_input: bool,
    pub(crate) users: Vec<(Key, CachedIndex)>,
    pub(crate) hashtags: Vec<LoggedHashtag>,
}

pub(crate) struct LoggedHashtag {
    pub hash: u64,
    pub occurrences: u32,
    pub slot: CachedIndex,
}

/// Some consecutive posts of a log.
#[derive(Clone, Copy)]
pub struct LogWindow<'a> {
    log: &'a NamedLog<'a>,
    records: &'a [Record],
}

impl<'a> NamedLog<'a> {
    /// It `is_only_input` if the counts start from nothing and are not saved.
    pub fn new(log: &'a PostLog, vocabulary: &'a Vocabulary, is_only_input: bool) -> Self {
        let users = vocabulary.users.iter().map(|&key| (key, Cell::new(NOT_CACHED))).collect();
        let hashtags = (0..).zip(vocabulary.hashtags.iter()).map(|(number, name)| LoggedHashtag {
            hash: xxh3_64(name.as_bytes()),
            occurrences: log.occurrences(number),
            slot: Cell::new(NOT_CACHED),
        });
        Self { log, vocabulary, is_only_input, users, hashtags: hashtags.collect() }
    }

    /// How many posts it has.
    pub fn posts(&self) -> u64 {
        self.log.posts()
    }

    /// The times of the first post and the last, earlier posts included.
    pub fn span(&self) -> Option<(Micros, Micros)> {
        self.log.dates().span()
    }

    /// Every hashtag that it has.
    pub fn hashtags(&self) -> impl Iterator<Item = HashtagRef<'_>> {
        let numbers = (0..self.hashtags.len() as HashtagId).filter(|&it| self.log.occurrences(it) > 0);
        numbers.map(|number| HashtagRef::Logged(number, self))
    }

    /// Shows `visit` every post in time order, as one step of a job.
    pub fn play(
        &self,
        step: &'static str,
        progress: &Progress,
        mut visit: impl FnMut(LogWindow) -> Result<()>,
    ) -> Result<()> {
        self.log.play(step, progress, |records| visit(LogWindow { log: self, records }))
    }
}

impl<'a> LogWindow<'a> {
    /// The log that it is part of.
    pub fn log(self) -> &'a NamedLog<'a> {
        self.log
    }

    /// Its posts, in runs that are as long as is worth prefetching for together.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = impl Iterator<Item = PostRef<'a>> + Clone> {
        let log = self.log;
        LoggedPost::runs(self.records).map(move |run| {
            for record in run {
                // An empty field lies past the end. Clamping it spares a branch that cannot be predicted.
                let last_hashtag = log.hashtags.len().saturating_sub(1);
                log.hashtags.get(last_hashtag.min(record.hashtag as usize)).into_iter().for_each(prefetch);
                prefetch(&log.users[(record.author as usize).min(log.users.len() - 1)]);
            }
            LoggedPost::all(run).map(move |post| PostRef::Logged(post, log))
        })
    }
}
