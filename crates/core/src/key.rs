//! Fixed-size identities for things that are named by any text.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// The identity of a user, a post or a hashtag: a 64-bit number as it is, or a 95-bit digest of a text.
///
/// Keys are stored in graphs and checkpoints, so how they are made is part of those formats. The chance
/// that any two of a billion texts share a key is about one in 10¹¹.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C, packed(4))]
pub struct Key {
    /// The number, or the low half of the digest.
    pub low: u64,
    /// Zero for a number, and odd for a digest.
    pub high: u32,
}

impl Key {
    /// The key of a numeric id.
    #[inline]
    pub const fn number(number: u64) -> Self {
        Self { low: number, high: 0 }
    }

    /// The key of a text, taken byte for byte.
    #[inline]
    pub fn text(text: &[u8]) -> Self {
        let digest = xxh3_128(text);
        Self { low: digest as u64, high: (digest >> 64) as u32 | 1 }
    }

    /// A well-mixed hash that is the same in every release. It picks a user's shard.
    #[inline]
    pub fn stable_hash(self) -> u64 {
        // The finaliser of SplitMix64.
        let mut hash = self.low ^ u64::from(self.high) << 32;
        hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^ hash >> 31
    }
}
