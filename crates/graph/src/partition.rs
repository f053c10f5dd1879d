//! The edges between being read and being sorted: bit-packed, in memory or on disk.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bitpacking::{BitPacker, BitPacker4x};
use groundswell_core::{CACHE_LINE, IoContext, Result, prefetch};
use parking_lot::Mutex;

/// A provisional user number is the user's partition in this many low bits, under a count.
pub(crate) const PARTITION_BITS: u32 = 8;
pub(crate) const PARTITIONS: usize = 1 << PARTITION_BITS;

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
/// Two bit widths and two columns.
const MAX_BLOCK_BYTES: usize = 2 + 2 * 4 * BLOCK;
/// A page is a run of blocks, ended by `END_OF_PAGE` where the next bit width would be.
const PAGE_BYTES: usize = 64 * 1024;
const END_OF_PAGE: u8 = u8::MAX;

/// Every edge read so far, by the partition of its followee.
pub(crate) struct Partitions {
    all: Vec<Mutex<Partition>>,
    pages_allowed: usize,
    pages_filled: AtomicUsize,
}

/// The edges of one partition, as each followee's count within it and each follower's provisional number.
pub(crate) struct Partition {
    pub(crate) rows: usize,
    pages: Vec<Vec<u8>>,
    open_page: Vec<u8>,
    spill: PathBuf,
    spilled_pages: usize,
    /// Edges that filled no block.
    loose: [Vec<u32>; 2],
}

/// One thread's edges that do not fill a block yet.
pub(crate) struct EdgeBuffer {
    edges: Box<[[[u32; 2]; BLOCK]; PARTITIONS]>,
    lengths: [usize; PARTITIONS],
    pub(crate) self_follows: u64,
}

impl Default for EdgeBuffer {
    fn default() -> Self {
        Self { edges: bytemuck::zeroed_box(), lengths: [0; PARTITIONS], self_follows: 0 }
    }
}

impl Partitions {
    /// Keeps up to `memory` bytes, and spills the rest into files in `folder` that start with `name`.
    pub(crate) fn new(folder: &Path, name: &str, memory: usize) -> Self {
        let partition = |index| Partition {
            rows: 0,
            pages: Vec::new(),
            open_page: Vec::new(),
            spill: folder.join(format!("{name}-{index:03}")),
            spilled_pages: 0,
            loose: Default::default(),
        };
        Self {
            all: (0..PARTITIONS).map(partition).map(Mutex::new).collect(),
            pages_allowed: memory / PAGE_BYTES,
            pages_filled: AtomicUsize::new(0),
        }
    }

    /// Adds edges by their users' provisional numbers, leaving out self-follows.
    pub(crate) fn add(&self, buffer: &mut EdgeBuffer, followers: &[u32], followees: &[u32]) -> Result<()> {
        for (&follower, &followee) in followers.iter().zip(followees) {
            if follower == followee {
                buffer.self_follows += 1;
                continue;
            }
            let partition = followee as usize % PARTITIONS;
            let length = buffer.lengths[partition] % BLOCK;
            prefetch(&buffer.edges[partition][(length + CACHE_LINE / size_of::<[u32; 2]>()) % BLOCK]);
            buffer.edges[partition][length] = [followee >> PARTITION_BITS, follower];
            buffer.lengths[partition] = (length + 1) % BLOCK;
            if length + 1 == BLOCK {
                self.add_block(partition, &buffer.edges[partition])?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_block(&self, partition: usize, edges: &[[u32; 2]; BLOCK]) -> Result<()> {
        let mut partition = self.all[partition].lock();
        // Unlocking waits until the block is written, so its place is fetched while it is packed.
        let place = partition.open_page.spare_capacity_mut().iter().take(MAX_BLOCK_BYTES / 2);
        place.step_by(CACHE_LINE).for_each(prefetch);
        let packer = BitPacker4x::new();
        let (mut block, mut length) = ([0; MAX_BLOCK_BYTES], 0);
        let mut columns = [[0; BLOCK]; 2];
        for (index, edge) in edges.iter().enumerate() {
            [columns[0][index], columns[1][index]] = *edge;
        }
        for column in &columns {
            let width = packer.num_bits(column);
            block[length] = width;
            length += 1 + packer.compress(column, &mut block[length + 1..], width);
        }
        if partition.open_page.len() + length > PAGE_BYTES {
            partition.close_page(self.pages_filled.fetch_add(1, Relaxed) < self.pages_allowed)?;
        }
        partition.open_page.extend_from_slice(&block[..length]);
        partition.rows += BLOCK;
        Ok(())
    }

    /// Empties the buffers into the partitions, and gives those up.
    pub(crate) fn finish(self, buffers: &[EdgeBuffer]) -> Vec<Partition> {
        let mut partitions: Vec<_> = self.all.into_iter().map(Mutex::into_inner).collect();
        for buffer in buffers {
            for ((partition, edges), &length) in
                partitions.iter_mut().zip(&*buffer.edges).zip(&buffer.lengths)
            {
                partition.rows += length;
                partition.loose[0].extend(edges[..length].iter().map(|edge| edge[0]));
                partition.loose[1].extend(edges[..length].iter().map(|edge| edge[1]));
            }
        }
        partitions
    }
}

impl Partition {
    fn close_page(&mut self, keep: bool) -> Result<()> {
        if keep {
            self.pages.push(std::mem::replace(&mut self.open_page, Vec::with_capacity(PAGE_BYTES)));
            return Ok(());
        }
        // Opened for each page, since 256 open files are more than some systems allow.
        self.open_page.resize(PAGE_BYTES, END_OF_PAGE);
        let file = File::options().create(true).append(true).open(&self.spill);
        file.and_then(|mut file| file.write_all(&self.open_page)).at(&self.spill)?;
        self.open_page.clear();
        self.spilled_pages += 1;
        Ok(())
    }

    /// Shows `visit` every edge, as a column of followees and a column of followers at a time.
    pub(crate) fn read(&self, mut visit: impl FnMut(&[u32], &[u32])) -> Result<()> {
        visit(&self.loose[0], &self.loose[1]);
        self.pages.iter().chain([&self.open_page]).for_each(|page| unpack(page, &mut visit));
        if self.spilled_pages > 0 {
            let mut file = File::open(&self.spill).at(&self.spill)?;
            let mut page = vec![0; PAGE_BYTES];
            for _ in 0..self.spilled_pages {
                file.read_exact(&mut page).at(&self.spill)?;
                unpack(&page, &mut visit);
            }
        }
        Ok(())
    }

    /// Frees the partition's memory and disk.
    pub(crate) fn delete(self) -> Result<()> {
        if self.spilled_pages > 0 { fs::remove_file(&self.spill).at(&self.spill) } else { Ok(()) }
    }
}

fn unpack(mut page: &[u8], visit: &mut impl FnMut(&[u32], &[u32])) {
    let packer = BitPacker4x::new();
    let mut columns = [[0; BLOCK]; 2];
    while page.first().is_some_and(|&width| width != END_OF_PAGE) {
        for column in &mut columns {
            page = &page[1 + packer.decompress(&page[1..], column, page[0])..];
        }
        visit(&columns[0], &columns[1]);
    }
}
