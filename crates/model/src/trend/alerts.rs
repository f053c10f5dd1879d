//! One alert for each surge.
//!
//! A surge begins when a hashtag's probability reaches the threshold. It is over once the probability has stayed
//! below half of that for a whole horizon.

use foldhash::HashMap;
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;

/// The probability at which a trend forecast raises an alert, unless another is asked for.
pub const DEFAULT_ALERT_AT: f64 = 0.5;

/// The surges under way, each with the last time that it was seen to go on. Part of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Surges {
    last_seen: HashMap<Box<[u8]>, Micros>,
    swept_at: Micros,
}

impl Surges {
    /// Notes the next forecast, in time order, and tells whether it begins a surge.
    pub fn begins(&mut self, snapshot: &Snapshot, probability: f64, alert_at: f64, horizon: Micros) -> bool {
        let is_under_way = |last_seen: Micros| snapshot.time - last_seen <= horizon;
        if !is_under_way(self.swept_at) {
            self.last_seen.retain(|_, last_seen| is_under_way(*last_seen));
            self.swept_at = snapshot.time;
        }
        if probability < alert_at / 2.0 {
            return false;
        }
        if let Some(last_seen) =
            self.last_seen.get_mut(&snapshot.hashtag).filter(|last_seen| is_under_way(**last_seen))
        {
            *last_seen = snapshot.time;
            return false;
        }
        if probability >= alert_at {
            self.last_seen.insert(snapshot.hashtag.clone(), snapshot.time);
        }
        probability >= alert_at
    }
}
