//! Which hashtags get a row, and why the others do not.

use std::collections::HashSet;

use groundswell_cascade::{Extraction, HashtagId};
use groundswell_core::Result;
use groundswell_dataset::{HashtagsSummary, Row};
use groundswell_proto::v1::ExtractSpec;

use super::Context;
use super::lists::read_hashtags;
use super::posts::Posts;

/// The hashtags of `--only-hashtags` and `--exclude-hashtags`.
#[derive(Default)]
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
}

impl HashtagFilter<'_> {
    pub(super) fn is_wanted(&self, hashtag: HashtagId) -> bool {
        let name = self.posts.vocabulary.hashtags.get(hashtag);
        self.lists.only.as_ref().is_none_or(|only| only.contains(name)) && !self.lists.excluded.contains(name)
    }

    pub(super) fn passes(&self, counts: &Extraction, hashtag: HashtagId) -> bool {
        self.is_wanted(hashtag) && !self.drops_as_persistent(counts, hashtag)
    }

    fn drops_as_persistent(&self, counts: &Extraction, hashtag: HashtagId) -> bool {
        !self.keep_persistent && counts.count(hashtag).is_persistent()
    }

    /// The post count of each hashtag that passes.
    pub(super) fn sizes(&self, counts: &Extraction) -> Vec<u64> {
        self.posts
            .hashtags()
            .filter(|&hashtag| self.passes(counts, hashtag))
            .map(|hashtag| counts.count(hashtag).posts())
            .collect()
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
            } else if self.drops_as_persistent(counts, hashtag) {
                // Whatever the lists say, since a model takes its persistent hashtags from here.
                summary.persistent.push(self.posts.written(hashtag));
            } else if !self.is_wanted(hashtag) {
                summary.excluded += 1;
            }
        }
        summary.persistent.sort_unstable();
        summary
    }
}
