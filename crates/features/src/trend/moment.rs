//! A hashtag and the platform, read at one time.

use std::f64::consts::TAU;

use groundswell_core::{DAY, Micros};

use super::activity::{Activity, PostTraits, SCALES, TRAIT_SCALES};
use super::settings::TrendSettings;

/// What all hashtags have in common at one time.
pub struct Platform {
    settings: TrendSettings,
    now: Micros,
    /// T₀.
    first_post: Micros,
    /// Its pace at each scale, against that at the scale of a horizon.
    pub(super) paces: [f64; SCALES.len()],
    /// A day and a week ago: the posts of the next horizon against those of the last.
    pub(super) cycle_growth: [f64; 2],
    /// The cosine and sine of the time of day, and of the time of week, where the horizon is shorter than those.
    pub(super) clock: [[f64; 2]; 2],
}

/// A hashtag at one time.
pub struct Moment<'a> {
    pub(super) activity: &'a Activity,
    pub(super) platform: &'a Platform,
    pub(super) active_since: Micros,
    paces: [f64; SCALES.len()],
    /// Its counted posts in a horizon, before the last one.
    pub usual: f64,
    /// The posts that it needs in the next horizon to take off.
    pub target: u64,
}

impl Platform {
    /// Reads the activity of all posts at a time that none of them is after.
    pub fn at(now: Micros, activity: &Activity, settings: &TrendSettings) -> Self {
        let (paces, horizon) = (paces(activity, now, settings), settings.horizon);
        let posts = |from: Micros| 1.0 + posts_in_horizon(activity, from, now, settings);
        let cycle_growth = settings.cycles().map(|cycle| {
            let is_in_the_data = now - cycle - horizon >= activity.first_post;
            if is_in_the_data { posts(now - cycle) / posts(now - cycle - horizon) } else { 1.0 }
        });
        let clock = [DAY, 7 * DAY].map(|cycle| {
            let angle = TAU * now.rem_euclid(cycle) as f64 / cycle as f64;
            if horizon <= cycle { [angle.cos(), angle.sin()] } else { [0.0; 2] }
        });
        let paces = paces.map(|pace| (1.0 + pace) / (1.0 + paces[TRAIT_SCALES[0]]));
        Self { settings: *settings, now, first_post: activity.first_post, paces, cycle_growth, clock }
    }
}

impl<'a> Moment<'a> {
    /// Reads the activity of a hashtag, whose posts of over a horizon ago have aged out.
    pub fn new(activity: &'a Activity, active_since: Micros, platform: &'a Platform) -> Self {
        let Platform { settings, now, first_post, .. } = platform;
        let ((sum, last), memory) = (activity.older, settings.memory() as f64);
        let age = |time: Micros| (now - settings.horizon - time) as f64 / memory;
        // The first posts of the data age out when none of it has been seen, and then a tick stands for that.
        let seen = -(-age(*first_post)).exp_m1();
        let seen = if seen > 0.0 { seen } else { settings.time_of(1).max(1) as f64 / memory };
        let usual =
            if sum > 0.0 { settings.horizon as f64 / memory * sum * (-age(last)).exp() / seen } else { 0.0 };
        let paces = paces(activity, *now, settings);
        Self { activity, platform, active_since, paces, usual, target: settings.target(usual) }
    }

    /// Its counted posts in the last horizon.
    pub fn recent(&self) -> f64 {
        self.activity.recent.into()
    }

    /// Its counted posts in the horizon before that.
    pub fn before(&self) -> f64 {
        self.posts_from(2 * self.horizon())
    }

    /// The posts that it would have in a horizon, at its rate on the time scale of so many horizons.
    pub fn pace(&self, scale: f64) -> f64 {
        self.paces
            [SCALES.iter().position(|&it| it == scale).expect("paces are kept at the scales that are used")]
    }

    pub(super) fn horizon(&self) -> Micros {
        self.platform.settings.horizon
    }

    /// Its posts in the horizon that began so long ago.
    pub(super) fn posts_from(&self, ago: Micros) -> f64 {
        let Platform { settings, now, .. } = self.platform;
        posts_in_horizon(self.activity, now - ago, *now, settings)
    }

    /// Its posts in the next horizon and in the last, as it stood a day (0) or a week (1) ago.
    pub(super) fn cycle_posts(&self, cycle: usize) -> [f64; 2] {
        let cycle = self.platform.settings.cycles()[cycle];
        [cycle, cycle + self.horizon()].map(|ago| self.posts_from(ago))
    }

    /// Its peak, if the next horizon is about a year after that, and else 0.
    pub(super) fn peak_a_year_ago(&self) -> f64 {
        let from_anniversary = self.platform.now + self.horizon() - (self.activity.peak_at + 365 * DAY);
        let is_near = self.horizon() < 30 * DAY && from_anniversary.abs() <= self.horizon() + 2 * DAY;
        if is_near { self.activity.peak.into() } else { 0.0 }
    }

    /// Counts are compared with recent, so that what is learned carries over between sizes.
    pub(super) fn against_recent(&self, posts: f64) -> f64 {
        (1.0 + posts) / (1.0 + self.recent())
    }

    pub(super) fn against_target(&self, posts: f64) -> f64 {
        (1.0 + posts) / (1.0 + self.target as f64)
    }

    pub(super) fn horizons_since(&self, time: Micros) -> f64 {
        (self.platform.now - time) as f64 / self.horizon() as f64
    }

    /// A trait's mean over the posts of about the last horizon (0), or the last quarter of it (1).
    pub(super) fn mean(&self, scale: usize, of_trait: fn(&PostTraits) -> f32) -> f64 {
        f64::from(of_trait(&self.activity.traits[scale])) / self.activity.decayed[TRAIT_SCALES[scale]]
    }
}

fn paces(activity: &Activity, now: Micros, settings: &TrendSettings) -> [f64; SCALES.len()] {
    let decays = activity.decays(now, settings);
    std::array::from_fn(|scale| activity.decayed[scale] * decays[scale] / SCALES[scale])
}

fn posts_in_horizon(activity: &Activity, from: Micros, now: Micros, settings: &TrendSettings) -> f64 {
    let (timeline, to) = (&activity.timeline, from + settings.horizon);
    let up_to = if to < now { timeline.up_to(to, settings) } else { timeline.total() as f64 };
    up_to - timeline.up_to(from, settings)
}
