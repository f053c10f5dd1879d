//! Turns keys into small numbers, on many threads at once. Only adding a key takes a lock for it.

use groundswell_core::{Key, Names, Texts};
use parking_lot::{Mutex, RwLock};

use crate::table::{ABSENT, Table};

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
        Self { table: RwLock::new(Table::of(keys)), register: Mutex::new((register, keys.len())) }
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
            numbers[index] = add(register, index);
            if let Some(larger) = table.grown_for(keys[index], numbers[index], *count) {
                drop(table);
                *self.table.write() = larger;
                table = self.table.read();
            }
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

impl Numbering<Names> {
    /// Fills `numbers` with the number of each text, and keeps the texts that are new.
    pub fn number_texts(&self, texts: &Texts, numbers: &mut Vec<u32>) {
        let keys: Vec<Key> = texts.iter().map(Key::text).collect();
        self.number(&keys, numbers, |names, index| names.add(&String::from_utf8_lossy(texts.get(index))));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn keys_keep_their_numbers_as_the_table_grows_and_widens() {
        // A large key widens the table in the first case, and a large number in the second.
        for first_number in [0, (1 << 24) - 6_000] {
            let (mut rng, mut expected) = (StdRng::seed_from_u64(0), HashMap::new());
            let numbering = Numbering::new(&[], first_number);
            for batch in 0..20 {
                let mut key = || match (rng.random_range(0..9_000), rng.random_range(0..batch / 5 + 1)) {
                    (low, 2) => Key::number(low | 1 << 40),
                    (low, 3) => Key { low, high: 1 },
                    (low, _) => Key::number(low),
                };
                let (keys, mut numbers): (Vec<Key>, _) = ((0..3_000).map(|_| key()).collect(), Vec::new());
                numbering.number(&keys, &mut numbers, |next, _| std::mem::replace(next, *next + 1));
                for (key, number) in keys.into_iter().zip(numbers) {
                    let next = first_number + expected.len() as u32;
                    assert_eq!(number, *expected.entry(key).or_insert(next));
                }
            }
        }
    }
}
