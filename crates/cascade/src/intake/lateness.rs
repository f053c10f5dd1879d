//! Holds a stream's posts back for a while, to put them in time order.

use std::collections::{BTreeMap, VecDeque};

use groundswell_core::{HOUR, Micros};
use serde::{Deserialize, Serialize};

use crate::stream_post::StreamPost;

/// Past this many, the earliest posts are released before their time.
const MOST_HELD: usize = 4_000_000;

/// The posts that a later arrival may still precede.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ReorderBuffer {
    /// By time, and then in order of arrival.
    held: BTreeMap<(Micros, u64), StreamPost>,
    arrivals: u64,
    last_arrival: Option<Micros>,
}

impl ReorderBuffer {
    /// Takes a post, and moves those that have waited for `lateness` to `ready`.
    #[inline]
    pub fn add(&mut self, post: StreamPost, lateness: Micros, ready: &mut VecDeque<StreamPost>) {
        // A post that is over an hour ahead of the one before may be out of order itself, and waits for the next.
        let last = self.last_arrival.replace(post.time);
        let present = last.filter(|last| post.time - last > HOUR).unwrap_or(post.time);
        let watermark = present.saturating_sub(lateness);
        if post.time <= watermark {
            return self.add_in_order(post, ready);
        }
        self.arrivals += 1;
        self.held.insert((post.time, self.arrivals), post);
        self.release(watermark, ready);
    }

    /// Takes a post that no later arrival precedes.
    #[inline]
    pub fn add_in_order(&mut self, post: StreamPost, ready: &mut VecDeque<StreamPost>) {
        self.note_arrival(post.time);
        self.release(post.time, ready);
        ready.push_back(post);
    }

    #[inline]
    pub fn note_arrival(&mut self, time: Micros) {
        self.last_arrival = Some(time);
    }

    pub fn held(&self) -> usize {
        self.held.len()
    }

    /// Moves the posts up to a time to `ready`.
    #[inline]
    pub fn release(&mut self, watermark: Micros, ready: &mut VecDeque<StreamPost>) {
        while self.held.len() > MOST_HELD
            || self.held.keys().next().is_some_and(|&(time, _)| time <= watermark)
        {
            ready.extend(self.held.pop_first().map(|(_, post)| post));
        }
    }
}
