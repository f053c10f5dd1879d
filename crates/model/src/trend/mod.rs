//! The trend model, which forecasts any hashtag at any moment. docs/forecasting.md defines its terms.
//!
//! A [`Snapshot`] is an active hashtag's inputs at one time. Those at the ticks, once their outcomes are known,
//! are the moments that a [`TrendModel`] learns from and that its backtest is scored on.

mod alerts;
mod backtest;
mod boosting;
mod calibration;
mod choose;
mod drivers;
mod graph_inputs;
mod learner;
mod model;
mod moments;
mod predictor;
mod retraining;
mod sample;
mod scores;
mod served;
mod snapshot;
mod track_record;

pub use alerts::DEFAULT_ALERT_AT;
pub use backtest::{TrendBacktest, TrendStep, TrendTraining};
pub use choose::WantedSettings;
pub use model::TrendModel;
pub use retraining::{ModelUpdate, Retrainer};
pub use sample::{FEWEST_HASHTAGS, FEWEST_MOMENTS};
pub use scores::{AlertRecord, ProbabilityBand, TrendErrors, TrendSkills};
pub use served::Served;
pub use track_record::{BandTotals, PastForecast, Retraining, TrackRecord};

pub(crate) use alerts::Surges;
pub(crate) use choose::UncountedPosts;
pub(crate) use drivers::pace_drivers;
pub(crate) use graph_inputs::add_graph_inputs;
pub(crate) use learner::Learner;
pub(crate) use moments::{History, Pending};
pub(crate) use snapshot::Snapshot;
