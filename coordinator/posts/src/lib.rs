//! From posts in any order to each hashtag's first posts.
//!
//! Posts are read once, since they may come from a pipe. An [`Encoder`] turns them into small
//! [`Record`]s, and a [`PostLog`] holds those, on disk past its memory budget, and plays them back in
//! time order. The [`Fold`] is the state machine that they are played into: it counts every post, and
//! hands over a hashtag's cascade as soon as it is long enough.
//!
//! A stream has no end, so nothing in it can be numbered once and for all. Its posts are [`Arrival`]s,
//! and [`Whereabouts`] makes the same cascades of them.

mod arrival;
mod atlas;
mod fold;
mod log;
mod record;
mod repeats;
mod suggest;
mod track;
mod whereabouts;

pub use arrival::{Arrival, Voice};
pub use atlas::Atlas;
pub use fold::{Fold, Outcome, Rules};
pub use log::{LogWriter, PostLog};
pub use record::{Encoder, HashtagId, Post, Record, Vocabulary};
pub use repeats::Repeats;
pub use suggest::suited_thresholds;
pub use track::Ripe;
pub use whereabouts::{Clues, Whereabouts};
