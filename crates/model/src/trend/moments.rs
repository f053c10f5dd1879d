//! Moments: snapshots at the ticks, first while they await their outcomes, and then as a history to backtest.

use std::collections::VecDeque;

use groundswell_cascade::Tracker;
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;

/// A history holds this many moments at most, at about 400 bytes each.
const MOST_MOMENTS: usize = 1_000_000;

/// The moments of the last horizon, oldest first. Its serialised form is part of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pending(pub VecDeque<Snapshot>);

impl Pending {
    /// Whether the oldest is due at `now` and still awaits the graph.
    pub fn needs_graph(&self, now: Micros, horizon: Micros) -> bool {
        self.0.front().is_some_and(|oldest| oldest.time + horizon <= now && !oldest.unasked.is_empty())
    }

    /// Takes the next moment whose horizon ends at the tracker's present, with its outcome.
    pub fn resolve(&mut self, tracker: &Tracker) -> Option<Snapshot> {
        let due = tracker.now()? - tracker.settings().horizon;
        // Those that a run with a model passed over can no longer be told their outcome.
        while self.0.pop_front_if(|moment| moment.time < due).is_some() {}
        let moment = self.0.pop_front_if(|moment| moment.time == due)?;
        Some(Snapshot { outcome: tracker.recent(moment.slot), ..moment })
    }
}

/// Every moment with its outcome, in time order. Past a limit it keeps those of a random share of the hashtags.
#[derive(Default)]
pub(crate) struct History {
    pub moments: Vec<Snapshot>,
    /// How often that share has been halved.
    halvings: u32,
}

impl History {
    pub fn add(&mut self, moment: Snapshot) {
        let is_kept = |moment: &Snapshot, halvings: u32| moment.hashtag_hash().leading_zeros() >= halvings;
        if is_kept(&moment, self.halvings) {
            self.moments.push(moment);
        }
        if self.moments.len() > MOST_MOMENTS {
            self.halvings += 1;
            self.moments.retain(|moment| is_kept(moment, self.halvings));
        }
    }

    pub fn share_of_hashtags(&self) -> f64 {
        0.5f64.powi(self.halvings as i32)
    }
}
