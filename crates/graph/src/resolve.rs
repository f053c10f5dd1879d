//! Turns ordered changes into edges to add and to remove, and writes the new graph's record keys.

use std::path::Path;

use foldhash::HashSet;
use groundswell_core::{Progress, Result, Unit, UserId};
use parking_lot::Mutex;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use crate::base::Base;
use crate::changes::OrderedChanges;
use crate::edit::{EDIT_KINDS, Edit};
use crate::history::{ChangeCounts, Edge, History};
use crate::partition::{EdgeBuffer, PARTITIONS, Partition, Partitions};
use crate::records::{Record, RecordWriter};

/// What resolving needs.
pub(crate) struct Resolve<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) changes: &'a OrderedChanges,
    pub(crate) base: Option<&'a Base<'a>>,
    /// The final number for each provisional one.
    pub(crate) renumbering: &'a [UserId],
    pub(crate) memory: usize,
    pub(crate) progress: &'a Progress,
}

impl Resolve<'_> {
    /// Returns, for each partition of followees, its edges under each kind of [`Edit`].
    pub(crate) fn edits(&self, records: &mut RecordWriter) -> Result<(Vec<Vec<Partition>>, ChangeCounts)> {
        self.progress.begin("applying changes", Unit::Items, Some(PARTITIONS as u64));
        let edits =
            EDIT_KINDS.map(|kind| Partitions::new(self.folder, kind.name(), self.memory / EDIT_KINDS.len()));
        let buffers = EDIT_KINDS.map(|_| ThreadLocal::<Mutex<EdgeBuffer>>::new());
        let add = |kind: Edit, (follower, followee): Edge| {
            let buffer = &mut buffers[kind as usize].get_or_default().lock();
            edits[kind as usize].add(buffer, &[follower], &[followee])
        };
        let mut counts = ChangeCounts::default();
        // A few partitions at a time, since their records are held until those before them are written.
        for group in Vec::from_iter(0..PARTITIONS).chunks(2 * rayon::current_num_threads()) {
            let resolved = group.par_iter().map(|&partition| self.play_partition(partition, add));
            for (kept, counted) in resolved.collect::<Result<Vec<_>>>()? {
                records.append(&kept)?;
                counts += counted;
                self.progress.advance(1)?;
            }
        }
        let mut by_partition = Vec::from_iter((0..PARTITIONS).map(|_| Vec::new()));
        for (partitions, buffers) in edits.into_iter().zip(buffers) {
            let finished = partitions.finish(&Vec::from_iter(buffers.into_iter().map(Mutex::into_inner)));
            by_partition.iter_mut().zip(finished).for_each(|(edits, partition)| edits.push(partition));
        }
        Ok((by_partition, counts))
    }

    /// Plays one partition of followers, and returns their records under the final numbers.
    fn play_partition(
        &self,
        partition: usize,
        add: impl Fn(Edit, Edge) -> Result<()>,
    ) -> Result<(Vec<Record>, ChangeCounts)> {
        let changes = self.changes.take(partition)?;
        let deleted_at = |(follower, followee): Edge| {
            self.changes.deleted.get(&follower).max(self.changes.deleted.get(&followee)).copied()
        };
        let (mut history, mut records) = (History::default(), Vec::new());
        history.edges.reserve(changes.len());
        let mut changed_followers = None;
        for record in self.base.iter().flat_map(|base| base.records(partition)) {
            let edge = (record.follower, record.followee);
            let changed = changed_followers
                .get_or_insert_with(|| HashSet::from_iter(changes.iter().map(|change| change.follower)));
            if changed.contains(&record.follower) {
                history.restore(edge, record.key, deleted_at(edge).is_some());
            } else if deleted_at(edge).is_none() {
                records.push(record);
            }
        }
        for change in &changes {
            let order = Some(self.changes.order(change));
            history.apply(change.follower, change.action(), |edge| order < deleted_at(edge));
        }
        for (&(follower, followee), edge) in &history.edges {
            if edge.began_with_unfollow {
                add(Edit::Unfollow, (follower, followee))?;
            }
            match edge.stands {
                Some(true) => add(Edit::Follow, (follower, followee))?,
                Some(false) if !edge.began_with_unfollow => {
                    add(Edit::FollowThenUnfollow, (follower, followee))?
                }
                _ => {}
            }
            records.extend(edge.records.iter().map(|&key| Record { follower, followee, key }));
        }
        for record in &mut records {
            record.follower = self.renumbering[record.follower as usize];
            record.followee = self.renumbering[record.followee as usize];
        }
        records.sort();
        Ok((records, history.counts))
    }
}
