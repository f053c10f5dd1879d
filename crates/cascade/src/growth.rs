//! How far each hashtag has grown at several horizons past several thresholds. One pass over the posts thus tells
//! the rows and labels that any of those settings would give.

use groundswell_core::Micros;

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
    /// Each hashtag's count, and the thresholds that it has reached.
    hashtags: Vec<(Count, Vec<Reached>)>,
}

struct Reached {
    at: Micros,
    /// The hashtag's posts at each horizon that one of its posts has come after.
    posts_at_horizons: Vec<u32>,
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

impl Growth {
    /// Starts before the first of some posts, which have this many hashtags. Thresholds and horizons rise.
    pub fn new(thresholds: Vec<u32>, horizons: Vec<Micros>, hashtags: usize) -> Self {
        let hashtags = std::iter::repeat_with(Default::default).take(hashtags).collect();
        Self { thresholds, horizons, rules: Rules::default(), counter: Counter::default(), hashtags }
    }

    /// Takes in the next posts.
    pub fn apply(&mut self, records: &[Record]) {
        for post in LoggedPost::all(records) {
            let time = post.time();
            if self.counter.posts == 0 {
                self.rules.opening_ends = time.saturating_add(OPENING);
            }
            self.counter.count(post, |hashtag, platform_posts| {
                let (count, reached) = &mut self.hashtags[hashtag as usize];
                for Reached { at, posts_at_horizons } in reached.iter_mut() {
                    let ahead = self.horizons[posts_at_horizons.len()..].iter();
                    let passed = ahead.take_while(|&&horizon| time.saturating_sub(*at) > horizon);
                    posts_at_horizons.extend(passed.map(|_| count.posts() as u32));
                }
                count.add(post, platform_posts, &self.rules);
                if self.thresholds.get(reached.len()).is_some_and(|&next| u64::from(next) == count.posts()) {
                    reached.push(Reached { at: time, posts_at_horizons: Vec::new() });
                }
            });
        }
    }

    /// The hashtags that reached the threshold with this index.
    pub fn reaching(&self, threshold: usize) -> impl Iterator<Item = GrownHashtag<'_>> {
        (0..).zip(&self.hashtags).filter_map(move |(hashtag, (count, reached))| {
            let Reached { at, posts_at_horizons } = reached.get(threshold)?;
            Some(GrownHashtag { hashtag, count, reached_at: *at, posts_at_horizons })
        })
    }
}
