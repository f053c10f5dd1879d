//! A hashtag's counted posts, or all of the platform's, summed up as they come.

use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use super::settings::TrendSettings;
use super::timeline::Timeline;

/// The time scales of the paces, in horizons. Each is a quarter of the one before.
pub(super) const SCALES: [f64; 6] = [16.0, 4.0, 1.0, 1.0 / 4.0, 1.0 / 16.0, 1.0 / 64.0];
/// Where H and H/4 are among them. Posts' traits are averaged over those two.
pub(super) const TRAIT_SCALES: [usize; 2] = [2, 3];

/// What is known of a post and its author when it is made.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PostTraits {
    /// 1 for a repost.
    pub repost: f32,
    /// 1 if it mentions anyone.
    pub mention: f32,
    /// The logarithm of its number of hashtags.
    pub hashtags: f32,
    /// How much more than others the hashtags that its author took up went on to grow.
    pub author_growth: f32,
    /// The same with no regard to those that shrank.
    pub author_gains: f32,
    /// The logarithms of how much its author has posted over some weeks and over the last horizon, and of the
    /// horizons since their last post.
    pub author_activity: [f32; 3],
}

/// Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Activity {
    pub(super) first_post: Micros,
    pub(super) last_post: Micros,
    /// Σ exp(−age / scale) as of the last post, at each of the [`SCALES`].
    pub(super) decayed: [f64; SCALES.len()],
    /// The same sums, of each post's traits, at the [`TRAIT_SCALES`].
    pub(super) traits: [PostTraits; 2],
    pub(super) timeline: Timeline,
    /// The posts of the last horizon, the most that there have been, and when that was.
    pub(super) recent: u32,
    pub(super) peak: u32,
    pub(super) peak_at: Micros,
    /// Σ exp(−age / τ) over the posts before those, as of the last of them, and its time.
    pub(super) older: (f64, Micros),
}

impl PostTraits {
    #[inline]
    fn decay_and_add(&mut self, decay: f32, post: &Self) {
        self.repost = self.repost * decay + post.repost;
        self.mention = self.mention * decay + post.mention;
        self.hashtags = self.hashtags * decay + post.hashtags;
        self.author_growth = self.author_growth * decay + post.author_growth;
        self.author_gains = self.author_gains * decay + post.author_gains;
        for (sum, value) in self.author_activity.iter_mut().zip(post.author_activity) {
            *sum = *sum * decay + value;
        }
    }
}

impl Activity {
    /// Adds a post, which is no earlier than the last.
    #[inline(always)]
    pub fn add(&mut self, time: Micros, traits: &PostTraits, settings: &TrendSettings) {
        if self.is_empty() {
            (self.first_post, self.last_post, self.older) = (time, time, (0.0, time));
        }
        let decays = self.decays(time, settings);
        self.decayed.iter_mut().zip(decays).for_each(|(sum, decay)| *sum = *sum * decay + 1.0);
        for (sums, scale) in self.traits.iter_mut().zip(TRAIT_SCALES) {
            sums.decay_and_add(decays[scale] as f32, traits);
        }
        self.timeline.add(time, settings);
        self.last_post = time;
        self.recent = self.recent.wrapping_add(1);
        if self.recent >= self.peak {
            (self.peak, self.peak_at) = (self.recent, time);
        }
    }

    /// Notes that the earliest recent post, which was made at `time`, is now a horizon old.
    #[inline]
    pub fn age_out(&mut self, time: Micros, settings: &TrendSettings) {
        let (sum, last) = self.older;
        self.older = (sum * ((last - time) as f64 / settings.memory() as f64).exp() + 1.0, time);
        self.recent -= 1;
    }

    /// Starts fetching the memory outside itself that its next post will change.
    #[inline]
    pub fn prefetch_timeline(&self) {
        self.timeline.prefetch_last();
    }

    /// The posts that have been added and have not aged out.
    #[inline]
    pub fn recent(&self) -> u32 {
        self.recent
    }

    /// The most recent posts that it has had.
    pub fn peak(&self) -> u32 {
        self.peak
    }

    /// The time of the first post and the last, if there is any.
    #[inline]
    pub fn span(&self) -> Option<(Micros, Micros)> {
        (!self.is_empty()).then_some((self.first_post, self.last_post))
    }

    /// The posts of the horizon up to `end`, which is a tick or more before `now`, unless that is too long ago to tell.
    /// Those between two ticks are taken to be evenly spread.
    pub fn posts_in_horizon(&self, end: Micros, now: Micros, settings: &TrendSettings) -> Option<f64> {
        let start = end - settings.horizon;
        (start >= now - settings.longest_look_back())
            .then(|| self.timeline.up_to(end, settings) - self.timeline.up_to(start, settings))
    }

    /// Its posts, of which those before the last horizon count for less and less.
    pub fn weight(&self, now: Micros, settings: &TrendSettings) -> f64 {
        let (sum, last) = self.older;
        f64::from(self.recent) + sum * ((last - now) as f64 / settings.memory() as f64).exp()
    }

    /// The bytes that it uses outside itself.
    pub fn heap_bytes(&self) -> usize {
        self.timeline.heap_bytes()
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.decayed[0] == 0.0
    }

    /// What is left at `now` of a weight of 1 at the last post, at each of the [`SCALES`].
    #[inline]
    pub(super) fn decays(&self, now: Micros, settings: &TrendSettings) -> [f64; SCALES.len()] {
        /// Smaller weights count for nothing, and would end as slow subnormal numbers.
        const NEGLIGIBLE: f64 = 1e-15;
        if now == self.last_post {
            return [1.0; SCALES.len()];
        }
        let mut decay = ((self.last_post - now) as f64 / (SCALES[0] * settings.horizon as f64)).exp();
        SCALES.map(|_| {
            let at_this_scale = if decay < NEGLIGIBLE { 0.0 } else { decay };
            decay = at_this_scale.powi(4);
            at_this_scale
        })
    }
}
