//! The running counts: every hashtag's posts so far, and the first posts of those still short of n.
//!
//! An extraction reads all posts before it folds them, so it knows which few hashtags will reach n. Here
//! any may, so each keeps its first posts, packed, until it reaches n or has been idle too long.

use groundswell_cascade::{Arrival, PostUsers, Repeats};
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Forecast;
use crate::live::clock::{Clock, leaps_into_the_future};
use crate::live::hashtags::Hashtags;
use crate::live::overlap::{Overlap, Verdict};

/// Idle hashtags are swept out this many times in the time that they take to expire.
const SWEEPS: Micros = 8;

/// One of a hashtag's first posts, with the platform's count of posts before it.
pub(crate) type Early = (Micros, PostUsers, u64);

/// What the counts go by.
pub(crate) struct Rules {
    pub predict_at: u32,
    pub horizon: Micros,
    pub expire_after: Micros,
    /// Whether a hashtag that has a forecast is kept when it expires, to be listed.
    pub keep_forecasts: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// A checkpoint has these after all else.
    #[serde(skip)]
    pub hashtags: Hashtags,
    pub platform_posts: u64,
    pub clock: Clock,
    swept_at: Option<Micros>,
    pub overlap: Overlap,
    repeats: Repeats,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Count {
    /// Its posts since it first appeared or last expired.
    posts: u64,
    last_post: Micros,
    /// Its [`Early`] posts, packed, until there are n.
    #[serde(with = "serde_bytes")]
    early: Vec<u8>,
    pub reached: Option<Box<Reached>>,
}

/// What is known of a hashtag since it last reached n.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reached {
    pub at: Micros,
    pub posts: u64,
    pub forecast: Option<Forecast>,
}

/// What became of the posts of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intake {
    /// Posts that were counted.
    pub counted: u64,
    /// Those of them that came after a later one.
    pub late: u64,
    /// Rows left out because they were counted before.
    pub repeats: u64,
    /// Rows left out because they are older than every post that is remembered from earlier runs.
    pub too_old: u64,
    /// Rows left out because they are dated in the future.
    pub future: u64,
}

impl Counts {
    /// Takes in a post, and gives `ripen` the first posts of each hashtag that it brings to n.
    pub fn apply(
        &mut self,
        post: &Arrival,
        rules: &Rules,
        intake: &mut Intake,
        mut ripen: impl FnMut(&[u8], Vec<Early>),
    ) -> bool {
        if leaps_into_the_future(self.clock.now, post.time) {
            intake.future += 1;
            return false;
        }
        let verdict = self.overlap.note(post);
        if verdict != Verdict::New {
            intake.repeats += u64::from(verdict == Verdict::Counted);
            intake.too_old += u64::from(verdict == Verdict::TooOld);
            return false;
        }
        let is_new = post.id.is_none_or(|id| self.repeats.note_post(id, post.time));
        if is_new {
            intake.counted += 1;
            self.platform_posts += 1;
            self.advance(post.time, rules);
            intake.late += u64::from(Some(post.time) < self.clock.now);
        }
        let mut adds_something = is_new;
        for hashtag in post.hashtags() {
            if post.id.is_some_and(|id| !self.repeats.note_hashtag(id, xxh3_64(hashtag) as u32)) {
                continue;
            }
            adds_something = true;
            if let Some(early) =
                self.hashtags.change(hashtag, |count| count.add(post, self.platform_posts - 1, rules))
            {
                ripen(hashtag, early);
            }
        }
        intake.repeats += u64::from(!adds_something);
        is_new
    }

    fn advance(&mut self, time: Micros, rules: &Rules) {
        self.clock.advance(time, rules.horizon);
        let Some(time) = self.clock.settled else { return };
        if time.abs_diff(*self.swept_at.get_or_insert(time)) <= (rules.expire_after / SWEEPS) as u64 {
            return;
        }
        self.swept_at = Some(time);
        self.hashtags.retain(|count| {
            !count.has_expired(time, rules) || rules.keep_forecasts && count.reached.is_some()
        });
    }
}

impl Count {
    fn has_expired(&self, now: Micros, rules: &Rules) -> bool {
        now.saturating_sub(self.last_post) > rules.expire_after
    }

    fn add(&mut self, post: &Arrival, platform_posts: u64, rules: &Rules) -> Option<Vec<Early>> {
        // Expiry is judged here too, so that it does not depend on when the sweeps fall.
        if self.posts == 0 || self.has_expired(post.time, rules) {
            *self = Self { last_post: post.time, reached: self.reached.take(), ..Self::default() };
        }
        self.posts += 1;
        self.last_post = self.last_post.max(post.time);
        if let Some(reached) = &mut self.reached {
            reached.posts += 1;
        }
        if self.posts > rules.predict_at.into() {
            return None;
        }
        let packed = std::mem::take(&mut self.early);
        let packed = postcard::to_extend(&(post.time, &post.voice, platform_posts), packed)
            .expect("numbers can always be packed into a vector");
        if self.posts < rules.predict_at.into() {
            self.early = packed;
            return None;
        }
        self.reached = Some(Box::new(Reached { at: self.last_post, posts: self.posts, forecast: None }));
        Some(unpack(&packed))
    }
}

/// The posts in time order. A late one takes its own place, while the platform's counts keep theirs.
fn unpack(mut packed: &[u8]) -> Vec<Early> {
    let mut posts: Vec<Early> = Vec::new();
    while let Ok((post, rest)) = postcard::take_from_bytes(packed) {
        posts.push(post);
        packed = rest;
    }
    let mut platform_posts: Vec<u64> = posts.iter().map(|post| post.2).collect();
    platform_posts.sort_unstable();
    posts.sort_by_key(|post| post.0);
    posts.iter_mut().zip(platform_posts).for_each(|(post, count)| post.2 = count);
    posts
}
