//! Follows, unfollows and deleted accounts between being read and being applied, in memory or on disk.
//!
//! All changes to an edge have the same follower, so they are kept by the follower's partition, and each
//! partition can be put in order alone.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use foldhash::HashMap;
use groundswell_core::{IoContext, Micros, Result};
use groundswell_input::{FollowAction, FollowChange, Position, Timing};

use crate::partition::PARTITIONS;

/// Sorts changes: a time or a constant, then the rank of the batch, then the row.
pub(crate) type Order = (Micros, u32, u32);

/// A follow or an unfollow, with its users' provisional numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Change {
    time: Micros,
    record: u64,
    pub(crate) follower: u32,
    followee: u32,
    /// Its batch, by order of arrival.
    batch: u32,
    row: u32,
    /// One of the constants below.
    kind: u64,
}

const FOLLOW: u64 = 0;
const FOLLOW_WITH_RECORD: u64 = 1;
const UNFOLLOW: u64 = 2;
const DELETE_RECORD: u64 = 3;

/// What a [`Change`] does.
pub(crate) enum Action {
    Follow { followee: u32, record: Option<u64> },
    Unfollow { followee: u32 },
    DeleteRecord { record: u64 },
}

impl Change {
    pub(crate) fn action(&self) -> Action {
        let Self { followee, record, kind, .. } = *self;
        match kind {
            UNFOLLOW => Action::Unfollow { followee },
            DELETE_RECORD => Action::DeleteRecord { record },
            _ => Action::Follow { followee, record: (kind == FOLLOW_WITH_RECORD).then_some(record) },
        }
    }
}

/// Every change read so far.
pub(crate) struct ChangeLog {
    folder: PathBuf,
    /// Whether snapshots go before all other changes, wherever they stand in the input.
    snapshots_first: bool,
    partitions: Vec<Vec<Change>>,
    /// How many more changes each partition has on disk.
    spilled: Vec<usize>,
    held: usize,
    most_held: usize,
    /// Whether each batch comes after the snapshots, and where it stands.
    batches: Vec<(bool, Position)>,
    /// Times decide the order only if every change after the snapshots has one.
    is_timed: bool,
    deletions: Vec<Change>,
}

/// The same, once the order of the batches is known.
pub(crate) struct OrderedChanges {
    log: ChangeLog,
    batch_ranks: Vec<u32>,
    /// The last time that each deleted account was deleted.
    pub(crate) deleted: HashMap<u32, Order>,
}

impl ChangeLog {
    /// Keeps up to `memory` bytes, and spills the rest into `folder`.
    pub(crate) fn new(folder: &Path, memory: usize, snapshots_first: bool) -> Self {
        Self {
            folder: folder.to_owned(),
            snapshots_first,
            partitions: vec![Vec::new(); PARTITIONS],
            spilled: vec![0; PARTITIONS],
            held: 0,
            // A vector may have twice the room that it uses.
            most_held: memory / size_of::<Change>() / 2,
            batches: Vec::new(),
            is_timed: true,
            deletions: Vec::new(),
        }
    }

    /// Adds a batch. `users` holds two provisional numbers for each change: its user's and its followee's.
    pub(crate) fn add(&mut self, position: Position, changes: &[FollowChange], users: &[u32]) -> Result<()> {
        let Some(first) = changes.first() else { return Ok(()) };
        let goes_first = self.snapshots_first && first.timing == Timing::Snapshot;
        let batch = self.batches.len() as u32;
        self.batches.push((!goes_first, position));
        for (row, (change, &[follower, followee])) in (0..).zip(changes.iter().zip(users.as_chunks().0)) {
            let time = if let Timing::At(time) = change.timing { Some(time) } else { None };
            self.is_timed &= goes_first || time.is_some();
            let time = time.unwrap_or(Micros::MIN);
            let numbered = |kind, record| Change { time, record, follower, followee, batch, row, kind };
            let change = match change.action {
                FollowAction::Follow(_, None) => numbered(FOLLOW, 0),
                FollowAction::Follow(_, Some(record)) => numbered(FOLLOW_WITH_RECORD, record.0),
                FollowAction::Unfollow(_) => numbered(UNFOLLOW, 0),
                FollowAction::DeleteRecord(record) => numbered(DELETE_RECORD, record.0),
                FollowAction::DeleteAccount => {
                    self.deletions.push(numbered(UNFOLLOW, 0));
                    continue;
                }
            };
            self.partitions[follower as usize % PARTITIONS].push(change);
        }
        self.held += changes.len();
        if self.held > self.most_held { self.spill() } else { Ok(()) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Ends the reading.
    pub(crate) fn finish(self) -> OrderedChanges {
        let mut in_order = Vec::from_iter(0..self.batches.len());
        in_order.sort_unstable_by_key(|&batch| self.batches[batch]);
        let mut batch_ranks = vec![0; in_order.len()];
        (0..).zip(in_order).for_each(|(rank, batch)| batch_ranks[batch] = rank);
        let mut ordered = OrderedChanges { log: self, batch_ranks, deleted: HashMap::default() };
        for deletion in &ordered.log.deletions {
            let order = ordered.order(deletion);
            let last = ordered.deleted.entry(deletion.follower).or_insert(order);
            *last = order.max(*last);
        }
        ordered
    }

    fn spill(&mut self) -> Result<()> {
        for partition in 0..PARTITIONS {
            let (path, changes) = (self.spill_path(partition), &mut self.partitions[partition]);
            if !changes.is_empty() {
                let file = File::options().create(true).append(true).open(&path);
                file.and_then(|mut file| file.write_all(cast_slice(changes))).at(&path)?;
                self.spilled[partition] += changes.len();
                changes.clear();
            }
        }
        self.held = 0;
        Ok(())
    }

    fn spill_path(&self, partition: usize) -> PathBuf {
        self.folder.join(format!("changes-{partition:03}"))
    }
}

impl OrderedChanges {
    pub(crate) fn order(&self, change: &Change) -> Order {
        (if self.log.is_timed { change.time } else { 0 }, self.batch_ranks[change.batch as usize], change.row)
    }

    /// The changes of one partition's followers, in order. This deletes its spill, so it is called once.
    pub(crate) fn take(&self, partition: usize) -> Result<Vec<Change>> {
        let mut changes = vec![Change::zeroed(); self.log.spilled[partition]];
        if !changes.is_empty() {
            let path = self.log.spill_path(partition);
            File::open(&path).and_then(|mut file| file.read_exact(cast_slice_mut(&mut changes))).at(&path)?;
            fs::remove_file(&path).at(&path)?;
        }
        changes.extend_from_slice(&self.log.partitions[partition]);
        // Batches arrive nearly in order, which the stable sort makes use of.
        changes.sort_by_key(|change| self.order(change));
        Ok(changes)
    }
}
