//! Which hashtags get a row, and why the others do not.

use std::collections::HashSet;

use groundswell_cascade::{Fold, HashtagId};
use groundswell_core::Result;
use groundswell_dataset::{HashtagsSummary, Row};
use groundswell_proto::v1::{ExtractSpec, Input};

use super::Context;
use super::posts::Posts;

/// The hashtags of `--only-hashtags` and `--exclude-hashtags`.
#[derive(Default)]
pub(super) struct Lists {
    only: Option<HashSet<String>>,
    excluded: HashSet<String>,
}

impl Lists {
    pub(super) fn read(context: &Context, spec: &ExtractSpec) -> Result<Self> {
        let only =
            (!spec.only_hashtags.is_empty()).then(|| listed(context, &spec.only_hashtags)).transpose()?;
        Ok(Self { only, excluded: listed(context, &spec.exclude_hashtags)? })
    }
}

fn listed(context: &Context, lists: &[Input]) -> Result<HashSet<String>> {
    let lists = context
        .read("reading lists of hashtags", lists)?
        .into_iter()
        .map(groundswell_input::read_hashtag_list);
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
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

    pub(super) fn passes(&self, fold: &Fold, hashtag: HashtagId) -> bool {
        self.is_wanted(hashtag) && !self.drops_as_persistent(fold, hashtag)
    }

    fn drops_as_persistent(&self, fold: &Fold, hashtag: HashtagId) -> bool {
        !self.keep_persistent && fold.is_persistent(hashtag)
    }

    /// The post count of each hashtag that passes.
    pub(super) fn sizes(&self, fold: &Fold) -> Vec<u64> {
        self.posts
            .hashtags()
            .filter(|&hashtag| self.passes(fold, hashtag))
            .map(|hashtag| fold.posts(hashtag))
            .collect()
    }

    pub(super) fn summary(&self, fold: &Fold, predict_at: u32, rows: &[Row]) -> HashtagsSummary {
        let mut summary = HashtagsSummary {
            rows: rows.len() as u64,
            viral: rows.iter().filter(|row| row.viral).count() as u64,
            top: self.posts.top(fold),
            ..HashtagsSummary::default()
        };
        for hashtag in self.posts.hashtags().filter(|&hashtag| fold.posts(hashtag) > 0) {
            summary.seen += 1;
            if fold.posts(hashtag) < predict_at.into() {
                summary.too_small += 1;
            } else if self.drops_as_persistent(fold, hashtag) {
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
