//! The stored graph that an update starts from, read under the new graph's user numbers.
//!
//! Users are numbered by partition and key, so adding or dropping some keeps the others in order, and a
//! renumbered list is still sorted.

use std::ops::Range;
use std::path::Path;

use groundswell_core::{Key, NO_GEOGRAPHY, Result, UserId};
use groundswell_shard::Shard;

use crate::numbering::Numbering;
use crate::partition::PARTITIONS;
use crate::records::{Record, StoredRecords};
use crate::stored::Graph;
use crate::users::Provisional;

/// Stands for the number of a user whom one of the two graphs lacks.
const ABSENT: u32 = u32::MAX;

pub(crate) struct Base<'a> {
    pub(crate) graph: &'a Graph,
    shards: Vec<Shard>,
    records: Option<StoredRecords>,
    /// By a user's old number, their provisional one.
    provisional: Vec<u32>,
    /// By a user's old number, their new one, once [`Self::renumber`] was called.
    new_numbers: Vec<UserId>,
    /// The reverse.
    old_numbers: Vec<UserId>,
}

impl<'a> Base<'a> {
    /// Opens the files in `folder`, and enters the users in `numbering`, except those with neither an edge nor
    /// a geography.
    pub(crate) fn open(graph: &'a Graph, folder: &Path, numbering: &Numbering<Provisional>) -> Result<Self> {
        let (users, in_follows) = (&graph.users, graph.users.in_follows());
        let is_kept =
            |&user: &UserId| in_follows.contains(user) || users.geographies[user as usize] != NO_GEOGRAPHY;
        let kept = Vec::from_iter((0..users.count()).filter(is_kept));
        let keys: Vec<Key> = kept.iter().map(|&user| users.keys[user as usize]).collect();
        let mut numbers = Vec::new();
        let (shards, ()) =
            rayon::join(|| graph.open_shards(folder), || numbering.number_users(&keys, &mut numbers));
        let mut provisional = vec![ABSENT; users.keys.len()];
        kept.into_iter().zip(numbers).for_each(|(user, number)| provisional[user as usize] = number);
        let has_records = graph.manifest.summary.record_keys > 0;
        let records = has_records.then(|| StoredRecords::open(folder)).transpose()?;
        Ok(Self {
            graph,
            shards: shards?,
            records,
            provisional,
            new_numbers: Vec::new(),
            old_numbers: Vec::new(),
        })
    }

    /// Takes the final number for each provisional one, in a graph of `users`.
    pub(crate) fn renumber(&mut self, renumbering: &[UserId], users: u32) {
        let new_number = |&number: &u32| if number == ABSENT { ABSENT } else { renumbering[number as usize] };
        self.new_numbers = self.provisional.iter().map(new_number).collect();
        self.old_numbers = vec![ABSENT; users as usize];
        for (old, &new) in (0..).zip(&self.new_numbers).filter(|&(_, &new)| new != ABSENT) {
            self.old_numbers[new as usize] = old;
        }
    }

    /// Each located user's provisional number, and their index in the old graph's names of geographies.
    pub(crate) fn geographies(&self) -> impl Iterator<Item = (u32, u32)> {
        let rows = self.provisional.iter().copied().zip(self.graph.users.geographies.iter().copied());
        rows.filter(|&(_, geography)| geography != NO_GEOGRAPHY)
    }

    /// The records of one partition's followers, by provisional numbers.
    pub(crate) fn records(&self, partition: usize) -> impl Iterator<Item = Record> {
        let records = self.records.iter().flat_map(move |it| it.of(self.graph.users.in_partition(partition)));
        records.map(|record| Record {
            follower: self.provisional[record.follower as usize],
            followee: self.provisional[record.followee as usize],
            key: record.key,
        })
    }

    /// How many followers the users of one partition have.
    pub(crate) fn edges_in(&self, partition: usize) -> u64 {
        let users = self.graph.users.in_partition(partition);
        let shard = &self.shards[partition * self.shards.len() / PARTITIONS];
        shard.followers_of_all(users).into()
    }

    /// Shows `visit` the followers of each of `users` in turn.
    pub(crate) fn lists(&self, users: Range<UserId>, mut visit: impl FnMut(&[UserId])) {
        let mut list = Vec::new();
        for &old in &self.old_numbers[users.start as usize..users.end as usize] {
            list.clear();
            if old != ABSENT {
                Shard::holding(&self.shards, old).scan(old, 0, |followers| {
                    list.extend(followers.iter().map(|&follower| self.new_numbers[follower as usize]));
                    true
                });
            }
            visit(&list);
        }
    }
}
