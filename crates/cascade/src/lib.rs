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
mod fold;
mod geography;
mod log;
mod record;
mod repeats;
mod suggest;
mod summary;
mod track;
mod whereabouts;

pub use arrival::{Arrival, PostUsers};
pub use fold::{Fold, Outcome, Rules};
pub use geography::GeographyResolver;
pub use log::{LogWriter, PostLog};
pub use record::{Encoder, HashtagId, Post, Record, Vocabulary};
pub use repeats::Repeats;
pub use suggest::suited_thresholds;
pub use summary::{Counted, GeographySummary, PostsSummary};
pub use track::CompleteCascade;
pub use whereabouts::{Clues, Whereabouts};
