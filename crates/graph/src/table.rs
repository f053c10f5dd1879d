//! The hash table behind a numbering. Looking users up in it is the hottest loop of a load.
//!
//! That loop waits on memory, so the table is kept small and asked for early. While every key is a number
//! of up to 40 bits, an entry is one word, which halves the table; the first larger key widens it. A batch
//! is looked up in a pass that prefetches ahead, tries only each key's home bucket and has no branch. A
//! second pass probes for the few keys left. Any number of threads may look up while one inserts.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foldhash::fast::RandomState;
use groundswell_core::{Key, prefetch};

/// What a lookup gives for a key that is not there. No key may be given this number.
pub(crate) const ABSENT: u32 = u32::MAX;

/// A narrow entry is its key over this many bits of its number plus one.
const NUMBER_BITS: u32 = 24;
const NUMBER_MASK: u64 = (1 << NUMBER_BITS) - 1;

/// How many keys ahead a bucket is prefetched.
const AHEAD: usize = 48;
/// How many keys go through both passes at a time.
const STRIDE: usize = 1024;

pub(crate) struct Table {
    buckets: Vec<Bucket>,
    is_wide: bool,
    /// Random, so that no input can be made to collide.
    seed: u64,
}

/// Four narrow entries or two wide ones, filled in order. A wide entry is the key's low part, and then its
/// high part over its number plus one. An entry's last word is written last, and is zero until then.
#[derive(Default)]
#[repr(align(32))]
struct Bucket([AtomicU64; 4]);

impl Bucket {
    /// The key's number, or `ABSENT`.
    #[inline(always)]
    fn find(&self, key: Key, is_wide: bool) -> u32 {
        let wide = |at: usize| {
            let rest = self.0[at + 1].load(Acquire);
            let difference = (self.0[at].load(Relaxed) ^ key.low) | (rest >> 32 ^ u64::from(key.high));
            select_unpredictable(difference == 0, rest as u32, 0)
        };
        if is_wide {
            return (wide(0) | wide(2)).wrapping_sub(1);
        }
        // Only the key's own entry comes out as small as a number. An empty one wraps round, or is large.
        let narrow = |at: usize| (self.0[at].load(Relaxed) ^ key.low << NUMBER_BITS).wrapping_sub(1);
        let least = narrow(0).min(narrow(1)).min(narrow(2).min(narrow(3)));
        select_unpredictable((least < NUMBER_MASK) & is_narrow(key), least as u32, ABSENT)
    }
}

#[inline(always)]
fn is_narrow(key: Key) -> bool {
    key.low >> (64 - NUMBER_BITS) | u64::from(key.high) == 0
}

/// Whether an entry takes two words.
fn needs_width(key: Key, number: u32) -> bool {
    !is_narrow(key) || u64::from(number) + 1 >= NUMBER_MASK
}

impl Table {
    /// A table of `keys`, numbered from 0.
    pub(crate) fn of(keys: &[Key]) -> Self {
        let is_wide = (0..).zip(keys).any(|(number, &key)| needs_width(key, number));
        let table = Self::empty(keys.len(), is_wide, RandomState::default().hash_one(keys.len()));
        for (number, &key) in (0..).zip(keys) {
            prefetch(table.bucket(table.home(*keys.get(number as usize + AHEAD).unwrap_or(&key))));
            table.insert(key, number);
        }
        table
    }

    /// Half full at most, once it holds `keys`.
    fn empty(keys: usize, is_wide: bool, seed: u64) -> Self {
        let buckets = if is_wide { keys } else { keys.div_ceil(2) }.next_power_of_two().max(1024);
        Self { buckets: std::iter::repeat_with(Bucket::default).take(buckets).collect(), is_wide, seed }
    }

    /// A larger or wider copy, if this table cannot take an entry that would make `keys` in all.
    pub(crate) fn grown_for(&self, key: Key, number: u32, keys: usize) -> Option<Self> {
        let is_wide = self.is_wide || needs_width(key, number);
        if is_wide == self.is_wide && keys * self.entry_words() <= self.buckets.len() * 2 {
            return None;
        }
        // The same seed keeps the copying close to sequential.
        let larger = Self::empty(keys, is_wide, self.seed);
        for entry in self.buckets.iter().flat_map(|bucket| bucket.0.chunks(self.entry_words())) {
            let (first, last) = (entry[0].load(Relaxed), entry[entry.len() - 1].load(Relaxed));
            match (last, self.is_wide) {
                (0, _) => {}
                (_, true) => larger.insert(Key { low: first, high: (last >> 32) as u32 }, last as u32 - 1),
                (_, false) => {
                    larger.insert(Key::number(last >> NUMBER_BITS), (last & NUMBER_MASK) as u32 - 1)
                }
            }
        }
        Some(larger)
    }

    /// Adds an absent key, for which the table has room. Only one thread at a time may.
    pub(crate) fn insert(&self, key: Key, number: u32) {
        let mut entries =
            (self.home(key)..).flat_map(|position| self.bucket(position).0.chunks(self.entry_words()));
        match entries.find(|entry| entry[entry.len() - 1].load(Relaxed) == 0) {
            Some([word]) => word.store(key.low << NUMBER_BITS | u64::from(number + 1), Release),
            Some([low, rest]) => {
                low.store(key.low, Relaxed);
                rest.store(u64::from(key.high) << 32 | u64::from(number + 1), Release);
            }
            _ => unreachable!("half of the entries are empty"),
        }
    }

    #[inline]
    pub(crate) fn find(&self, key: Key) -> u32 {
        let mut position = self.home(key);
        loop {
            let bucket = self.bucket(position);
            let number = bucket.find(key, self.is_wide);
            if number != ABSENT || bucket.0[3].load(Relaxed) == 0 {
                return number;
            }
            position += 1;
        }
    }

    /// Looks up every key, and returns the indices of those that are absent.
    pub(crate) fn find_all(&self, keys: &[Key], numbers: &mut Vec<u32>) -> Vec<usize> {
        numbers.resize(keys.len(), ABSENT);
        let mut absent = Vec::new();
        let (mut homes, mut missed) = ([0; STRIDE + AHEAD], [0_u16; STRIDE]);
        for (stride, (keys, numbers)) in keys.chunks(STRIDE).zip(numbers.chunks_mut(STRIDE)).enumerate() {
            homes.iter_mut().zip(keys).for_each(|(home, &key)| *home = self.home(key) as u32);
            let misses = match self.is_wide {
                true => self.find_at_home::<true>(keys, &homes, numbers, &mut missed),
                false => self.find_at_home::<false>(keys, &homes, numbers, &mut missed),
            };
            let missed = missed[..misses].iter().map(|&index| usize::from(index));
            missed.clone().for_each(|index| prefetch(self.bucket(homes[index] as usize + 1)));
            for index in missed {
                numbers[index] = self.find(keys[index]);
                if numbers[index] == ABSENT {
                    absent.push(stride * STRIDE + index);
                }
            }
        }
        absent
    }

    /// The first pass. Returns how many indices it put in `missed`.
    #[inline(never)]
    fn find_at_home<const IS_WIDE: bool>(
        &self,
        keys: &[Key],
        homes: &[u32],
        numbers: &mut [u32],
        missed: &mut [u16; STRIDE],
    ) -> usize {
        let mask = self.buckets.len() - 1;
        let buckets = &self.buckets[..=mask];
        homes[..AHEAD].iter().for_each(|&home| prefetch(&buckets[home as usize & mask]));
        for ((number, &key), (&home, &later)) in
            numbers.iter_mut().zip(keys).zip(homes.iter().zip(&homes[AHEAD..]))
        {
            prefetch(&buckets[later as usize & mask]);
            *number = buckets[home as usize & mask].find(key, IS_WIDE);
        }
        // A loop of its own, so that no lookup waits to learn where the one before it writes.
        let mut misses = 0;
        for (index, &number) in numbers.iter().enumerate() {
            missed[misses % STRIDE] = index as u16;
            misses += usize::from(number == ABSENT);
        }
        misses
    }

    fn entry_words(&self) -> usize {
        1 + usize::from(self.is_wide)
    }

    #[inline]
    fn home(&self, key: Key) -> usize {
        // Two rounds, since ids that count upwards stay in step after one.
        let mixed = (key.low ^ self.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as usize
    }

    #[inline]
    fn bucket(&self, position: usize) -> &Bucket {
        &self.buckets[position & (self.buckets.len() - 1)]
    }
}
