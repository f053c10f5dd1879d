//! The workers: who is up, who holds what, and asking them.
//!
//! Each worker has a task that reconciles it: ask what it holds, send what is missing, remove what is
//! spare. Repair, scaling and a wiped disk are all that one loop. The tasks report what they learn to the
//! [`Roster`], whose view jobs read to choose a worker, and wait on when there is none.

mod ask;
mod boundary;
mod discover;
mod identity;
mod placement;
mod plan;
mod reconcile;
mod roster;
mod view;
mod votes;

pub(crate) use ask::Asker;
pub(crate) use discover::start_discovery;
pub(crate) use identity::identity;
pub(crate) use roster::Roster;
