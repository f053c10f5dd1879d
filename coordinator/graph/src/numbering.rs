//! Turns keys into small numbers, on many threads at once.
//!
//! This is the hottest loop of a load, so it is one open-addressing table that is read without a lock
//! for each key. A first pass over a batch looks only at each key's home bucket and has no branch, which
//! lets the processor wait for many cache misses at once. A second pass probes for the few keys left.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::fast::RandomState;
use groundswell_core::Key;
use parking_lot::{Mutex, RwLock};

/// What a lookup gives for a key that is not there. No key may be given this number.
const ABSENT: u32 = u32::MAX;

/// A growing map from keys to numbers. `Register` is whatever hands the numbers out.
pub struct Numbering<Register> {
    /// Locked for writing only to grow.
    table: RwLock<Table>,
    /// The register and the number of keys, locked to add keys.
    register: Mutex<(Register, usize)>,
}

impl<Register> Numbering<Register> {
    /// Starts with `keys` numbered from 0.
    pub fn new(keys: &[Key], register: Register) -> Self {
        let table = Table::with_room_for(keys.len());
        (0..).zip(keys).for_each(|(number, &key)| table.insert(key, number));
        Self { table: RwLock::new(table), register: Mutex::new((register, keys.len())) }
    }

    /// Fills `numbers` with the number of each key. `add` gets the index of a new key, and numbers it.
    pub fn number(
        &self,
        keys: &[Key],
        numbers: &mut Vec<u32>,
        mut add: impl FnMut(&mut Register, usize) -> u32,
    ) {
        let new = self.table.read().find_all(keys, numbers);
        if new.is_empty() {
            return;
        }
        let (register, count) = &mut *self.register.lock();
        let mut table = self.table.read();
        for index in new {
            numbers[index] = table.find(keys[index]);
            if numbers[index] != ABSENT {
                continue;
            }
            *count += 1;
            if *count > table.room() {
                let grown = table.grown();
                drop(table);
                *self.table.write() = grown;
                table = self.table.read();
            }
            numbers[index] = add(register, index);
            table.insert(keys[index], numbers[index]);
        }
    }

    /// The register, as it stands.
    pub fn register(&mut self) -> &mut Register {
        &mut self.register.get_mut().0
    }

    /// Drops the table and keeps the register.
    pub fn into_register(self) -> Register {
        self.register.into_inner().0
    }
}

struct Table {
    buckets: Vec<Bucket>,
    /// Random, so that no input can be made to collide.
    seed: u64,
}

#[derive(Default)]
#[repr(align(32))]
struct Bucket([Slot; 2]);

#[derive(Default)]
struct Slot {
    low: AtomicU64,
    /// The key's high part over its number plus one. Written last, and zero while the slot is empty.
    rest: AtomicU64,
}

impl Slot {
    /// The number plus one if the slot holds `key`, and otherwise zero.
    #[inline]
    fn matching(&self, key: Key) -> u32 {
        let rest = self.rest.load(Ordering::Acquire);
        let difference = (self.low.load(Ordering::Relaxed) ^ key.low) | (rest >> 32 ^ u64::from(key.high));
        std::hint::select_unpredictable(difference == 0, rest as u32, 0)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.rest.load(Ordering::Relaxed) == 0
    }
}

impl Bucket {
    #[inline]
    fn find(&self, key: Key) -> u32 {
        (self.0[0].matching(key) | self.0[1].matching(key)).wrapping_sub(1)
    }
}

impl Table {
    fn with_room_for(keys: usize) -> Self {
        let buckets = std::iter::repeat_with(Bucket::default).take(keys.next_power_of_two().max(1024));
        Self { buckets: buckets.collect(), seed: RandomState::default().hash_one(keys) }
    }

    /// Half of the slots.
    fn room(&self) -> usize {
        self.buckets.len()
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

    /// Looks up every key, and returns the indices of those that are absent.
    fn find_all(&self, keys: &[Key], numbers: &mut Vec<u32>) -> Vec<usize> {
        const STRIDE: usize = 256;
        numbers.resize(keys.len(), ABSENT);
        let mut absent = Vec::new();
        for (stride, (keys, numbers)) in keys.chunks(STRIDE).zip(numbers.chunks_mut(STRIDE)).enumerate() {
            for (number, &key) in numbers.iter_mut().zip(keys) {
                *number = self.bucket(self.home(key)).find(key);
            }
            let (mut missed, mut count) = ([0_u8; STRIDE], 0);
            for (index, &number) in numbers.iter().enumerate() {
                missed[count % STRIDE] = index as u8;
                count += usize::from(number == ABSENT);
            }
            for index in missed[..count].iter().map(|&index| usize::from(index)) {
                numbers[index] = self.find(keys[index]);
                if numbers[index] == ABSENT {
                    absent.push(stride * STRIDE + index);
                }
            }
        }
        absent
    }

    #[inline]
    fn find(&self, key: Key) -> u32 {
        let mut position = self.home(key);
        loop {
            let bucket = self.bucket(position);
            let number = bucket.find(key);
            if number != ABSENT || bucket.0[1].is_empty() {
                return number;
            }
            position += 1;
        }
    }

    /// Adds an absent key. Only one thread at a time may.
    fn insert(&self, key: Key, number: u32) {
        let mut slots = (self.home(key)..).flat_map(|position| &self.bucket(position).0);
        let slot = slots.find(|slot| slot.is_empty()).expect("half of the slots are empty");
        slot.low.store(key.low, Ordering::Relaxed);
        slot.rest.store(u64::from(key.high) << 32 | u64::from(number + 1), Ordering::Release);
    }

    fn grown(&self) -> Self {
        // The same seed keeps the copy close to sequential.
        let grown = Self { seed: self.seed, ..Self::with_room_for(self.room() * 2) };
        for slot in self.buckets.iter().flat_map(|bucket| &bucket.0).filter(|slot| !slot.is_empty()) {
            let rest = slot.rest.load(Ordering::Relaxed);
            grown.insert(
                Key { low: slot.low.load(Ordering::Relaxed), high: (rest >> 32) as u32 },
                rest as u32 - 1,
            );
        }
        grown
    }
}
