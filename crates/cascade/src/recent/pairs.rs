//! The hashtag and author of each recent post, as a hash set with linear probing.
//!
//! Every counted post enters and leaves this set, which is larger than the caches. The standard one cannot prefetch
//! and misses the cache twice for a lookup, which took a fifth of the time of counting.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use groundswell_core::{Key, prefetch};

use super::Slot;

pub(super) type Pair = (Slot, Key);

/// No hashtag has this slot.
const EMPTY: Pair = (Slot::MAX, Key::number(0));

pub(super) struct Pairs {
    /// Their number is a power of two, and three eighths at least are empty.
    entries: Vec<Pair>,
    count: usize,
    hasher: RandomState,
}

impl Default for Pairs {
    fn default() -> Self {
        Self { entries: vec![EMPTY; 8], count: 0, hasher: RandomState::default() }
    }
}

impl Pairs {
    /// Adds a pair, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, pair: Pair) -> bool {
        if 8 * (self.count + 1) > 5 * self.entries.len() {
            self.grow();
        }
        let index = self.index_for(pair);
        let is_new = std::mem::replace(&mut self.entries[index], pair) == EMPTY;
        self.count += usize::from(is_new);
        is_new
    }

    #[inline]
    pub fn remove(&mut self, pair: Pair) {
        let mut gap = self.index_for(pair);
        self.count -= usize::from(self.entries[gap] != EMPTY);
        // A search stops at a gap, so each later pair whose search passes this one moves into it.
        let mut index = self.wrap(gap + 1);
        while self.entries[index] != EMPTY {
            let distance_from = |start: usize| self.wrap(index.wrapping_sub(start));
            if distance_from(self.home(self.entries[index])) >= distance_from(gap) {
                self.entries[gap] = self.entries[index];
                gap = index;
            }
            index = self.wrap(index + 1);
        }
        self.entries[gap] = EMPTY;
    }

    #[inline]
    pub fn prefetch(&self, pair: Pair) {
        let home = self.home(pair);
        prefetch(&self.entries[home]);
        prefetch(&self.entries[self.wrap(home + 2)]);
    }

    /// Where a pair is, or else the empty entry that it would take.
    #[inline]
    fn index_for(&self, pair: Pair) -> usize {
        let mut index = self.home(pair);
        while self.entries[index] != EMPTY && self.entries[index] != pair {
            index = self.wrap(index + 1);
        }
        index
    }

    #[inline]
    fn home(&self, (slot, author): Pair) -> usize {
        self.wrap(self.hasher.hash_one((author.low, author.high, slot)) as usize)
    }

    #[inline]
    fn wrap(&self, index: usize) -> usize {
        index & (self.entries.len() - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![EMPTY; 2 * self.entries.len()];
        for pair in std::mem::replace(&mut self.entries, larger).into_iter().filter(|&pair| pair != EMPTY) {
            let index = self.index_for(pair);
            self.entries[index] = pair;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_the_standard_set() {
        for authors in [1, 3, 500] {
            let (mut rng, mut pairs, mut expected) =
                (StdRng::seed_from_u64(authors), Pairs::default(), HashSet::new());
            for _ in 0..20_000 {
                let pair = (rng.random_range(0..5), Key::number(rng.random_range(0..authors)));
                if rng.random_bool(0.5) {
                    assert_eq!(pairs.insert(pair), expected.insert(pair));
                } else {
                    pairs.remove(pair);
                    expected.remove(&pair);
                }
                assert_eq!(pairs.count, expected.len());
            }
        }
    }
}
