//! From posts in any order to what is known of each hashtag.
//!
//! Posts in files are read once, since they may come from a pipe. An [`Encoder`] turns them into small
//! [`Record`]s, and a [`PostLog`] holds those, on disk past its memory budget, and plays them back in time
//! order. A stream has no end, so nothing in it can be numbered once and for all: its posts are
//! [`StreamPost`]s, which an [`Intake`] puts in order. Both leave out wrong dates by the rule in [`Dates`].
//!
//! Either kind of [`Post`] then goes to the one state machine: a [`Counter`] drops repeats, and each of the
//! post's hashtags takes a step in its [`Count`]. An [`Extraction`] keeps those by number. A live
//! forecast keeps them by name, in a [`HashtagTable`], and so reads both kinds as a [`PostRef`]. A trend forecast
//! needs each hashtag's recent posts instead of its first, and a [`Tracker`] keeps those.

mod complete;
mod count;
mod counter;
mod dates;
mod extraction;
mod geography;
mod growth;
mod intake;
mod log;
mod named_log;
mod post;
mod post_ref;
mod recent;
mod record;
mod repeats;
mod stream_post;
mod stream_users;
mod summary;
mod table;

pub use complete::{CascadePost, CompleteCascade};
pub use count::{Count, FirstPosts, Outcome, Rules};
pub use counter::{Counter, Novelty};
pub use dates::Dates;
pub use extraction::Extraction;
pub use geography::GeographyResolver;
pub use growth::{GrownHashtag, Growth};
pub use intake::{Intake, LeftOut, Overlap};
pub use log::{LogWriter, PostLog};
pub use named_log::{LogWindow, NamedLog};
pub use post::{Post, PostUsers};
pub use post_ref::{HashtagRef, PostRef};
pub use recent::{LatestPost, Slot, Tracker};
pub use record::{Encoder, HashtagId, LoggedPost, Record, Vocabulary};
pub use repeats::Repeats;
pub use stream_post::StreamPost;
pub use stream_users::{Clues, StreamUsers};
pub use summary::{Counted, GeographySummary, PostsSummary};
pub use table::HashtagTable;
