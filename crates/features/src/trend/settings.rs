//! The three numbers that define a trend forecast, and the lengths of time that follow from them.

use groundswell_core::{DAY, Micros, count, length_in_words};
use serde::{Deserialize, Serialize};

/// A horizon has this many ticks.
const TICKS: i64 = 8;

/// What a trend forecast asks. Its serialised form is part of the formats of models and checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrendSettings {
    /// H: how far a forecast looks back and ahead.
    #[serde(rename = "horizon_micros")]
    pub horizon: Micros,
    /// n: a hashtag with this many counted posts in the last horizon is active.
    pub predict_at: u32,
    /// M: the lowest target.
    pub viral_at: u64,
}

impl TrendSettings {
    /// Such as "n 5, M 20, horizon 1 day".
    pub fn in_words(&self) -> String {
        format!(
            "n {}, M {}, horizon {}",
            count(self.predict_at),
            count(self.viral_at),
            length_in_words(self.horizon)
        )
    }

    /// τ, over which the usual level forgets.
    #[inline]
    pub fn memory(&self) -> Micros {
        7 * self.horizon.max(DAY)
    }

    /// The posts that a hashtag with this usual level needs in one horizon to take off.
    pub fn target(&self, usual: f64) -> u64 {
        self.viral_at.max((3.0 * usual).ceil() as u64)
    }

    /// The number of the first tick at or after a time. Ticks are the multiples of H/8 in Unix time.
    #[inline]
    pub fn tick_from(&self, time: Micros) -> i64 {
        -(-time * TICKS).div_euclid(self.horizon)
    }

    /// The time of a tick.
    #[inline]
    pub fn time_of(&self, tick: i64) -> Micros {
        tick.saturating_mul(self.horizon).div_euclid(TICKS)
    }

    /// The shortest whole number of days, or of weeks, that is at least a horizon.
    pub(super) fn cycles(&self) -> [Micros; 2] {
        [DAY, 7 * DAY].map(|cycle| (self.horizon + cycle - 1) / cycle * cycle)
    }

    /// How far back any feature looks.
    pub(super) fn longest_look_back(&self) -> Micros {
        self.cycles()[1] + 2 * self.horizon
    }
}
