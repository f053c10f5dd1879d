//! Opens a shard and reads its lists.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bitpacking::{BitPacker, BitPacker4x};
use bytemuck::cast_slice;
use groundswell_core::envelope::{HEADER_BYTES, Opened, Refusal};
use groundswell_core::{CACHE_LINE, UserId, prefetch};
use memmap2::Mmap;

use crate::{BLOCK, FORMAT, UNIT_BYTES, user_mask};

/// Further into a list than this, the processor has seen that it is being read in order.
const LINES_WARMED: usize = 16;

/// Why a shard file cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is not a valid shard.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// A shard file that passed its checksum, mapped into memory.
pub struct Shard {
    path: PathBuf,
    modified: SystemTime,
    map: Mmap,
    checksum: u64,
    packer: BitPacker4x,
    users: Range<UserId>,
    graph_users: u32,
    // Byte ranges of the file.
    list_starts: Range<usize>,
    block_before: Range<usize>,
    block_starts: Range<usize>,
}

/// What a shard's header tells of the fields of [`Shard`].
struct Layout {
    users: Range<UserId>,
    graph_users: u32,
    list_starts: Range<usize>,
    block_before: Range<usize>,
    block_starts: Range<usize>,
}

impl Layout {
    fn read_v1(body: &[u8]) -> Option<Self> {
        let header = body.first_chunk::<16>()?;
        let [first_user, owned, graph_users, blocks]: [u32; 4] = bytemuck::cast(*header);
        let words_after = |start: usize, words: usize| start..start + words * 4;
        let list_starts = words_after(HEADER_BYTES + header.len(), owned as usize + 1);
        let block_before = words_after(list_starts.end, blocks as usize);
        let block_starts = words_after(block_before.end, blocks as usize + 1);
        let users = first_user..first_user.checked_add(owned)?;
        let fits = block_starts.end <= HEADER_BYTES + body.len() && users.end <= graph_users;
        fits.then_some(Self { users, graph_users, list_starts, block_before, block_starts })
    }
}

impl Shard {
    /// Maps the file and checks all of it.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let file = File::open(path)?;
        let modified = file.metadata()?.modified()?;
        let map = crate::map::map_stored_file(&file)?;
        let Opened { contents: layout, checksum } = FORMAT.open(&map, &[(1, Layout::read_v1)])?;
        let Layout { users, graph_users, list_starts, block_before, block_starts } = layout;
        let (path, packer) = (path.to_owned(), BitPacker4x::new());
        Ok(Self {
            path,
            modified,
            map,
            checksum,
            packer,
            users,
            graph_users,
            list_starts,
            block_before,
            block_starts,
        })
    }

    /// The one of a graph's shards, in their order, that holds a user's followers.
    #[inline]
    pub fn holding(shards: &[Self], user: UserId) -> &Self {
        &shards[shards.partition_point(|shard| shard.users.end <= user)]
    }

    /// Whether the file is still there and has not been written to since it was checked.
    pub fn is_unchanged(&self) -> bool {
        fs::metadata(&self.path)
            .is_ok_and(|now| now.len() == self.bytes() && now.modified().ok() == Some(self.modified))
    }

    /// The file's checksum.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The file's length.
    pub fn bytes(&self) -> u64 {
        self.map.len() as u64
    }

    /// The users whose followers it holds.
    #[inline]
    pub fn users(&self) -> Range<UserId> {
        self.users.clone()
    }

    /// How many followers one of its users has.
    pub fn follower_count(&self, user: UserId) -> u32 {
        self.list(user).len() as u32
    }

    /// How many followers a run of its users have between them.
    pub fn followers_of_all(&self, users: Range<UserId>) -> u32 {
        let start_of = |user: UserId| self.words(&self.list_starts)[(user - self.users.start) as usize];
        start_of(users.end) - start_of(users.start)
    }

    /// Shows `visit` the user's followers in rising order, up to a block at a time, starting from the
    /// block that `from` would be in, for as long as it returns true.
    #[inline]
    pub fn scan(&self, user: UserId, from: UserId, mut visit: impl FnMut(&[UserId]) -> bool) {
        let list = self.list(user);
        let mut buffer = [0; BLOCK];
        for block in self.seek(blocks_of(&list), from) {
            if !visit(self.decode(block, &list, &mut buffer)) {
                return;
            }
        }
    }

    /// Tells `found` the index of each of the sorted `candidates` who follows `user`, decoding only the
    /// blocks that one of them could be in.
    pub(crate) fn probe(&self, user: UserId, candidates: &[UserId], mut found: impl FnMut(usize)) {
        let list = self.list(user);
        let mut blocks = blocks_of(&list);
        let mut buffer = [0; BLOCK];
        let mut followers: &[UserId] = &[];
        for (index, candidate) in candidates.iter().enumerate() {
            if followers.last() < Some(candidate) {
                blocks = self.seek(blocks, *candidate);
                let Some(block) = blocks.next() else { return };
                followers = self.decode(block, &list, &mut buffer);
            }
            if followers.binary_search(candidate).is_ok() {
                found(index);
            }
        }
    }

    /// Starts fetching what scanning these users' lists will need. Finding a list takes three reads that
    /// each wait on the one before, so each of them is made for all users at once.
    pub fn warm<'a>(users: impl Iterator<Item = (&'a Self, UserId)> + Clone) {
        for (shard, user) in users.clone() {
            prefetch(&shard.words(&shard.list_starts)[(user - shard.users.start) as usize]);
        }
        let lists = users.map(|(shard, user)| (shard, blocks_of(&shard.list(user))));
        let lists = lists.filter(|(_, blocks)| !blocks.is_empty());
        for (shard, blocks) in lists.clone() {
            prefetch(&shard.words(&shard.block_starts)[blocks.start]);
            prefetch(&shard.words(&shard.block_before)[blocks.start]);
        }
        for (shard, blocks) in lists {
            let [start, end] = [blocks.start, blocks.end]
                .map(|block| shard.words(&shard.block_starts)[block] as usize * UNIT_BYTES);
            let packed = &shard.map[shard.block_starts.end..][start..end];
            packed.chunks(CACHE_LINE).take(LINES_WARMED).for_each(|line| prefetch(&line[0]));
        }
    }

    /// The user's part of the stream.
    #[inline]
    fn list(&self, user: UserId) -> Range<usize> {
        let starts = &self.words(&self.list_starts)[(user - self.users.start) as usize..];
        starts[0] as usize..starts[1] as usize
    }

    /// Drops those of one list's blocks that end below `follower`.
    #[inline]
    fn seek(&self, blocks: Range<usize>, follower: UserId) -> Range<usize> {
        if blocks.len() < 2 || follower == 0 {
            return blocks;
        }
        let ends = &self.words(&self.block_before)[blocks.start + 1..blocks.end];
        blocks.start + ends.partition_point(|&end| end < follower)..blocks.end
    }

    /// The part of `list` that lies in `block`.
    #[inline]
    fn decode<'a>(&self, block: usize, list: &Range<usize>, buffer: &'a mut [UserId; BLOCK]) -> &'a [UserId] {
        let starts = &self.words(&self.block_starts)[block..];
        let packed = &self.map[self.block_starts.end + starts[0] as usize * UNIT_BYTES..];
        let before = self.words(&self.block_before)[block];
        self.packer.decompress_sorted(before, packed, buffer, (starts[1] - starts[0]) as u8);
        let mask = user_mask(self.graph_users);
        buffer.iter_mut().for_each(|follower| *follower &= mask);
        let first = block * BLOCK;
        &buffer[list.start.saturating_sub(first)..BLOCK.min(list.end - first)]
    }

    #[inline]
    fn words(&self, bytes: &Range<usize>) -> &[u32] {
        cast_slice(&self.map[bytes.clone()])
    }
}

fn blocks_of(list: &Range<usize>) -> Range<usize> {
    if list.is_empty() { 0..0 } else { list.start / BLOCK..list.end.div_ceil(BLOCK) }
}
