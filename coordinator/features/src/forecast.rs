//! The features that follow the paper's 29.

use groundswell_core::Micros;

use crate::Replay;
use crate::conductance::WINDOWS;

/// The names of the features that follow the paper's 29.
pub const EXTRA_COLUMNS: [&str; 4] = ["rate_20", "rate_50", "rate_100", "rate_250"];

pub(crate) fn features(replay: &Replay, _horizon: Micros) -> Vec<f64> {
    WINDOWS.map(|k| replay.conductance.posting_rate(k)).to_vec()
}
