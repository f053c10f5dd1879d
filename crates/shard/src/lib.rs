//! The shard file, and the questions that it answers.
//!
//! A shard owns a run of consecutive user numbers and holds those users' followers. All of its lists
//! are sorted and laid end to end as one stream of gaps, each taken modulo the power of two above the
//! user count, so that the step down from one list to the next is a gap like any other. The stream is
//! bit-packed in blocks of 128, and each block notes the follower before it: a list can be entered at
//! any block, and a hub is probed instead of scanned.
//!
//! Inside the envelope come, as little-endian `u32`:
//!
//! ```text
//! first user | users owned | users in the graph | blocks
//! start of each list in the stream, and the stream's length
//! the follower before each block
//! start of each block in the packed bytes, in units of 16, and their end
//! ```
//!
//! and then the packed bytes.

mod boundary;
mod build;
mod map;
mod read;
mod votes;

pub use boundary::Adopters;
pub use build::ShardBuilder;
pub use map::map_stored_file;
pub use memmap2::Mmap;
pub use read::{OpenError, Shard};
pub use votes::{VoteQuery, VoteTally};

use bitpacking::{BitPacker, BitPacker4x};
use groundswell_core::envelope::Format;

const FORMAT: Format = Format { name: "shard", magic: *b"GSWSHARD", version: 1 };

/// Gaps in a block.
const BLOCK: usize = BitPacker4x::BLOCK_LEN;

/// A block of one-bit gaps takes this many bytes, so a block's length in these units is its bit width.
const UNIT_BYTES: usize = BLOCK / 8;

const _: () = assert!(cfg!(target_endian = "little"), "stored arrays are read in place");

/// All ones, in as many bits as a user number needs.
fn user_mask(graph_users: u32) -> u32 {
    u32::MAX >> graph_users.max(1).leading_zeros()
}

#[cfg(test)]
mod tests;
