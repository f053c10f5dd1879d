//! Follows each kind of source against a stand-in server.

#![allow(clippy::unwrap_used)]

mod demo;
mod follower;
mod jetstream;
mod mastodon;
mod stand_in;
