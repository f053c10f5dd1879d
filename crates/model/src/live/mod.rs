//! Forecasts for hashtags that are still under way: what `predict` and `watch` have in common.
//!
//! [`Live`] is a state machine. Posts go in, one at a time; a hashtag that reaches n is forecast once,
//! as of that post, and comes out as an [`Alert`]. The whole state can be saved as a [`Checkpoint`] that
//! owes nothing to the graph's numbering, so tomorrow's run may bring a newer graph. How the posts were
//! cut into runs, files or batches changes no forecast.

mod alert;
mod checkpoint;
mod clock;
mod counts;
mod hashtags;
mod lateness;
mod live;
mod overlap;

pub use alert::{Alert, write_predictions};
pub use checkpoint::{Checkpoint, Saving};
pub use counts::Intake;
pub use lateness::Lateness;
pub use live::{Live, Retention};
