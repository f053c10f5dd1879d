//! Reads follows, posts and users for Groundswell.

mod batch;

pub use batch::{Clue, ClueKind, FollowBatch, Position, Post, PostBatch, Repost, Texts, UserBatch};
