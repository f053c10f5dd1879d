//! The posts on their way to an engine, and the graph that their users are looked up in.

use std::sync::Arc;

use foldhash::HashSet;
use groundswell_cascade::{
    Clues, CompleteCascade, Counter, HashtagRef, Intake, Novelty, Post, PostRef, StreamUsers,
};
use groundswell_core::{Micros, Result, UserSet};
use groundswell_features::AdopterGraph;
use groundswell_graph::Graph;
use groundswell_input::RecentPosts;
use serde::Deserialize;

/// After this many posts without a geography, a repost or a known author, the input is taken to have none.
pub(crate) const MIN_SAMPLE_POSTS: u64 = 1000;

/// Asks the shards about the adopters of some cascades, and gives the answers in the same order.
type AskShards<'a> = Box<dyn Fn(&[CompleteCascade]) -> Result<Vec<AdopterGraph>> + 'a>;

/// What every kind of checkpoint holds. Its serialised form is part of the format of a checkpoint.
#[derive(Default, Deserialize)]
pub(crate) struct FeedState {
    /// It comes first, so that it can be read alone.
    pub has_exact_ids: bool,
    pub intake: Intake,
    pub counter: Counter,
    pub clues: Clues,
    pub originals: RecentPosts,
}

/// The posts that wait to be counted, and what those before them have told of their users.
#[derive(Default)]
pub struct Feed<'a> {
    /// Whether the keys of users were made of ids whose letter case was kept.
    pub has_exact_ids: bool,
    /// Where posts go in.
    pub intake: Intake,
    /// The posts that later reposts may name. Whatever reads the posts keeps them up to date.
    pub originals: RecentPosts,
    /// Hashtags, without `#`, that are neither counted nor listed.
    pub excluded_hashtags: HashSet<Box<[u8]>>,
    pub(crate) counter: Counter,
    /// The clues of earlier runs, until a graph takes them over.
    clues: Clues,
    pub(crate) graph: Option<LinkedGraph<'a>>,
    /// Clues take memory for every user, so they are kept only for a model that reads them.
    pub(crate) keeps_clues: bool,
    pub(crate) counts: PostCounts,
}

pub(crate) struct LinkedGraph<'a> {
    pub users: StreamUsers,
    pub ask: AskShards<'a>,
    pub has_geography: bool,
    in_follows: UserSet,
    has_known_author: bool,
}

/// What this run has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PostCounts {
    /// Posts that were counted.
    pub counted: u64,
    /// Those of them that came after a later one.
    pub late: u64,
    /// Posts that were left out because they came too long after a later one.
    pub too_late: u64,
    pub(crate) has_reposts: bool,
    pub(crate) has_mentions: bool,
}

impl<'a> Feed<'a> {
    pub(crate) fn resume(&mut self, FeedState { intake, counter, clues, originals, .. }: FeedState) {
        (self.intake, self.counter, self.clues, self.originals) = (intake, counter, clues, originals);
        self.intake.begin_input();
    }

    /// The fields of a [`FeedState`].
    pub(crate) fn state(&self) -> (bool, &Intake, &Counter, &Clues, &RecentPosts) {
        let clues = self.graph.as_ref().map_or(&self.clues, |graph| graph.users.clues());
        (self.has_exact_ids, &self.intake, &self.counter, clues, &self.originals)
    }

    /// Looks users up in a graph from now on, in place of any other. `inferred` has any geographies from its users' neighbours.
    pub fn link(&mut self, graph: Arc<Graph>, inferred: Vec<u32>, ask: AskShards<'a>) {
        let has_known_author = self.graph.as_ref().is_some_and(|earlier| earlier.has_known_author);
        let clues =
            self.graph.take().map_or_else(|| std::mem::take(&mut self.clues), |it| it.users.into_clues());
        self.graph = Some(LinkedGraph {
            has_geography: !graph.users.geography_names.is_empty() || !clues.is_empty(),
            in_follows: graph.users.in_follows(),
            users: StreamUsers::new(graph, inferred, clues),
            ask,
            has_known_author,
        });
    }

    /// What this run has counted.
    pub fn counts(&self) -> PostCounts {
        self.counts
    }

    /// Whether this run has had a graph and posts, and none by a user whom a follow names.
    pub fn knows_no_author(&self) -> bool {
        self.counts.counted > 0 && self.graph.as_ref().is_some_and(|graph| !graph.has_known_author)
    }

    /// Whether it has had so many of those that they cannot all be newcomers.
    pub fn is_of_other_users(&self) -> bool {
        self.knows_no_author() && self.counts.counted >= MIN_SAMPLE_POSTS
    }

    /// Counts a post that comes when the present is `now`. `count_hashtag` gets each hashtag that counts, and the
    /// platform's posts before it.
    #[inline(always)]
    pub(crate) fn count<'p>(
        &mut self,
        post: PostRef<'p>,
        now: Option<Micros>,
        mut count_hashtag: impl FnMut(HashtagRef<'p>, u64),
    ) -> Novelty {
        let novelty = self.counter.count(post, |hashtag, platform_posts| {
            if !is_among(&self.excluded_hashtags, hashtag) {
                count_hashtag(hashtag, platform_posts);
            }
        });
        self.intake.left_out.repeats += u64::from(novelty == Novelty::Repeat);
        if novelty != Novelty::NewPost {
            return novelty;
        }
        self.counts.counted += 1;
        self.counts.late += u64::from(Some(post.time()) < now);
        self.counts.has_reposts |= post.is_repost();
        self.counts.has_mentions |= post.has_mentions();
        if let Some(graph) = &mut self.graph {
            if !graph.has_known_author {
                let author = graph.users.graph().users.find(post.author());
                graph.has_known_author = author.is_some_and(|author| graph.in_follows.contains(author));
            }
            if self.keeps_clues {
                for (kind, text) in post.clues() {
                    graph.has_geography = true;
                    graph.users.learn(post.author(), kind, text);
                }
            }
        }
        novelty
    }

    /// Whether a hashtag is neither counted nor listed.
    #[inline]
    pub(crate) fn excludes(&self, hashtag: HashtagRef) -> bool {
        is_among(&self.excluded_hashtags, hashtag)
    }
}

/// Looking up the name of a log's hashtag takes time, and the set is usually empty.
#[inline]
fn is_among(names: &HashSet<Box<[u8]>>, hashtag: HashtagRef) -> bool {
    !names.is_empty() && names.contains(hashtag.name())
}
