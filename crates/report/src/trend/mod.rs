//! A trend model's backtest, for people to read.

mod alerts;
mod calibration;
mod page;
mod rankings;
mod skill;
mod text;

pub use page::{answer, finding, sections};
pub use text::trend_text;
