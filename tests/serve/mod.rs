//! Boards that are pushed to, through the real binary and real sockets.

mod alerts;
mod cluster;
mod counts;
mod golden;
mod safety;
pub mod world;
