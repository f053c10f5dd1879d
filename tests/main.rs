//! The end-to-end tests, which drive the real binary over real sockets.
//!
//! They are one program, so that they are linked once and run side by side. A new file in this folder needs a line
//! here. `cargo test --test end_to_end serve::` runs the tests of one module.

#![allow(clippy::unwrap_used, reason = "a fixture fails its test by panicking")]

mod api;
mod bad_input;
mod bucket;
mod common;
mod communities;
mod durability;
mod explain;
mod failures;
mod faults;
mod forecast;
mod formats;
mod golden;
mod graphs;
mod operations;
mod overwriting;
mod posts_alone;
mod privileged;
mod replay;
mod security;
mod serve;
mod sharing;
mod sources;
mod study;
mod synth;
