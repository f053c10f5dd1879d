//! The counts of a whole log of posts, by hashtag number. The log tells beforehand which few hashtags can
//! reach n, so only those are tracked.

use foldhash::HashMap;
use groundswell_core::{HOUR, Micros, Names, UserSet, prefetch};

use crate::complete::CompleteCascade;
use crate::count::{Count, FirstPosts, Rules};
use crate::counter::{Counter, Novelty};
use crate::geography::GeographyResolver;
use crate::post::Post;
use crate::record::{HashtagId, LoggedPost, Record};
use crate::summary::PostsSummary;

/// How long after the first post the posts count towards being persistent.
pub(crate) const OPENING: Micros = 12 * HOUR;

/// Everything that the posts so far add up to.
pub struct Extraction {
    rules: Rules,
    /// Where users are.
    pub geographies: GeographyResolver,
    /// Their communities, if cascades are to have those too.
    pub communities: Option<GeographyResolver>,
    counter: Counter,
    counts: Vec<Count>,
    /// The cascades that have reached some thresholds and not the last.
    partial: HashMap<HashtagId, CompleteCascade>,
    /// Whether each user has posted.
    has_posted: Vec<bool>,
    summary: PostsSummary,
}

impl Extraction {
    /// Starts before the first of some posts, which have this many hashtags and users, and tracks no hashtag.
    pub fn new(rules: Rules, geographies: GeographyResolver, hashtags: usize, users: usize) -> Self {
        Self {
            rules,
            geographies,
            communities: None,
            counter: Counter::default(),
            counts: std::iter::repeat_with(Count::default).take(hashtags + 1).collect(),
            partial: HashMap::default(),
            has_posted: vec![false; users],
            summary: PostsSummary::default(),
        }
    }

    /// Keeps the first posts of a hashtag that has had none yet.
    pub fn track(&mut self, hashtag: HashtagId) {
        self.counts[hashtag as usize] = Count::tracked();
    }

    /// Takes in the next posts, and returns the hashtags that they bring to the last threshold.
    pub fn apply(&mut self, records: &[Record], clues: &Names) -> Vec<(HashtagId, CompleteCascade)> {
        let mut complete = Vec::new();
        for run in LoggedPost::runs(records) {
            self.prefetch(run);
            self.apply_run(run, clues, &mut complete);
        }
        complete
    }

    #[inline]
    fn apply_run(&mut self, run: &[Record], clues: &Names, complete: &mut Vec<(HashtagId, CompleteCascade)>) {
        let mut reached = Vec::new();
        for post in LoggedPost::all(run) {
            if self.counter.posts == 0 {
                self.summary.first_micros = post.time();
                self.rules.opening_ends = post.time().saturating_add(OPENING);
            }
            let novelty = self.counter.count(post, |hashtag, platform_posts| {
                if let Some(first_posts) =
                    self.counts[hashtag as usize].add(post, platform_posts, &self.rules)
                {
                    reached.push((hashtag, first_posts));
                }
            });
            self.summary.repeats += u64::from(novelty == Novelty::Repeat);
            if novelty == Novelty::NewPost {
                self.summary.last_micros = post.time();
                self.summary.reposts += u64::from(post.is_repost());
                self.has_posted[post.author() as usize] = true;
                post.clues()
                    .for_each(|(kind, text)| self.geographies.learn(post.author(), kind, text, clues));
            }
            while let Some((hashtag, first_posts)) = reached.pop() {
                complete.extend(self.note_threshold(hashtag, &first_posts).map(|cascade| (hashtag, cascade)));
            }
        }
    }

    /// At the end of the posts: the hashtags that reached n but not the last threshold.
    pub fn remaining(&mut self) -> impl Iterator<Item = (HashtagId, CompleteCascade)> {
        self.partial.drain().filter(|(_, it)| it.cascade.posts.len() >= self.rules.predict_at as usize)
    }

    /// A hashtag's count so far.
    pub fn count(&self, hashtag: HashtagId) -> &Count {
        &self.counts[hashtag as usize]
    }

    /// The counts of the posts so far, where `in_graph` holds the users whom a follow names.
    pub fn summary(&self, in_graph: &UserSet) -> PostsSummary {
        let authors = || (0..).zip(&self.has_posted).filter(|(_, has_posted)| **has_posted);
        PostsSummary {
            posts: self.counter.posts,
            authors: authors().count() as u64,
            authors_missing_from_graph: authors().filter(|(user, _)| !in_graph.contains(*user)).count()
                as u64,
            ..self.summary.clone()
        }
    }

    /// Starts fetching what these records will change, without a branch for untagged posts.
    fn prefetch(&self, records: &[Record]) {
        for record in records {
            self.has_posted.get(record.author as usize).into_iter().for_each(prefetch);
            self.counts[(record.hashtag as usize).min(self.counts.len() - 1)].prefetch();
        }
    }

    /// Returns the cascade if this threshold is the last.
    fn note_threshold(&mut self, hashtag: HashtagId, first_posts: &FirstPosts) -> Option<CompleteCascade> {
        let posts = first_posts.unpack();
        let located = |by| CompleteCascade::new(&posts, by);
        let mut latest = located(&mut self.geographies);
        if latest.cascade.posts.len() == self.rules.predict_at as usize {
            latest.cascade.communities =
                self.communities.as_mut().and_then(|it| located(it).cascade.thresholds.pop());
        }
        if let Some(earlier) = self.partial.remove(&hashtag) {
            latest.cascade.thresholds.splice(..0, earlier.cascade.thresholds);
            latest.cascade.communities = latest.cascade.communities.or(earlier.cascade.communities);
        }
        if latest.cascade.thresholds.len() == self.rules.thresholds.len() {
            return Some(latest);
        }
        self.partial.insert(hashtag, latest);
        None
    }
}
