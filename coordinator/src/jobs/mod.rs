//! Jobs, from submission to expiry.
//!
//! The queue is the one writer of the journal, and replies only once its write is on disk. Readers go to
//! the journal directly, and to its published status for what is not worth storing, so a slow disk delays no
//! `status`.

mod admit;
mod handle;
mod journal;
mod queue;
mod retention;
mod run;
mod status;

pub(crate) use admit::admit;
pub(crate) use handle::Jobs;
pub(crate) use run::start_running;
