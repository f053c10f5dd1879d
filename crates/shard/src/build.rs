//! Writes a shard.

use std::io::{self, Write};

use bitpacking::{BitPacker, BitPacker4x};
use bytemuck::cast_slice;
use groundswell_core::UserId;

use crate::{BLOCK, FORMAT, UNIT_BYTES, user_mask};

/// Takes the follower lists of consecutive users and packs them as they come.
pub struct ShardBuilder {
    first_user: UserId,
    graph_users: u32,
    packer: BitPacker4x,
    /// The last follower packed, and then those that do not fill a block yet.
    pending: Vec<UserId>,
    list_starts: Vec<u32>,
    block_before: Vec<UserId>,
    block_starts: Vec<u32>,
    packed: Vec<u8>,
}

impl ShardBuilder {
    /// The most followers that one shard can hold.
    pub const MAX_EDGES: u64 = u32::MAX as u64 - BLOCK as u64;

    /// Starts the shard whose users are numbered from `first_user`, in a graph of `graph_users`.
    pub fn new(first_user: UserId, graph_users: u32) -> Self {
        Self {
            first_user,
            graph_users,
            packer: BitPacker4x::new(),
            pending: vec![0],
            list_starts: vec![0],
            block_before: Vec::new(),
            block_starts: vec![0],
            packed: Vec::new(),
        }
    }

    /// Adds the next user's followers, which are sorted and distinct.
    pub fn push(&mut self, followers: &[UserId]) {
        self.list_starts.push(self.edges() + followers.len() as u32);
        self.pending.extend_from_slice(followers);
        self.pack_full_blocks();
    }

    /// The followers added so far.
    pub fn edges(&self) -> u32 {
        self.list_starts[self.list_starts.len() - 1]
    }

    /// Writes the file and returns its checksum.
    pub fn finish(mut self, out: impl Write) -> io::Result<u64> {
        if let [_, .., last] = self.pending[..] {
            self.pending.resize(BLOCK + 1, last);
            self.pack_full_blocks();
        }
        let owned = self.list_starts.len() as u32 - 1;
        let header = [self.first_user, owned, self.graph_users, self.block_before.len() as u32];
        let [header, lists, before, blocks] =
            [&header[..], &self.list_starts, &self.block_before, &self.block_starts].map(cast_slice);
        FORMAT.write(out, &[header, lists, before, blocks, &self.packed])
    }

    fn pack_full_blocks(&mut self) {
        let mask = user_mask(self.graph_users);
        let blocks = (self.pending.len() - 1) / BLOCK;
        for block in 0..blocks {
            let followers = &self.pending[block * BLOCK..][..=BLOCK];
            let mut gaps = [0; BLOCK];
            for (gap, (before, follower)) in gaps.iter_mut().zip(followers.iter().zip(&followers[1..])) {
                *gap = follower.wrapping_sub(*before) & mask;
            }
            let mut bytes = [0; BLOCK * 4];
            let length = self.packer.compress(&gaps, &mut bytes, self.packer.num_bits(&gaps));
            self.packed.extend_from_slice(&bytes[..length]);
            self.block_before.push(followers[0]);
            self.block_starts.push((self.packed.len() / UNIT_BYTES) as u32);
        }
        self.pending.drain(..blocks * BLOCK);
    }
}
