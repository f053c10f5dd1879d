//! The graph's users: their final numbers, keys and geographies.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::select_unpredictable;
use std::ops::Range;

use groundswell_core::{Key, NO_GEOGRAPHY, Names, UserId, UserSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numbering::Numbering;
use crate::partition::{PARTITION_BITS, PARTITIONS};

/// Everyone whom the follows or the users file name, numbered by partition and then by key.
///
/// Version 1 of users.gsu is this type in postcard, so its fields are frozen, and so are those of [`Key`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Users {
    /// Each user's key.
    pub keys: Vec<Key>,
    /// Each user's index in `geography_names`, or `NO_GEOGRAPHY`.
    pub geographies: Vec<u32>,
    /// The geographies, in the order of their [`geography_identity`].
    pub geography_names: Vec<String>,
    /// A [`UserSet`] of those whom a follow names.
    in_follows: Vec<u8>,
    partition_starts: Vec<UserId>,
}

/// What two spellings of one geography have in common.
pub fn geography_identity(name: &str) -> String {
    groundswell_input::case_folded(name.trim().trim_end_matches('.'))
}

/// Hands out provisional numbers: a user's partition, under a count of the users before them in it.
pub(crate) struct Provisional(Vec<Vec<Key>>);

impl Provisional {
    pub(crate) fn new() -> Self {
        Self(vec![Vec::new(); PARTITIONS])
    }

    fn add(&mut self, key: Key) -> u32 {
        let partition = partition_of(key);
        self.0[partition].push(key);
        ((self.0[partition].len() - 1) << PARTITION_BITS | partition) as u32
    }

    pub(crate) fn partition_sizes(&self) -> Vec<usize> {
        self.0.iter().map(Vec::len).collect()
    }
}

impl Numbering<Provisional> {
    /// Fills `numbers` with the provisional number of each user.
    pub(crate) fn number_users(&self, keys: &[Key], numbers: &mut Vec<u32>) {
        self.number(keys, numbers, |users, index| users.add(keys[index]));
    }
}

fn partition_of(key: Key) -> usize {
    (key.stable_hash() >> (64 - PARTITION_BITS)) as usize
}

impl Users {
    /// Gives out the final numbers, and returns with them the final number for each provisional one.
    /// `sizes_after_follows` tells which users came from the follows.
    pub(crate) fn number(provisional: Provisional, sizes_after_follows: &[usize]) -> (Self, Vec<UserId>) {
        let largest = provisional.partition_sizes().into_iter().max().unwrap_or(0);
        let by_key = |keys: Vec<Key>| {
            let mut counted: Vec<(Key, u32)> = keys.into_iter().zip(0..).collect();
            counted.sort_unstable();
            counted
        };
        let partitions: Vec<_> = provisional.0.into_par_iter().map(by_key).collect();

        let mut renumbering = vec![0; largest << PARTITION_BITS];
        let (mut keys, mut in_follows, mut partition_starts) = (Vec::new(), Vec::new(), vec![0]);
        for (partition, users) in partitions.into_iter().enumerate() {
            for (key, count) in users {
                renumbering[(count as usize) << PARTITION_BITS | partition] = keys.len() as UserId;
                in_follows.push((count as usize) < sizes_after_follows[partition]);
                keys.push(key);
            }
            partition_starts.push(keys.len() as UserId);
        }
        let users = Self {
            geographies: vec![NO_GEOGRAPHY; keys.len()],
            geography_names: Vec::new(),
            in_follows: UserSet::of(keys.len() as u32, |user| in_follows[user as usize]).0,
            keys,
            partition_starts,
        };
        (users, renumbering)
    }

    /// Gives users their geographies from rows of a user and an index in `spellings`. The last row wins.
    /// Returns how many users have rows that disagree.
    pub(crate) fn locate(&mut self, rows: impl Iterator<Item = (UserId, u32)>, spellings: &Names) -> usize {
        let mut by_identity = BTreeMap::<String, Vec<usize>>::new();
        for (index, spelling) in spellings.iter().enumerate().filter(|(_, spelling)| !spelling.is_empty()) {
            by_identity.entry(geography_identity(spelling)).or_default().push(index);
        }
        let mut geography_of = vec![NO_GEOGRAPHY; spellings.count()];
        for (geography, indices) in (0..).zip(by_identity.into_values()) {
            indices.iter().for_each(|&index| geography_of[index] = geography);
            self.geography_names
                .extend(indices.iter().map(|&index| spellings.get(index as u32)).min().map(str::to_owned));
        }
        let mut conflicting = BTreeSet::new();
        for (user, spelling) in rows.filter(|&(_, spelling)| geography_of[spelling as usize] != NO_GEOGRAPHY)
        {
            let geography = geography_of[spelling as usize];
            let earlier = std::mem::replace(&mut self.geographies[user as usize], geography);
            if earlier != NO_GEOGRAPHY && earlier != geography {
                conflicting.insert(user);
            }
        }
        conflicting.len()
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        self.keys.len() as u32
    }

    /// The number of the user with `key`.
    pub fn find(&self, key: Key) -> Option<UserId> {
        let users = self.in_partition(partition_of(key));
        let place = self.keys[users.start as usize..users.end as usize].binary_search(&key).ok()?;
        Some(users.start + place as UserId)
    }

    /// The same for many keys. Their binary searches take turns, so that their waits for memory overlap.
    pub fn find_all(&self, keys: &[Key]) -> Vec<Option<UserId>> {
        let in_order = |key: Key| u128::from(key.low) << 32 | u128::from(key.high);
        let range = |&key: &Key| self.in_partition(partition_of(key));
        // Where each search has got to, and how many users are left for it.
        let mut searches =
            Vec::from_iter(keys.iter().map(range).map(|users| (users.start, users.len() as u32)));
        let longest = searches.iter().map(|&(_, left)| left).max().unwrap_or(0);
        for _round in 0..longest.next_power_of_two().ilog2() {
            for ((start, left), &key) in searches.iter_mut().zip(keys) {
                let middle = *start + *left / 2;
                let is_at_most =
                    self.keys.get(middle as usize).is_some_and(|&it| in_order(it) <= in_order(key));
                (*start, *left) = (select_unpredictable(is_at_most, middle, *start), *left - *left / 2);
            }
        }
        let found = |(&(user, _), key): (&(UserId, u32), &Key)| {
            (self.keys.get(user as usize) == Some(key)).then_some(user)
        };
        searches.iter().zip(keys).map(found).collect()
    }

    /// The users whom a follow names.
    pub fn in_follows(&self) -> UserSet {
        UserSet(self.in_follows.clone())
    }

    /// Takes those whom changes have left with an edge. Returns how many users have an edge or a geography:
    /// the others count for nothing, and the next update drops them.
    pub(crate) fn set_in_follows(&mut self, with_edges: UserSet) -> u32 {
        let counts =
            |&user: &UserId| with_edges.contains(user) || self.geographies[user as usize] != NO_GEOGRAPHY;
        let count = (0..self.count()).filter(counts).count() as u32;
        self.in_follows = with_edges.0;
        count
    }

    pub(crate) fn in_partition(&self, partition: usize) -> Range<UserId> {
        self.partition_starts[partition]..self.partition_starts[partition + 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finding_many_users_agrees_with_finding_each() {
        let key = |number: u64| Key { low: number / 3, high: (number % 3) as u32 };
        for count in [0, 1, 100, 20_000] {
            let mut provisional = Provisional::new();
            (0..count).for_each(|number| _ = provisional.add(key(2 * number)));
            let (users, _) = Users::number(provisional, &[0; PARTITIONS]);
            let keys = Vec::from_iter((0..2 * count + 50).map(key));
            let found = users.find_all(&keys);
            assert_eq!(found, Vec::from_iter(keys.iter().map(|&key| users.find(key))));
            assert_eq!(found.iter().flatten().count() as u64, count);
        }
    }
}
