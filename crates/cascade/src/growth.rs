//! How far each hashtag has grown at several horizons past several thresholds. One pass over the posts thus tells
//! the rows and labels that any of those settings would give.

use groundswell_core::{Micros, prefetch_whole};
use smallvec::SmallVec;

use crate::count::{Count, Rules};
use crate::counter::Counter;
use crate::extraction::OPENING;
use crate::post::Post;
use crate::record::{HashtagId, LoggedPost, Record};

/// The growth of every hashtag so far.
pub struct Growth {
    thresholds: Vec<u32>,
    horizons: Vec<Micros>,
    rules: Rules,
    counter: Counter,
    hashtags: Vec<Hashtag>,
}

struct Hashtag {
    count: Count,
    /// The thresholds that it has reached.
    reached: Vec<Reached>,
    /// No horizon past any of those ends before this.
    next_end: Micros,
}

struct Reached {
    at: Micros,
    /// The hashtag's posts at each horizon that one of its posts has come after.
    posts_at_horizons: SmallVec<[u32; 4]>,
}

/// A hashtag that reached one of the thresholds.
pub struct GrownHashtag<'a> {
    /// Which one it is.
    pub hashtag: HashtagId,
    /// Its count at the end of the posts.
    pub count: &'a Count,
    /// When it reached the threshold.
    pub reached_at: Micros,
    posts_at_horizons: &'a [u32],
}

impl GrownHashtag<'_> {
    /// Its posts up to the horizon with this index, as far as the data goes.
    pub fn posts_at_horizon(&self, horizon: usize) -> u64 {
        self.posts_at_horizons.get(horizon).map_or(self.count.posts(), |&posts| posts.into())
    }
}

impl Hashtag {
    fn new() -> Self {
        Self { count: Count::default(), reached: Vec::new(), next_end: Micros::MAX }
    }

    /// Notes its posts at each horizon that ends before a time.
    fn end_horizons_before(&mut self, time: Micros, horizons: &[Micros]) {
        self.next_end = Micros::MAX;
        for Reached { at, posts_at_horizons } in &mut self.reached {
            for end in horizons[posts_at_horizons.len()..].iter().map(|&horizon| at.saturating_add(horizon)) {
                if end >= time {
                    self.next_end = self.next_end.min(end);
                    break;
                }
                posts_at_horizons.push(self.count.posts() as u32);
            }
        }
    }
}

impl Growth {
    /// Starts before the first of some posts, which have this many hashtags. Thresholds and horizons rise.
    pub fn new(thresholds: Vec<u32>, horizons: Vec<Micros>, hashtags: usize) -> Self {
        let hashtags = std::iter::repeat_with(Hashtag::new).take(hashtags).collect();
        Self { thresholds, horizons, rules: Rules::default(), counter: Counter::default(), hashtags }
    }

    /// Takes in the next posts.
    pub fn apply(&mut self, records: &[Record]) {
        for run in LoggedPost::runs(records) {
            run.iter()
                .filter_map(|record| self.hashtags.get(record.hashtag as usize))
                .for_each(prefetch_whole);
            LoggedPost::all(run).for_each(|post| self.add(post));
        }
    }

    #[inline]
    fn add(&mut self, post: LoggedPost) {
        let time = post.time();
        if self.counter.posts == 0 {
            self.rules.opening_ends = time.saturating_add(OPENING);
        }
        self.counter.count(post, |hashtag, platform_posts| {
            let hashtag = &mut self.hashtags[hashtag as usize];
            if time > hashtag.next_end {
                hashtag.end_horizons_before(time, &self.horizons);
            }
            hashtag.count.add(post, platform_posts, &self.rules);
            if self
                .thresholds
                .get(hashtag.reached.len())
                .is_some_and(|&next| u64::from(next) == hashtag.count.posts())
            {
                hashtag.reached.push(Reached { at: time, posts_at_horizons: SmallVec::new() });
                hashtag.next_end = time;
            }
        });
    }

    /// The hashtags that reached the threshold with this index.
    pub fn reaching(&self, threshold: usize) -> impl Iterator<Item = GrownHashtag<'_>> {
        (0..).zip(&self.hashtags).filter_map(move |(hashtag, Hashtag { count, reached, .. })| {
            let Reached { at, posts_at_horizons } = reached.get(threshold)?;
            Some(GrownHashtag { hashtag, count, reached_at: *at, posts_at_horizons })
        })
    }
}
