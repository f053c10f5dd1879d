//! Which hashtags get a row, and why the others do not.

use std::collections::HashSet;

use groundswell_cascade::{Count, Extraction, HashtagId};
use groundswell_core::{Micros, Result};
use groundswell_dataset::{GraphOrigin, HashtagsSummary, Row};
use groundswell_proto::v1::ExtractSpec;

use super::Context;
use super::lists::read_hashtags;
use super::posts::Posts;

/// The hashtags of `--only-hashtags` and `--exclude-hashtags`.
#[derive(Clone, Default)]
pub(super) struct Lists {
    only: Option<HashSet<String>>,
    excluded: HashSet<String>,
}

impl Lists {
    pub(super) fn read(context: &Context, spec: &ExtractSpec) -> Result<Self> {
        let only = (!spec.only_hashtags.is_empty())
            .then(|| read_hashtags(context, &spec.only_hashtags))
            .transpose()?;
        Ok(Self { only, excluded: read_hashtags(context, &spec.exclude_hashtags)? })
    }
}

/// Which hashtags may get a row, if they reach n.
pub(super) struct HashtagFilter<'a> {
    pub(super) posts: &'a Posts,
    pub(super) lists: Lists,
    pub(super) keep_persistent: bool,
    pub(super) origin: GraphOrigin,
}

impl HashtagFilter<'_> {
    pub(super) fn is_wanted(&self, hashtag: HashtagId) -> bool {
        let name = self.posts.vocabulary.hashtags.get(hashtag);
        self.lists.only.as_ref().is_none_or(|only| only.contains(name)) && !self.lists.excluded.contains(name)
    }

    /// Whether a hashtag that reached n at that time gets a row.
    pub(super) fn passes(&self, hashtag: HashtagId, count: &Count, reached_at: Micros) -> bool {
        self.is_wanted(hashtag) && !self.drops_as_persistent(count) && !self.origin.looks_ahead_of(reached_at)
    }

    fn drops_as_persistent(&self, count: &Count) -> bool {
        !self.keep_persistent && count.is_persistent()
    }

    pub(super) fn summary(&self, counts: &Extraction, predict_at: u32, rows: &[Row]) -> HashtagsSummary {
        let mut summary = HashtagsSummary {
            rows: rows.len() as u64,
            viral: rows.iter().filter(|row| row.viral).count() as u64,
            top: self.posts.top(counts),
            ..HashtagsSummary::default()
        };
        for hashtag in self.posts.hashtags().filter(|&hashtag| counts.count(hashtag).posts() > 0) {
            summary.seen += 1;
            if counts.count(hashtag).posts() < predict_at.into() {
                summary.too_small += 1;
            } else if self.drops_as_persistent(counts.count(hashtag)) {
                // Whatever the lists say, since a model takes its persistent hashtags from here.
                summary.persistent.push(self.posts.written(hashtag));
            } else if !self.is_wanted(hashtag) {
                summary.excluded += 1;
            } else if self.origin.looks_ahead_of(counts.count(hashtag).outcome().reached_at) {
                summary.too_early += 1;
            }
        }
        summary.persistent.sort_unstable();
        summary
    }
}
