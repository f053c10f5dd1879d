//! Sorts small integers by setting their bits in a bitmap and reading it back.
//!
//! Which words have bits, and how many, is unpredictable. So the loops write every candidate and advance only past
//! the real ones, where a branch would often be mispredicted.

use std::mem::take;

/// How many of a word's bits are read before checking whether it has more.
const BITS_AT_ONCE: usize = 4;

pub(crate) struct RankSorter {
    /// It is all zero between calls.
    bitmap: Vec<u64>,
    /// The bitmap is 64 blocks, so that a few ranks can skip most of it. This is the log of the words in each.
    block_shift: u32,
    used_words: Vec<u32>,
    sorted: Vec<u32>,
}

impl RankSorter {
    /// A sorter for ranks below `limit`.
    pub fn new(limit: usize) -> Self {
        let words_in_block = limit.div_ceil(64 * 64).next_power_of_two();
        Self {
            bitmap: vec![0; 64 * words_in_block],
            block_shift: words_in_block.ilog2(),
            used_words: vec![0; 64 * words_in_block],
            sorted: vec![0; limit + 1],
        }
    }

    /// The distinct ranks, in ascending order.
    pub fn distinct(&mut self, ranks: impl Iterator<Item = u32>) -> &[u32] {
        let (bitmap, used_words, sorted) =
            (&mut self.bitmap[..], &mut self.used_words[..], &mut self.sorted[..]);
        let (mut used_blocks, shift) = (0u64, self.block_shift);
        for rank in ranks {
            bitmap[rank as usize / 64] |= 1 << (rank % 64);
            used_blocks |= 1 << ((rank / 64) >> shift);
        }

        let mut words = 0;
        while used_blocks != 0 {
            let block = used_blocks.trailing_zeros();
            used_blocks &= used_blocks - 1;
            for word in block << shift..(block + 1) << shift {
                used_words[words] = word;
                words += usize::from(bitmap[word as usize] != 0);
            }
        }

        let mut found = 0;
        for &word in &used_words[..words] {
            let mut bits = take(&mut bitmap[word as usize]);
            while bits != 0 {
                for _ in 0..BITS_AT_ONCE {
                    sorted[found] = 64 * word + bits.trailing_zeros();
                    found += usize::from(bits != 0);
                    bits &= bits.wrapping_sub(1);
                }
            }
        }
        &sorted[..found]
    }
}
