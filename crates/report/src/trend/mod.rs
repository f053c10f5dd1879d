//! A trend model's backtest, for people to read.

mod page;
mod rankings;
mod text;

pub use page::{answer, finding, sections};
pub use text::trend_text;
