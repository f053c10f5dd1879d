//! Models that say which hashtags will take off, and the backtest that says how far to trust them.
//!
//! [`train`] makes a [`Model`] from a dataset, and [`Model::forecast`] applies it to a hashtag's features.
//! [`backtest`] replays the past, training at each step only on outcomes already known by then.

mod backtest;
mod drivers;
mod forecaster;
mod history;
mod inputs;
mod kind;
mod model;
mod paper;

mod settings_v1;
mod skill;
mod splits;
mod suggestion;
mod train;

pub use backtest::{Backtest, BacktestStep, backtest};
pub use kind::ModelKind;
pub use model::{Forecast, Model};
pub use skill::{CalibrationBin, Lead, Skill};
pub use splits::backtest_positives;
pub use suggestion::round_horizons;
pub use train::{TrainOptions, train};

/// The quantiles at which every kind of model forecasts a size: its low end, its median and its high end.
const QUANTILES: [f64; 3] = [0.1, 0.5, 0.9];
