//! Packs sorted partitions into shard files.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use groundswell_core::{Error, IoContext, Progress, Result, Unit, UserId};
use groundswell_shard::ShardBuilder;
use parking_lot::Mutex;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use crate::partition::{PARTITIONS, Partition};
use crate::sort::{self, Numbered, Sorter};
use crate::{FollowerBin, ShardFile, Users, shard_path};

/// Enough shards for a few workers to share even a small graph evenly.
const MIN_SHARDS: usize = 32;
const ROWS_FOR_A_SHARD: usize = 2_000_000;

/// What sealing needs besides the partitions.
pub(crate) struct Seal<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) users: &'a Users,
    pub(crate) renumbering: &'a [UserId],
    pub(crate) workers: usize,
    pub(crate) memory: usize,
    pub(crate) progress: &'a Progress,
}

impl Seal<'_> {
    /// Writes every shard. Returns them, and each user's follower count.
    pub(crate) fn all(&self, partitions: Vec<Partition>) -> Result<(Vec<ShardFile>, Vec<u32>)> {
        let rows: usize = partitions.iter().map(|partition| partition.rows).sum();
        let wanted = (rows / ROWS_FOR_A_SHARD).max(self.workers + 1);
        let shards = wanted.next_power_of_two().clamp(MIN_SHARDS, PARTITIONS);
        self.progress.begin("sorting follows", Unit::Items, Some(rows as u64));

        let sorters = ThreadLocal::<Mutex<Sorter>>::new();
        let groups = partitions.into_par_iter().enumerate().chunks(PARTITIONS / shards).with_max_len(1);
        let sealed = groups
            .enumerate()
            .map(|(shard, group)| self.one(shard, group, &mut sorters.get_or_default().lock()));
        let (files, counts): (Vec<_>, Vec<_>) = sealed.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        Ok((files, counts.concat()))
    }

    fn one(
        &self,
        shard: usize,
        group: Vec<(usize, Partition)>,
        sorter: &mut Sorter,
    ) -> Result<(ShardFile, Vec<u32>)> {
        if group.iter().map(|(_, partition)| partition.rows as u64).sum::<u64>() > ShardBuilder::MAX_EDGES {
            return Err(Error::BadInput(
                "over four billion follows fall in one shard, which is the limit".into(),
            ));
        }
        let edges_allowed = (self.memory / rayon::current_num_threads() / sort::BYTES_EACH).max(1);
        let mut builder = ShardBuilder::new(self.users.in_partition(group[0].0).start, self.users.count());
        let mut follower_counts = Vec::new();
        for (index, partition) in group {
            let users = self.users.in_partition(index);
            let numbered = Numbered { partition: &partition, index, users, renumbering: self.renumbering };
            sorter.lists(&numbered, edges_allowed, |followers| {
                follower_counts.push(followers.len() as u32);
                builder.push(followers);
            })?;
            self.progress.advance(partition.rows as u64)?;
            partition.delete()?;
        }
        let path = shard_path(self.folder, shard as u32);
        let file = File::create(&path).at(&path)?;
        let checksum = builder.finish(&file).at(&path)?;
        Ok((ShardFile { checksum, bytes: file.metadata().at(&path)?.len() }, follower_counts))
    }
}

/// Groups follower counts in bins, four to each doubling.
pub(crate) fn follower_bins(counts: &[u32]) -> Vec<FollowerBin> {
    let mut bins = BTreeMap::new();
    for count in counts.iter().map(|&count| u64::from(count)) {
        let width = 1 << (count.max(4).ilog2() - 2);
        let from = count / width * width;
        bins.entry(from).or_insert(FollowerBin { from, to: from + width - 1, users: 0 }).users += 1;
    }
    bins.into_values().collect()
}
