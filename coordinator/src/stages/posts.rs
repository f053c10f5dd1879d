//! Reads a job's posts into a log, and plays the log into a fold.

use std::cmp::Reverse;

use groundswell_cascade::{
    CompleteCascade, Counted, Encoder, Fold, GeographyResolver, HashtagId, LogWriter, Post, PostLog,
    PostsSummary, Rules, Vocabulary,
};
use groundswell_core::{Error, Key, Micros, Result, Unit, UserSet};
use groundswell_input::{Options, Tally};
use groundswell_proto::v1::Input;

use super::Context;

const TOP_HASHTAGS: usize = 20;

/// A job's posts, read.
pub(super) struct Posts {
    pub(super) log: PostLog,
    pub(super) vocabulary: Vocabulary,
    /// The times of the first post and the last.
    pub(super) span: (Micros, Micros),
    pub(super) tally: Tally,
}

impl Posts {
    /// Reads the posts of the `authors`, or of everyone, against the keys of a graph's users.
    pub(super) fn read(
        context: &Context,
        inputs: &[Input],
        options: &Options,
        users: &[Key],
        authors: Option<&UserSet>,
    ) -> Result<Self> {
        let sources = context.read("reading posts", inputs)?;
        let encoder = Encoder::new(users);
        let writer = LogWriter::new(&context.scratch, context.core.config.memory_for_a_job());
        let tally = groundswell_input::read_posts(sources, options, &context.progress, &|batch| {
            let mut records = encoder.encode(batch);
            if let Some(authors) = authors {
                let kept = Post::all(&records).filter(|post| authors.contains(post.author()));
                records = kept.flat_map(Post::records).copied().collect();
            }
            writer.add(batch.position, records)
        })?;
        let log = writer.finish();
        Ok(Self { span: log.span().unwrap_or_default(), log, vocabulary: encoder.into_vocabulary(), tally })
    }

    /// Fails if there are none. `inputs` are what was read.
    pub(super) fn require_some(self, inputs: &[Input]) -> Result<Self> {
        match (self.log.records(), self.tally.rows) {
            (0, 0) => Err(Error::BadInput(format!(
                "there are no posts in {}; each needs a time and a user",
                inputs[0].name
            ))),
            (0, rows) => Err(Error::BadInput(format!(
                "none of the {rows} posts is by a user in those geographies; choose others"
            ))),
            _ => Ok(self),
        }
    }

    /// Every hashtag's number.
    pub(super) fn hashtags(&self) -> std::ops::Range<HashtagId> {
        0..self.vocabulary.hashtags.count() as HashtagId
    }

    /// A hashtag as it is written, with its `#`.
    pub(super) fn written(&self, hashtag: HashtagId) -> String {
        format!("#{}", self.vocabulary.hashtags.get(hashtag))
    }

    /// Folds in every post, and hands each hashtag to `ripened` once its first posts are in.
    pub(super) fn play(
        &self,
        context: &Context,
        step: &'static str,
        fold: &mut Fold,
        mut ripened: impl FnMut(CompleteCascade) -> Result<()>,
    ) -> Result<()> {
        context.progress.begin(step, Unit::Items, Some(self.log.records()));
        let mut ripe = Vec::new();
        self.log.play(|records| {
            fold.apply(records, &self.vocabulary.clues, &mut ripe);
            ripe.drain(..).try_for_each(&mut ripened)?;
            context.progress.advance(records.len() as u64)
        })?;
        fold.stragglers().try_for_each(ripened)
    }

    /// A fold that has counted every post and followed no hashtag.
    pub(super) fn count(&self, context: &Context, geographies: GeographyResolver) -> Result<Fold> {
        let mut fold = Fold::new(Rules::default(), geographies);
        self.play(context, "counting posts", &mut fold, |_| Ok(()))?;
        Ok(fold)
    }

    /// What was read and what the fold made of it. `in_graph` holds the users whom a follow names.
    pub(super) fn summary(&self, fold: &Fold, in_graph: &UserSet) -> PostsSummary {
        let Tally { rows, bad_rows, notices, unresolved_reposts, unmatched, .. } = self.tally;
        PostsSummary {
            rows,
            bad_rows,
            notices,
            unresolved_reposts: unresolved_reposts + unmatched,
            ..fold.summary(in_graph)
        }
    }

    /// The hashtags with the most posts.
    pub(super) fn top(&self, fold: &Fold) -> Vec<Counted> {
        let mut top: Vec<HashtagId> = self.hashtags().filter(|&hashtag| fold.posts(hashtag) > 0).collect();
        let order =
            |&hashtag: &HashtagId| (Reverse(fold.posts(hashtag)), self.vocabulary.hashtags.get(hashtag));
        if top.len() > TOP_HASHTAGS {
            top.select_nth_unstable_by_key(TOP_HASHTAGS, order);
            top.truncate(TOP_HASHTAGS);
        }
        top.sort_unstable_by_key(order);
        top.into_iter()
            .map(|hashtag| Counted { name: self.written(hashtag), count: fold.posts(hashtag) })
            .collect()
    }
}
