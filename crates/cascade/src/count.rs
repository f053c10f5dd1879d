//! The state machine of one hashtag, for `extract`, `predict` and `watch` alike: it counts the posts, keeps
//! the first of them, and notes what comes of the hashtag after its nth.

use groundswell_core::{Micros, prefetch_whole};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::complete::CascadePost;
use crate::post::Post;

/// A hashtag is persistent if it has more posts than this in the data's opening hours.
const PERSISTENT_ABOVE: u8 = 5;

/// What the counts go by.
#[derive(Clone, Debug)]
pub struct Rules {
    /// n.
    pub predict_at: u32,
    /// Every post count at which features are wanted, n among them, rising.
    pub thresholds: Vec<u32>,
    /// M.
    pub viral_at: u64,
    /// H.
    pub horizon: Micros,
    /// Posts before this time count towards being persistent.
    pub opening_ends: Micros,
    /// Whether the first posts of persistent hashtags are kept too.
    pub keep_persistent: bool,
    /// A hashtag with no post for this long starts again from nothing.
    pub expire_after: Micros,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            predict_at: 0,
            thresholds: Vec::new(),
            viral_at: u64::MAX,
            horizon: 0,
            opening_ends: Micros::MIN,
            keep_persistent: false,
            expire_after: Micros::MAX,
        }
    }
}

/// One hashtag's count. There are millions, so one that is not tracked is small. Its serialised form is part
/// of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Count {
    posts: u32,
    opening_posts: u8,
    tracked: Option<Box<Tracked>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Tracked {
    last_post: Micros,
    first_posts: FirstPosts,
    outcome: Outcome,
}

/// What became of a hashtag after its nth post.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The time of its nth post.
    pub reached_at: Micros,
    /// Its posts up to one horizon after that, as far as the data goes.
    pub posts_at_horizon: u64,
    /// The time of its Mth post.
    pub viral_at: Option<Micros>,
}

/// A hashtag's first posts, packed: each one's time, its users, and the platform's posts before it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FirstPosts(#[serde(with = "serde_bytes")] Vec<u8>);

impl Count {
    /// A count that keeps its first posts and its outcome. Any other only counts.
    pub fn tracked() -> Self {
        Self::resumed(0, 0, FirstPosts::default())
    }

    /// A tracked count that has had some posts.
    pub fn resumed(posts: u32, last_post: Micros, first_posts: FirstPosts) -> Self {
        let tracked = Tracked { last_post, first_posts, outcome: Outcome::default() };
        Self { posts, opening_posts: 0, tracked: Some(Box::new(tracked)) }
    }

    /// Counts a post. If that brings a tracked hashtag to a threshold, it returns the posts so far.
    #[inline(always)]
    pub fn add(&mut self, post: impl Post, platform_posts: u64, rules: &Rules) -> Option<FirstPosts> {
        let time = post.time();
        // Expiry is judged here too, so that it does not depend on when idle hashtags are removed.
        if self.has_expired(time, rules) {
            *self = Self::tracked();
        }
        self.posts = self.posts.saturating_add(1);
        self.opening_posts = self.opening_posts.saturating_add((time < rules.opening_ends).into());
        let is_wanted = rules.keep_persistent || !self.is_persistent();
        let Tracked { last_post, first_posts, outcome } = self.tracked.as_deref_mut()?;

        *last_post = if self.posts == 1 { time } else { time.max(*last_post) };
        if self.posts == rules.predict_at {
            outcome.reached_at = *last_post;
        }
        if time.saturating_sub(outcome.reached_at) <= rules.horizon {
            outcome.posts_at_horizon = self.posts.into();
        }
        if u64::from(self.posts) == rules.viral_at {
            outcome.viral_at = Some(time);
        }

        let last_threshold = *rules.thresholds.last().filter(|&&last| self.posts <= last && is_wanted)?;
        first_posts.push(post, platform_posts);
        if self.posts == last_threshold {
            return Some(std::mem::take(first_posts));
        }
        rules.thresholds.contains(&self.posts).then(|| first_posts.clone())
    }

    /// Its posts since it first appeared or last expired.
    pub fn posts(&self) -> u64 {
        self.posts.into()
    }

    /// Whether it was in use already when the data began.
    pub fn is_persistent(&self) -> bool {
        self.opening_posts > PERSISTENT_ABOVE
    }

    /// What has become of a tracked hashtag that reached n.
    pub fn outcome(&self) -> Outcome {
        self.tracked.as_ref().map(|tracked| tracked.outcome).unwrap_or_default()
    }

    /// Whether a tracked hashtag has been idle for too long.
    #[inline]
    pub fn has_expired(&self, now: Micros, rules: &Rules) -> bool {
        let is_idle = |tracked: &Tracked| now.saturating_sub(tracked.last_post) > rules.expire_after;
        self.tracked.as_deref().is_some_and(is_idle) && self.posts > 0
    }

    /// The time of a tracked hashtag's latest post.
    pub fn last_post(&self) -> Option<Micros> {
        self.tracked.as_ref().map(|tracked| tracked.last_post)
    }

    /// The memory that it points to.
    pub fn heap_bytes(&self) -> usize {
        self.tracked.as_ref().map_or(0, |it| size_of::<Tracked>() + it.first_posts.0.capacity())
    }

    /// Starts fetching the memory that its next post will change. A branch on whether it is tracked would keep the
    /// fetches of other counts waiting for this one.
    #[inline]
    pub fn prefetch(&self) {
        static UNTRACKED: Tracked = Tracked {
            last_post: 0,
            first_posts: FirstPosts(Vec::new()),
            outcome: Outcome { reached_at: 0, posts_at_horizon: 0, viral_at: None },
        };
        prefetch_whole(self.tracked.as_deref().unwrap_or(&UNTRACKED));
    }
}

impl FirstPosts {
    #[inline(never)]
    fn push(&mut self, post: impl Post, platform_posts: u64) {
        let packed =
            postcard::to_extend(&(post.time(), &*post.users(), platform_posts), std::mem::take(&mut self.0));
        self.0 = packed.expect("numbers can always be packed into a vector");
    }

    /// The posts in time order. A late one takes its own place, while the platform's counts keep theirs.
    pub(crate) fn unpack<User: DeserializeOwned>(&self) -> Vec<CascadePost<User>> {
        let (mut posts, mut packed): (Vec<(Micros, _, u64)>, _) = (Vec::new(), &self.0[..]);
        while let Ok((post, rest)) = postcard::take_from_bytes(packed) {
            posts.push(post);
            packed = rest;
        }
        if !posts.is_sorted_by_key(|post| post.0) {
            let platform_posts = Vec::from_iter(posts.iter().map(|post| post.2));
            posts.sort_by_key(|post| post.0);
            posts.iter_mut().zip(platform_posts).for_each(|(post, count)| post.2 = count);
        }
        posts
    }
}
