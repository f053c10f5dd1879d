//! Live sources of posts: Bluesky's Jetstream, a Mastodon server, and a made-up network.
//!
//! A [`Source`] is followed from a cursor, and gives [`Event`]s for as long as it is wanted. It reconnects by
//! itself, so a server's failure is an event and never an error. Delivery is at least once: a post that comes
//! again has the same id. The input crate parses the records, so a live post means what it would in a file.

mod demo;
mod event;
mod jetstream;
mod mastodon;
mod network;
mod records;
mod retry;
mod socket;
mod source;

pub use event::{Batch, Event};
pub use jetstream::is_new_follow;
pub use source::Source;
