//! Holds a stream's posts back for a while, to put them in time order.

use std::collections::BTreeMap;

use groundswell_cascade::Arrival;
use groundswell_core::Micros;

use crate::live::clock::leaps_into_the_future;

/// Past this many, the earliest posts are let go before their time.
const MOST_HELD: usize = 4_000_000;

/// The posts that a later arrival may still precede.
pub struct Lateness {
    allowed: Micros,
    last: Option<Micros>,
    /// By time, and then in order of arrival.
    held: BTreeMap<(Micros, u64), Arrival>,
    arrivals: u64,
}

impl Lateness {
    /// Holds each post until one has come that is `allowed` later.
    pub fn new(allowed: Micros) -> Self {
        Self { allowed, last: None, held: BTreeMap::new(), arrivals: 0 }
    }

    /// Takes a post, and gives `release` those that have waited long enough.
    pub fn add(&mut self, post: Arrival, mut release: impl FnMut(Arrival)) {
        if self.allowed == 0 || leaps_into_the_future(self.last, post.time) {
            return release(post);
        }
        // Not by the latest time of all, or one post dated too late would let all others through.
        let due = post.time.saturating_sub(self.allowed);
        self.last = Some(post.time);
        self.arrivals += 1;
        self.held.insert((post.time, self.arrivals), post);
        while self.held.len() > MOST_HELD
            || self.held.first_key_value().is_some_and(|((time, _), _)| *time <= due)
        {
            self.held.pop_first().into_iter().for_each(|(_, post)| release(post));
        }
    }

    /// Lets go of every post, in order.
    pub fn flush(&mut self) -> impl Iterator<Item = Arrival> + use<> {
        std::mem::take(&mut self.held).into_values()
    }
}
