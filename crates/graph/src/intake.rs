//! Takes in the rows of follows and users, and gives their users provisional numbers.

use std::path::Path;

use groundswell_core::{Error, Key, Names, Progress, Result};
use groundswell_input::{FollowAction, FollowBatch, FollowChange, Options, Position, Source, Tally, Timing};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

use crate::changes::ChangeLog;
use crate::numbering::Numbering;
use crate::partition::{EdgeBuffer, PARTITION_BITS, PARTITIONS, Partition, Partitions};
use crate::users::Provisional;

/// Fewer users than this may all be without follows by chance.
const MIN_SAMPLE_USERS: usize = 100;

/// One thread's waiting edges, and the numbers of its batch's followers and followees.
type ThreadBuffers = (EdgeBuffer, Vec<u32>, Vec<u32>);

/// Takes batches of follows from many threads.
pub(crate) struct FollowIntake<'a> {
    numbering: &'a Numbering<Provisional>,
    /// In an update, plain rows are changes like any other. In a load they are a snapshot, and need no order.
    is_update: bool,
    snapshot: Partitions,
    threads: ThreadLocal<Mutex<ThreadBuffers>>,
    changes: Mutex<ChangeLog>,
}

/// All rows of follows.
pub(crate) struct Follows {
    /// The plain rows of a load, by their followee's partition.
    pub(crate) snapshot: Vec<Partition>,
    /// The self-follows that were left out of those.
    pub(crate) self_follows: u64,
    pub(crate) changes: ChangeLog,
}

impl<'a> FollowIntake<'a> {
    pub(crate) fn new(
        numbering: &'a Numbering<Provisional>,
        folder: &Path,
        memory: usize,
        is_update: bool,
    ) -> Self {
        Self {
            numbering,
            is_update,
            snapshot: Partitions::new(folder, "partition", memory / 2),
            threads: ThreadLocal::new(),
            changes: Mutex::new(ChangeLog::new(folder, memory / 4, !is_update)),
        }
    }

    pub(crate) fn add(&self, batch: &FollowBatch) -> Result<()> {
        if !batch.changes.is_empty() {
            return self.add_changes(batch.position, &batch.changes);
        }
        if self.is_update {
            let changes = batch.followers.iter().zip(&batch.followees).map(|(&user, &followee)| {
                FollowChange { user, action: FollowAction::Follow(followee, None), timing: Timing::Snapshot }
            });
            return self.add_changes(batch.position, &Vec::from_iter(changes));
        }
        let (buffer, followers, followees) = &mut *self.threads.get_or_default().lock();
        self.numbering.number_users(&batch.followers, followers);
        self.numbering.number_users(&batch.followees, followees);
        self.snapshot.add(buffer, followers, followees)
    }

    fn add_changes(&self, position: Position, changes: &[FollowChange]) -> Result<()> {
        let ends = |change: &FollowChange| [change.user, change.action.followee().unwrap_or(change.user)];
        let (keys, mut users): (Vec<Key>, _) = (changes.iter().flat_map(ends).collect(), Vec::new());
        self.numbering.number_users(&keys, &mut users);
        self.changes.lock().add(position, changes, &users)
    }

    pub(crate) fn finish(self) -> Follows {
        let buffers: Vec<EdgeBuffer> = self.threads.into_iter().map(|thread| thread.into_inner().0).collect();
        Follows {
            snapshot: self.snapshot.finish(&buffers),
            self_follows: buffers.iter().map(|buffer| buffer.self_follows).sum(),
            changes: self.changes.into_inner(),
        }
    }
}

/// The rows of the users files.
pub(crate) struct UserRows {
    /// In input order: provisional user numbers, and indices in `spellings`.
    batches: Vec<(Position, Vec<u32>, Vec<u32>)>,
    /// The `known` geographies, and then those of the files.
    pub(crate) spellings: Names,
    pub(crate) tally: Tally,
}

impl UserRows {
    pub(crate) fn read(
        sources: Vec<Source>,
        options: &Options,
        progress: &Progress,
        numbering: &Numbering<Provisional>,
        known: &[String],
    ) -> Result<Self> {
        let mut names = Names::default();
        known.iter().for_each(|name| _ = names.add(name));
        let spellings =
            Numbering::new(&Vec::from_iter(known.iter().map(|name| Key::text(name.as_bytes()))), names);
        let batches = Mutex::new(Vec::new());
        let tally = groundswell_input::read_users(sources, options, progress, &|batch| {
            let (mut users, mut geographies) = (Vec::new(), Vec::new());
            numbering.number_users(&batch.users, &mut users);
            spellings.number_texts(&batch.geographies, &mut geographies);
            batches.lock().push((batch.position, users, geographies));
            Ok(())
        })?;
        let mut batches = batches.into_inner();
        batches.sort_unstable_by_key(|(position, ..)| *position);
        Ok(Self { batches, spellings: spellings.into_register(), tally })
    }

    /// Each row's provisional user number, and its index in `spellings`.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u32, u32)> {
        self.batches
            .iter()
            .flat_map(|(_, users, spellings)| users.iter().copied().zip(spellings.iter().copied()))
    }

    /// Fails if there are many users and the follows name none of them.
    pub(crate) fn check_against(&self, sizes_after_follows: &[usize]) -> Result<()> {
        let users = || self.rows().map(|(user, _)| user as usize);
        let is_in_follows = |user: usize| user >> PARTITION_BITS < sizes_after_follows[user % PARTITIONS];
        if users().count() < MIN_SAMPLE_USERS || users().any(is_in_follows) {
            return Ok(());
        }
        Err(Error::BadInput(
            "all users of the users file are missing from the graph; it and the follows must name users the same \
             way, such as both by id or both by handle"
                .into(),
        ))
    }
}
