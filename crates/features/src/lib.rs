//! The features of a hashtag's posts, as plain maths: no files, no sockets.
//!
//! A [`Cascade`] is what the posts say, and an [`AdopterGraph`] is what the shards say of its adopters.
//! A [`Replay`] joins the two as they stood at any post, and each of the [`FEATURES`] is a function of it.
//! Adopters are known only by rank, and geographies in order of appearance, so nothing here depends on
//! how one load happened to number them.

mod cascade;
mod conductance;
mod list;
mod replay;
mod statistics;
mod trend;

pub use cascade::{AdopterGraph, Cascade, EarlyPost, Edge, Geographies, Share};
pub use conductance::conductance;
pub use list::{
    EXTRA_COLUMNS, FEATURES, Feature, Group, PAPER_COLUMNS, all_features, column, group_features,
    paper_features,
};
pub use replay::{Parameters, Replay};
pub use trend::*;
