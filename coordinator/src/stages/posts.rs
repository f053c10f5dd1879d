//! Reads a job's posts into a log, and plays the log.

use std::cmp::Reverse;

use groundswell_cascade::{
    CompleteCascade, Counted, Dates, Encoder, Extraction, GeographyResolver, HashtagId, LogWriter,
    LoggedPost, PostLog, PostsSummary, Record, Rules, Vocabulary,
};
use groundswell_core::{Error, Key, Micros, Result, UserSet};
use groundswell_input::{Options, Tally};
use groundswell_proto::v1::Input;

use super::Context;
use super::lists::AuthorFilter;

const TOP_HASHTAGS: usize = 20;

/// A job's posts, read.
pub(crate) struct Posts {
    pub(super) log: PostLog,
    pub(super) vocabulary: Vocabulary,
    /// The times of the first post and the last.
    pub(super) span: (Micros, Micros),
    pub(super) tally: Tally,
}

impl Posts {
    /// Reads the posts of the `authors`, against the keys of a graph's users. Their dates are judged beside those of
    /// `earlier` posts.
    pub(super) fn read(
        context: &Context,
        inputs: &[Input],
        options: &Options,
        users: &[Key],
        authors: &AuthorFilter,
        earlier: Dates,
    ) -> Result<Self> {
        let sources = context.read("reading posts", inputs)?;
        let encoder = Encoder::new(users);
        let writer = LogWriter::new(&context.scratch, context.memory);
        let tally = groundswell_input::read_posts(sources, options, &context.progress, &|batch| {
            let mut records = encoder.encode(batch);
            if !authors.keeps_all() {
                let kept =
                    LoggedPost::all(&records).zip(&batch.posts).filter(|(_, post)| authors.keeps(post.user));
                records = kept.flat_map(|(post, _)| post.records()).copied().collect();
            }
            writer.add(batch.position, records)
        });
        let tally = context.finish_reading(tally)?;
        let log = writer.finish(earlier);
        Ok(Self {
            span: log.dates().span().unwrap_or_default(),
            log,
            vocabulary: encoder.into_vocabulary(),
            tally,
        })
    }

    /// Fails if there are none. `inputs` are what was read.
    pub(super) fn require_some(self, inputs: &[Input]) -> Result<Self> {
        match (self.log.records(), self.tally.rows) {
            (0, 0) => Err(Error::BadInput(format!(
                "there are no posts in {}; each needs a time and a user",
                inputs[0].name
            ))),
            (0, rows) => Err(Error::BadInput(format!(
                "none of the {rows} posts is left by --geography and --exclude-users; choose others"
            ))),
            _ => Ok(self),
        }
    }

    /// Whether the posts go on for a whole horizon after `time`.
    pub(super) fn covers(&self, time: Micros, horizon: Micros) -> bool {
        time.saturating_add(horizon) <= self.span.1
    }

    /// Every hashtag's number.
    pub(super) fn hashtags(&self) -> std::ops::Range<HashtagId> {
        0..self.vocabulary.hashtags.count() as HashtagId
    }

    /// A hashtag as it is written, with its `#`.
    pub(super) fn written(&self, hashtag: HashtagId) -> String {
        format!("#{}", self.vocabulary.hashtags.get(hashtag))
    }

    /// Counts that are ready for these posts, and track no hashtag.
    pub(super) fn extraction(&self, rules: Rules, geographies: GeographyResolver) -> Extraction {
        Extraction::new(rules, geographies, self.vocabulary.hashtags.count(), self.vocabulary.users.len())
    }

    /// Counts every post, and hands each tracked hashtag to `complete` once its first posts are in.
    pub(super) fn play(
        &self,
        context: &Context,
        step: &'static str,
        counts: &mut Extraction,
        mut complete: impl FnMut(HashtagId, CompleteCascade) -> Result<()>,
    ) -> Result<()> {
        let mut complete = |(hashtag, cascade)| complete(hashtag, cascade);
        self.play_records(context, step, |records| {
            counts.apply(records, &self.vocabulary.clues).into_iter().try_for_each(&mut complete)
        })?;
        counts.remaining().try_for_each(complete)
    }

    /// Counts that have had every post and tracked no hashtag.
    pub(super) fn count(&self, context: &Context, geographies: GeographyResolver) -> Result<Extraction> {
        let mut counts = self.extraction(Rules::default(), geographies);
        self.play(context, "counting posts", &mut counts, |_, _| Ok(()))?;
        Ok(counts)
    }

    /// Shows `visit` every record, some whole posts at a time.
    pub(super) fn play_records(
        &self,
        context: &Context,
        step: &'static str,
        visit: impl FnMut(&[Record]) -> Result<()>,
    ) -> Result<()> {
        self.log.play(step, &context.progress, visit)
    }

    /// What was read and what counting made of it. `in_graph` holds the users whom a follow names.
    pub(super) fn summary(&self, counts: &Extraction, in_graph: &UserSet) -> PostsSummary {
        let Tally { rows, bad_rows, notices, unresolved_reposts, unmatched, .. } = self.tally;
        PostsSummary {
            rows,
            bad_rows,
            notices,
            unresolved_reposts: unresolved_reposts + unmatched,
            wrong_dates: self.log.wrong_dates(),
            ..counts.summary(in_graph)
        }
    }

    /// The hashtags with the most posts.
    pub(super) fn top(&self, counts: &Extraction) -> Vec<Counted> {
        let mut top: Vec<HashtagId> =
            self.hashtags().filter(|&hashtag| counts.count(hashtag).posts() > 0).collect();
        let order = |&hashtag: &HashtagId| {
            (Reverse(counts.count(hashtag).posts()), self.vocabulary.hashtags.get(hashtag))
        };
        if top.len() > TOP_HASHTAGS {
            top.select_nth_unstable_by_key(TOP_HASHTAGS, order);
            top.truncate(TOP_HASHTAGS);
        }
        top.sort_unstable_by_key(order);
        top.into_iter()
            .map(|hashtag| Counted { name: self.written(hashtag), count: counts.count(hashtag).posts() })
            .collect()
    }
}
