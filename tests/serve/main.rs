//! Boards that are pushed to, through the real binary and real sockets.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

mod alerts;
mod cluster;
mod counts;
mod fixture;
mod golden;
mod safety;
