//! An axis of the time since some start.

use groundswell_core::{Micros, SECOND};

use super::words::{YEAR, evenly};
use crate::chart::Scale;

pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;

const CURVE_POINTS: usize = 400;

/// A period, in the unit that suits its length.
pub struct TimeAxis {
    start: Micros,
    end: Micros,
    unit: (Micros, &'static str),
}

impl TimeAxis {
    pub fn new(start: Micros, end: Micros) -> Self {
        let units = [(YEAR, "Years"), (DAY, "Days"), (HOUR, "Hours"), (MINUTE, "Minutes")];
        let unit = units.into_iter().find(|(unit, _)| end - start >= 3 * unit);
        Self { start, end, unit: unit.unwrap_or((SECOND, "Seconds")) }
    }

    pub fn title(&self, start: &str) -> String {
        format!("{} since {start}", self.unit.1)
    }

    pub fn scale(&self) -> Scale {
        Scale::linear([0.0, self.place(self.end)])
    }

    /// The corners of a line that rises at each of some events, given the time and the total at each.
    pub fn steps(&self, events: usize, event: impl Fn(usize) -> (Micros, u32)) -> Vec<(f64, f64)> {
        let totals = evenly(events, CURVE_POINTS).map(event);
        let corners = totals.scan(0, |before, (time, total)| {
            Some([std::mem::replace(before, total), total].map(|total| (self.place(time), f64::from(total))))
        });
        corners.flatten().collect()
    }

    /// A time in the unit of the axis.
    pub fn place(&self, time: Micros) -> f64 {
        (time - self.start) as f64 / self.unit.0 as f64
    }
}
