//! The state machine that posts are folded into, in time order.

use groundswell_core::{Micros, Names, SECOND, UserSet, prefetch};

use crate::repeats::Repeats;
use crate::track::Track;
use crate::{CompleteCascade, GeographyResolver, HashtagId, Post, PostsSummary, Record};

/// A hashtag is persistent if it has more than `PERSISTENT_ABOVE` posts this soon after the data begins.
const OPENING: Micros = 12 * 3600 * SECOND;
const PERSISTENT_ABOVE: u8 = 5;

/// How many records are fetched for together.
const WARMED_TOGETHER: usize = 64;

/// What the fold looks out for.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// n.
    pub predict_at: u32,
    /// Every post count at which features are wanted, n among them, rising.
    pub thresholds: Vec<u32>,
    /// M.
    pub viral_at: u64,
    /// H.
    pub horizon: Micros,
    /// Whether persistent hashtags are followed too.
    pub keep_persistent: bool,
}

/// What became of a hashtag after its nth post.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// The time of its nth post.
    pub reached_at: Micros,
    /// Its posts up to one horizon after that, as far as the data goes.
    pub posts_at_horizon: u64,
    /// The time of its Mth post.
    pub viral_at: Option<Micros>,
}

/// What is kept of every hashtag. There are millions, so it is small.
#[derive(Clone, Copy, Default)]
struct Count {
    posts: u32,
    opening_posts: u8,
    /// Its place in `Fold::followed`, plus one, or zero.
    followed: u32,
}

/// What is kept of a hashtag that may get a row.
struct Followed {
    hashtag: HashtagId,
    /// Its first posts, until they are handed over.
    track: Option<Track>,
    outcome: Outcome,
}

/// Everything that the posts so far add up to.
pub struct Fold {
    rules: Rules,
    /// Where users are.
    pub geographies: GeographyResolver,
    repeats: Repeats,
    counts: Vec<Count>,
    followed: Vec<Followed>,
    /// Whether each user has posted.
    has_posted: Vec<bool>,
    summary: PostsSummary,
}

impl Fold {
    /// Starts before the first post, following no hashtag.
    pub fn new(rules: Rules, geographies: GeographyResolver) -> Self {
        let (repeats, summary) = Default::default();
        Self {
            rules,
            geographies,
            repeats,
            counts: vec![Count::default()],
            followed: Vec::new(),
            has_posted: Vec::new(),
            summary,
        }
    }

    /// Keeps the first posts of a hashtag that has had none yet. Other hashtags are only counted.
    pub fn follow(&mut self, hashtag: HashtagId) {
        self.followed.push(Followed { hashtag, track: Some(Track::default()), outcome: Outcome::default() });
        grown_to(&mut self.counts, hashtag).followed = self.followed.len() as u32;
    }

    /// Takes in the next posts, and adds to `ripe` the hashtags that they bring to the last threshold.
    pub fn apply(&mut self, records: &[Record], clues: &Names, ripe: &mut Vec<CompleteCascade>) {
        let (mut played, mut warmed) = (0, 0);
        for post in Post::all(records) {
            if played >= warmed {
                warmed = records.len().min(played + WARMED_TOGETHER);
                self.warm(&records[played..warmed]);
            }
            played += post.records().len();
            self.apply_post(post, clues, ripe);
        }
    }

    /// Starts fetching what these records will change. A hashtag's count, its track and the track's end each
    /// wait on the one before, so each is asked for all records at once.
    fn warm(&self, records: &[Record]) {
        let (mut places, mut count) = ([0; WARMED_TOGETHER], 0);
        for record in records {
            self.has_posted.get(record.author as usize).into_iter().for_each(prefetch);
            // Without a branch for untagged posts, which cannot be predicted.
            let followed = self.counts[(record.hashtag as usize).min(self.counts.len() - 1)].followed;
            places[count % WARMED_TOGETHER] = followed as usize;
            count += usize::from(followed > 0);
        }
        let followed = places[..count].iter().map(|place| &self.followed[place - 1]);
        followed.clone().for_each(|followed| prefetch(&followed.outcome));
        followed.filter_map(|followed| followed.track.as_ref()).for_each(Track::warm);
    }

    #[inline]
    fn apply_post(&mut self, post: Post, clues: &Names, ripe: &mut Vec<CompleteCascade>) {
        let is_new = post.id().is_none_or(|id| self.repeats.note_post(id, post.time()));
        if is_new {
            self.count_post(post);
            post.clues().for_each(|(kind, text)| self.geographies.learn(post.author(), kind, text, clues));
        }
        let mut adds_something = is_new;
        for hashtag in post.hashtags() {
            if post.id().is_none_or(|id| self.repeats.note_hashtag(id, hashtag)) {
                adds_something = true;
                self.count_use(hashtag, post, ripe);
            }
        }
        self.summary.repeats += u64::from(!adds_something);
    }

    /// At the end of the posts: the hashtags that reached n but not the last threshold.
    pub fn stragglers(&mut self) -> impl Iterator<Item = CompleteCascade> {
        self.followed.iter_mut().filter_map(|followed| {
            let track = followed.track.take()?;
            (self.counts[followed.hashtag as usize].posts >= self.rules.predict_at)
                .then(|| track.ripen(followed.hashtag))
        })
    }

    /// A hashtag's posts so far.
    pub fn posts(&self, hashtag: HashtagId) -> u64 {
        self.counts.get(hashtag as usize).map_or(0, |count| count.posts.into())
    }

    /// Whether a hashtag was in use already when the data began.
    pub fn is_persistent(&self, hashtag: HashtagId) -> bool {
        self.counts.get(hashtag as usize).is_some_and(|count| count.opening_posts > PERSISTENT_ABOVE)
    }

    /// What has become of a followed hashtag that reached n.
    pub fn outcome(&self, hashtag: HashtagId) -> Outcome {
        self.followed[self.counts[hashtag as usize].followed as usize - 1].outcome
    }

    /// The counts of the posts so far, where `in_graph` holds the users whom a follow names.
    pub fn summary(&self, in_graph: &UserSet) -> PostsSummary {
        let authors = || (0..).zip(&self.has_posted).filter(|(_, has_posted)| **has_posted);
        PostsSummary {
            authors: authors().count() as u64,
            authors_missing_from_graph: authors().filter(|(user, _)| !in_graph.contains(*user)).count()
                as u64,
            ..self.summary.clone()
        }
    }

    #[inline]
    fn count_post(&mut self, post: Post) {
        if self.summary.posts == 0 {
            self.summary.first_micros = post.time();
        }
        self.summary.last_micros = post.time();
        self.summary.posts += 1;
        self.summary.reposts += u64::from(post.original().is_some());
        *grown_to(&mut self.has_posted, post.author()) = true;
    }

    #[inline]
    fn count_use(&mut self, hashtag: HashtagId, post: Post, ripe: &mut Vec<CompleteCascade>) {
        let count = grown_to(&mut self.counts, hashtag);
        count.posts = count.posts.saturating_add(1);
        if post.time().saturating_sub(self.summary.first_micros) < OPENING {
            count.opening_posts = count.opening_posts.saturating_add(1);
        }
        let Some(place) = count.followed.checked_sub(1) else { return };
        let (Followed { track, outcome, .. }, rules) = (&mut self.followed[place as usize], &self.rules);

        if count.posts == rules.predict_at {
            outcome.reached_at = post.time();
        }
        if post.time().saturating_sub(outcome.reached_at) <= rules.horizon {
            outcome.posts_at_horizon = count.posts.into();
        }
        if u64::from(count.posts) == rules.viral_at {
            outcome.viral_at = Some(post.time());
        }

        let Some(open) = track else { return };
        if count.opening_posts > PERSISTENT_ABOVE && !rules.keep_persistent {
            *track = None;
            return;
        }
        if count.posts == 1 {
            open.reserve(rules.predict_at as usize);
        }
        open.add(post.time(), post.author(), post.original(), post.mentions(), self.summary.posts - 1);
        if count.posts == rules.thresholds[open.thresholds()] {
            open.mark_threshold(&mut self.geographies);
            ripe.extend(
                track.take_if(|it| it.thresholds() == rules.thresholds.len()).map(|it| it.ripen(hashtag)),
            );
        }
    }
}

#[inline]
fn grown_to<T: Clone + Default>(table: &mut Vec<T>, index: u32) -> &mut T {
    if table.len() <= index as usize {
        table.resize(index as usize + 1, T::default());
    }
    &mut table[index as usize]
}
