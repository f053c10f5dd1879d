//! Chooses the horizon, n and M that were not given, so that the posts hold enough take-offs to learn from.
//!
//! The horizon is a day, or shorter if the posts span under twenty days, or longer if a day holds too little. M is
//! a round number that a few hundred surges reach, and n a fraction of it.

use foldhash::{HashMap, HashSet};
use groundswell_cascade::{NamedLog, Post, PostRef};
use groundswell_core::{DAY, Error, HOUR, MINUTE, Micros, Progress, Result, length_in_words};
use groundswell_features::TrendSettings;

use crate::live::Feed;

const HORIZONS: [Micros; 11] =
    [5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY, 30 * DAY, 90 * DAY];
/// The posts should span this many horizons, and must span this many for one that is chosen for holding more.
const HORIZONS_WANTED: Micros = 20;
const FEWEST_HORIZONS: Micros = 12;
const SURGES_WANTED: usize = 300;
const FEWEST_SURGES: usize = 60;
const LOWEST_TARGET: u64 = 10;
/// A choice from this many posts is final, since they wait in memory until it is.
const MOST_WAITING: u64 = 2_000_000;

/// The posts that settings are chosen from: those that wait in a feed, and any log that will follow them.
pub(crate) struct UncountedPosts<'a, 'f> {
    pub feed: &'a Feed<'f>,
    pub following: Option<&'a NamedLog<'a>>,
    pub progress: &'a Progress,
}

impl UncountedPosts<'_, '_> {
    fn count(&self) -> u64 {
        self.feed.intake.ready.len() as u64 + self.following.map_or(0, NamedLog::posts)
    }

    /// The time from the first to the last.
    fn span(&self) -> Micros {
        let of_log = self.following.and_then(NamedLog::span).into_iter().flat_map(<[Micros; 2]>::from);
        let times = self.feed.intake.ready.iter().map(|post| post.time).chain(of_log);
        times.clone().max().zip(times.min()).map_or(0, |(last, first)| last - first)
    }

    fn for_each(&self, mut visit: impl FnMut(PostRef)) -> Result<()> {
        self.feed.intake.ready.iter().map(PostRef::Streamed).for_each(&mut visit);
        let Some(log) = self.following else { return Ok(()) };
        log.play("choosing settings", self.progress, |window| {
            window.runs().flatten().for_each(&mut visit);
            Ok(())
        })
    }
}

/// The settings that were given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WantedSettings {
    /// H.
    pub horizon: Option<Micros>,
    /// n.
    pub predict_at: Option<u32>,
    /// M.
    pub viral_at: Option<u64>,
}

impl WantedSettings {
    /// The settings, if all were given.
    pub(crate) fn complete(self) -> Option<TrendSettings> {
        Some(TrendSettings { horizon: self.horizon?, predict_at: self.predict_at?, viral_at: self.viral_at? })
    }

    /// Fails if one was given that differs from those of `owner`, such as "model".
    pub fn check(
        self,
        owner: &str,
        TrendSettings { horizon, predict_at, viral_at }: TrendSettings,
    ) -> Result<()> {
        let differences = [
            (self.horizon.is_some_and(|it| it != horizon), "--horizon", length_in_words(horizon)),
            (self.predict_at.is_some_and(|it| it != predict_at), "--predict-at", predict_at.to_string()),
            (self.viral_at.is_some_and(|it| it != viral_at), "--viral-at", viral_at.to_string()),
        ];
        match differences.into_iter().find(|(differs, ..)| *differs) {
            Some((_, flag, value)) => Err(Error::BadInput(format!(
                "the {owner} was made for a {flag} of {value}; leave out {flag}, or use another {owner}"
            ))),
            None => Ok(()),
        }
    }

    /// The settings for some posts, and whether more posts would be unlikely to give better ones.
    pub(crate) fn choose(self, posts: &UncountedPosts) -> Result<(TrendSettings, bool)> {
        let span = posts.span();
        let shortest =
            HORIZONS.into_iter().rfind(|&it| it <= DAY.min(span / HORIZONS_WANTED)).unwrap_or(HORIZONS[0]);
        let longer = HORIZONS
            .into_iter()
            .filter(|&it| self.horizon.is_none() && it > shortest && it <= span / FEWEST_HORIZONS);
        let lowest =
            self.viral_at.unwrap_or(LOWEST_TARGET.max(self.predict_at.map_or(0, |n| 3 * u64::from(n))));
        let mut best: Option<(Micros, Vec<u64>)> = None;
        for horizon in [self.horizon.unwrap_or(shortest)].into_iter().chain(longer) {
            let surges = surges(posts, TrendSettings { horizon, predict_at: 1, viral_at: lowest })?;
            if best.as_ref().is_none_or(|(_, most)| surges.len() > most.len()) {
                best = Some((horizon, surges));
            }
            if best.as_ref().is_some_and(|(_, most)| most.len() >= FEWEST_SURGES) {
                break;
            }
        }
        let (horizon, mut surges) = best.unwrap_or_default();
        surges.sort_unstable_by(|a, b| b.cmp(a));
        let reached = surges.get(SURGES_WANTED - 1).map_or(lowest, |&size| rounded_down(size).max(lowest));
        let viral_at = self.viral_at.unwrap_or(reached);
        let predict_at =
            rounded_down(if viral_at < 200 { viral_at / 4 } else { viral_at / 10 }).max(3).min(viral_at);
        let predict_at = self.predict_at.unwrap_or(predict_at.try_into().unwrap_or(u32::MAX));

        let has_surges = surges.len() >= FEWEST_SURGES && (self.horizon.is_some() || horizon >= HOUR);
        let is_long = span / HORIZONS_WANTED >= self.horizon.unwrap_or(DAY);
        let is_final = has_surges || is_long || posts.count() >= MOST_WAITING;
        Ok((TrendSettings { horizon, predict_at, viral_at }, is_final))
    }
}

/// The size of each surge, roughly: time is cut into whole horizons, and a hashtag's authors are counted in each.
fn surges(posts: &UncountedPosts, settings: TrendSettings) -> Result<Vec<u64>> {
    let kept = (-(settings.horizon as f64) / settings.memory() as f64).exp();
    // Each hashtag's decayed mean, and the horizon that it is as of.
    let mut usual: HashMap<u64, (f64, i64)> = HashMap::default();
    let (mut pairs, mut counts): (HashSet<u64>, HashMap<u64, u64>) = Default::default();
    // The numbers of the first horizon and of the present one.
    let (mut windows, mut surges) = (None, Vec::new());
    let fewest_posts = settings.viral_at.try_into().unwrap_or(u32::MAX);
    posts.for_each(|post| {
        let window = || post.time().div_euclid(settings.horizon);
        let (first, open) = windows.get_or_insert_with(|| (window(), window()));
        if post.time() >= (*open + 1).saturating_mul(settings.horizon) {
            pairs.clear();
            for (hashtag, count) in counts.drain() {
                let (mean, as_of) = usual.entry(hashtag).or_insert((0.0, *open - 1));
                *mean *= kept.powf((*open - 1 - *as_of) as f64);
                let is_surge =
                    || count >= settings.target(*mean / (1.0 - kept.powf((*open - *first) as f64)));
                surges.extend(
                    (count >= settings.viral_at && *open - *first > 2 && is_surge()).then_some(count),
                );
                (*mean, *as_of) = (*mean * kept + count as f64 * (1.0 - kept), *open);
            }
            *open = window();
        }
        for hashtag in post.hashtags().filter(|&it| it.may_reach(fewest_posts) && !posts.feed.excludes(it)) {
            if pairs.insert(hashtag.hash() ^ post.author_hash()) {
                *counts.entry(hashtag.hash()).or_default() += 1;
            }
        }
    })?;
    Ok(surges)
}

/// The largest of 1, 2, 3, 5, 10, 20 and so on that is at most a number.
fn rounded_down(number: u64) -> u64 {
    let power = 10u64.pow(number.max(1).ilog10());
    [5, 3, 2].into_iter().find(|&digit| digit <= number / power).unwrap_or(1) * power
}
