//! Joins records to the others that they refer to, which may be anywhere in the input.
//!
//! A batch that needs other records waits until every source has been read. It keeps its position, so the order of
//! the posts is not lost.

mod aliases;
pub(crate) mod links;
pub(crate) mod posts;
mod spill;
pub(crate) mod weng;
