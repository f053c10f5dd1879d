//! The recent posts of every hashtag, for trend forecasts.
//!
//! A post is counted for a hashtag unless its author has a counted post of it less than a horizon earlier. Counted
//! posts wait in one queue until they are a horizon old. Then their author may count again, the hashtag's usual
//! level takes them in, and their author's record learns what became of the hashtag.

mod authors;
mod pairs;
mod tracker;

pub use tracker::{LatestPost, Slot, Tracker};
