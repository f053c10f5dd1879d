//! Reads any hashtag by its name, whether or not it is active.

use groundswell_core::Micros;

use super::{Slot, Tracker};

impl Tracker {
    /// The slot of a hashtag without its `#`, if it is remembered.
    pub fn find(&self, name: &[u8]) -> Option<Slot> {
        self.index.slots.get(name).copied()
    }

    /// Every hashtag that is remembered, in no order.
    pub fn all(&self) -> impl Iterator<Item = (Slot, &[u8])> {
        (0..)
            .zip(&self.hashtags)
            .filter(|(_, it)| it.activity.span().is_some())
            .map(|(slot, it)| (slot, &*it.name))
    }

    /// About how many recent posts a hashtag had at a time, which is a tick or more ago, unless it is too long ago.
    pub fn recent_at(&self, slot: Slot, time: Micros) -> Option<u32> {
        let posts =
            self.hashtags[slot as usize].activity.posts_in_horizon(time, self.now?, &self.settings)?;
        Some(posts.round() as u32)
    }

    /// A hashtag's recent posts at up to so many times that are a tick apart, of which the last is the present.
    pub fn curve(&self, slot: Slot, points: usize) -> Vec<u32> {
        let past = (1..points as i64).rev();
        let past = past.filter_map(|ticks| self.recent_at(slot, self.now? - self.settings.time_of(ticks)));
        past.chain([self.recent(slot)]).collect()
    }
}
