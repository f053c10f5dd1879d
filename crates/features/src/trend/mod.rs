//! The inputs of a trend forecast, which judges any hashtag at any moment.
//!
//! A hashtag's [`Activity`] sums up its counted posts in constant space, and the platform has one too. A
//! [`Moment`] reads both at some time, and each of the [`TREND_FEATURES`] is a function of it.

mod activity;
mod list;
mod moment;
mod settings;
mod timeline;

pub use activity::{Activity, PostTraits};
pub use list::{TREND_FEATURES, Theme, TrendFeature, trend_column};
pub use moment::{Moment, Platform};
pub use settings::TrendSettings;
