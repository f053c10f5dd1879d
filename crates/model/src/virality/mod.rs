//! Models that say which hashtags will take off, and the backtest that says how far to trust them.
//!
//! [`train`] makes a [`Model`] from a dataset, and [`Model::forecast`] applies it to a hashtag's features.
//! [`backtest`] replays the past, training at each step only on outcomes already known by then.

mod backtest;
mod forecaster;
mod history;
mod inputs;
mod kind;
mod model;
mod paper;
mod quantiles;
mod settings_v1;
mod skill;
mod train;
mod words;

pub use backtest::{Backtest, BacktestStep, backtest};
pub use history::{backtest_positives, round_horizons};
pub use kind::ModelKind;
pub use model::{Forecast, Model};
pub use skill::{CalibrationBin, Lead, Skill};
pub use train::{TrainOptions, train};
