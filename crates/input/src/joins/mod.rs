//! Records that are whole only beside others, which may be anywhere in the input.
//!
//! Such batches wait in a temporary file until every source is read, and then go on with the positions
//! that they had, so the order of the posts is kept.

pub(crate) mod links;
pub(crate) mod posts;
mod spill;
pub(crate) mod weng;
