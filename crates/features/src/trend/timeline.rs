//! A running total of posts, noted at each tick that had any, for as far back as features look.

use groundswell_core::{Micros, prefetch};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::settings::TrendSettings;

/// Each entry is the time of a tick, and the posts up to it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Timeline(SmallVec<[(Micros, u64); 1]>);

impl Timeline {
    #[inline]
    pub fn add(&mut self, time: Micros, settings: &TrendSettings) {
        if let Some((tick, total)) = self.0.last_mut()
            && time <= *tick
        {
            *total += 1;
            return;
        }
        self.0.push((settings.time_of(settings.tick_from(time)), self.total() + 1));
        if self.0.len() == self.0.capacity() {
            // The last of the old entries stays, as the total before all others.
            let old = self.0.partition_point(|&(tick, _)| tick < time - settings.longest_look_back());
            self.0.drain(..old.saturating_sub(1));
        }
    }

    #[inline]
    pub fn prefetch_last(&self) {
        self.0.last().into_iter().for_each(prefetch);
    }

    pub fn heap_bytes(&self) -> usize {
        if self.0.spilled() { self.0.len() * size_of::<(Micros, u64)>() } else { 0 }
    }

    pub fn total(&self) -> u64 {
        self.0.last().map_or(0, |&(_, total)| total)
    }

    /// The posts up to a time in the past. Those between two ticks are taken to be evenly spread.
    pub fn up_to(&self, time: Micros, settings: &TrendSettings) -> f64 {
        let next = self.0.partition_point(|&(tick, _)| tick <= time);
        let before = next.checked_sub(1).map_or(0, |last| self.0[last].1) as f64;
        let Some(&(tick, total)) = self.0.get(next) else { return before };
        let share = 1.0 - (tick - time) as f64 / settings.time_of(1).max(1) as f64;
        before + share.max(0.0) * (total as f64 - before)
    }
}
