//! Packs follower lists into shard files.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use groundswell_core::{Error, IoContext, Progress, Result, Unit, UserId};
use groundswell_shard::ShardBuilder;
use parking_lot::Mutex;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use crate::base::Base;
use crate::edit::{EditedUsers, Editor, Lists};
use crate::history::ChangeCounts;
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
    /// In an update, where the lists come from in place of the snapshot.
    pub(crate) base: Option<&'a Base<'a>>,
    /// Set if there are changes.
    pub(crate) edited: Option<&'a EditedUsers>,
    pub(crate) workers: usize,
    pub(crate) memory: usize,
    pub(crate) progress: &'a Progress,
}

/// Some consecutive shards, written.
#[derive(Default)]
pub(crate) struct Sealed {
    pub(crate) shards: Vec<ShardFile>,
    /// Each of their users' follower counts.
    pub(crate) follower_counts: Vec<u32>,
    pub(crate) counts: ChangeCounts,
}

/// The edges of one partition.
struct Edges {
    index: usize,
    snapshot: Partition,
    /// One for each kind of edit, or none without changes.
    edits: Vec<Partition>,
}

impl Edges {
    fn rows(&self) -> u64 {
        self.edits.iter().chain([&self.snapshot]).map(|partition| partition.rows as u64).sum()
    }
}

impl Seal<'_> {
    /// Writes every shard. `edits` has an entry for each partition, or none at all.
    pub(crate) fn write_shards(
        &self,
        snapshot: Vec<Partition>,
        edits: Vec<Vec<Partition>>,
    ) -> Result<Sealed> {
        let mut edits = edits.into_iter();
        let edges = |(index, snapshot)| Edges { index, snapshot, edits: edits.next().unwrap_or_default() };
        let partitions: Vec<Edges> = snapshot.into_iter().enumerate().map(edges).collect();
        let rows: u64 = partitions.iter().map(|edges| self.most_edges(edges)).sum();
        let wanted = (rows as usize / ROWS_FOR_A_SHARD).max(self.workers + 1);
        let shards = wanted.next_power_of_two().clamp(MIN_SHARDS, PARTITIONS);
        let step = if self.base.is_some() { "rewriting shards" } else { "sorting follows" };
        self.progress.begin(step, Unit::Items, Some(rows));

        let sorters = ThreadLocal::<Mutex<Sorter>>::new();
        let groups = partitions.into_par_iter().chunks(PARTITIONS / shards).with_max_len(1);
        let sealed = groups
            .enumerate()
            .map(|(shard, group)| self.write_shard(shard, group, &mut sorters.get_or_default().lock()));
        let mut all = Sealed::default();
        for one in sealed.collect::<Result<Vec<_>>>()? {
            all.shards.extend(one.shards);
            all.follower_counts.extend(one.follower_counts);
            all.counts += one.counts;
        }
        Ok(all)
    }

    fn most_edges(&self, edges: &Edges) -> u64 {
        edges.rows() + self.base.map_or(0, |base| base.edges_in(edges.index))
    }

    fn write_shard(&self, shard: usize, group: Vec<Edges>, sorter: &mut Sorter) -> Result<Sealed> {
        if group.iter().map(|edges| self.most_edges(edges)).sum::<u64>() > ShardBuilder::MAX_EDGES {
            return Err(Error::BadInput(
                "over four billion follows fall in one shard, which is the limit".into(),
            ));
        }
        let mut builder =
            ShardBuilder::new(self.users.in_partition(group[0].index).start, self.users.count());
        let mut sealed = Sealed::default();
        for edges in group {
            sealed.counts += self.lists(&edges, sorter, |followers| {
                sealed.follower_counts.push(followers.len() as u32);
                builder.push(followers);
            })?;
            self.progress.advance(self.most_edges(&edges))?;
            edges.edits.into_iter().chain([edges.snapshot]).try_for_each(Partition::delete)?;
        }
        let path = shard_path(self.folder, shard as u32);
        let file = File::create(&path).at(&path)?;
        let checksum = builder.finish(&file).at(&path)?;
        sealed.shards.push(ShardFile { checksum, bytes: file.metadata().at(&path)?.len() });
        Ok(sealed)
    }

    /// Shows `visit` the final followers of each of a partition's users in turn.
    fn lists(
        &self,
        edges: &Edges,
        sorter: &mut Sorter,
        mut visit: impl FnMut(&[UserId]),
    ) -> Result<ChangeCounts> {
        let (index, users) = (edges.index, self.users.in_partition(edges.index));
        let edges_allowed = (self.memory / rayon::current_num_threads() / sort::BYTES_EACH).max(1);
        let numbered =
            |partition| Numbered { partition, index, users: users.clone(), renumbering: self.renumbering };
        let mut edits = Vec::new();
        for partition in &edges.edits {
            let mut lists = Lists::default();
            sorter.lists(&numbered(partition), edges_allowed, |followers| lists.push(followers))?;
            edits.push(lists);
        }
        let mut editor = self.edited.map(|edited| Editor::new(edited, users.start, edits));
        let mut edit = |followers: &[UserId]| match &mut editor {
            Some(editor) => visit(editor.next(followers)),
            None => visit(followers),
        };
        let mut repeats = edges.snapshot.rows as u64;
        match self.base {
            Some(base) => base.lists(users.clone(), edit),
            None => sorter.lists(&numbered(&edges.snapshot), edges_allowed, |followers| {
                repeats -= followers.len() as u64;
                edit(followers);
            })?,
        }
        let mut counts = editor.map(|editor| editor.counts).unwrap_or_default();
        counts.repeats += repeats;
        Ok(counts)
    }
}

/// Groups follower counts in bins, four to each doubling, leaving out `ignored` of the zeros.
pub(crate) fn follower_bins(counts: &[u32], mut ignored: u32) -> Vec<FollowerBin> {
    let mut bins = BTreeMap::new();
    for count in counts.iter().map(|&count| u64::from(count)) {
        if count == 0 && ignored > 0 {
            ignored -= 1;
            continue;
        }
        let width = 1 << (count.max(4).ilog2() - 2);
        let from = count / width * width;
        bins.entry(from).or_insert(FollowerBin { from, to: from + width - 1, users: 0 }).users += 1;
    }
    bins.into_values().collect()
}
