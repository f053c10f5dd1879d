//! Trend forecasts: any hashtag at any moment, from posts alone.

mod agreement;
mod commands;
mod recount;
mod surges;
mod world;
