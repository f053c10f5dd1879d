//! The steps of a load, from files of follows and users to a stored graph.

use std::path::Path;

use groundswell_core::{Error, Names, Progress, Result};
use groundswell_input::{Options, Position, Source, Tally};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

use crate::partition::{EdgeBuffer, PARTITION_BITS, PARTITIONS, Partition, Partitions};
use crate::seal::{Seal, follower_bins};
use crate::users::Provisional;
use crate::{Graph, GraphSummary, Numbering, Users};

/// Fewer users than this may all be without follows by chance.
const TELLING_USERS: usize = 100;

/// How and where to load.
pub struct Load<'a> {
    /// An empty folder, for the spill and then for the graph.
    pub folder: &'a Path,
    /// How to read the files.
    pub options: &'a Options,
    /// Bytes of edges to hold at most. The users come on top of that.
    pub memory: usize,
    /// The graph gets more shards than this.
    pub workers: usize,
    /// Where to report.
    pub progress: &'a Progress,
}

/// Loads a graph. `users` is called once the follows are read, and gives the users files.
pub fn load(load: &Load, follows: Vec<Source>, users: impl FnOnce() -> Result<Vec<Source>>) -> Result<Graph> {
    let mut numbering = Numbering::new(&[], Provisional::new());
    let (partitions, follow_tally, self_follows) = read_follows(load, follows, &numbering)?;
    let kept_rows: u64 = partitions.iter().map(|partition| partition.rows as u64).sum();
    if kept_rows == 0 {
        return Err(Error::BadInput(
            "the follows hold no edge between two users; each row needs a follower and a followee".into(),
        ));
    }
    let sizes_after_follows = numbering.register().partition_sizes();
    let located = read_users(load, users()?, &numbering)?;
    located.check_against(&sizes_after_follows)?;

    let (mut users, renumbering) = Users::number(numbering.into_register(), &sizes_after_follows);
    let rows = located.batches.into_iter().flat_map(|(_, users, spellings)| users.into_iter().zip(spellings));
    users.locate(rows.map(|(user, spelling)| (renumbering[user as usize], spelling)), &located.spellings);

    let Load { folder, workers, progress, memory, .. } = *load;
    let seal =
        Seal { folder, users: &users, renumbering: &renumbering, workers, memory: memory / 2, progress };
    let (shards, follower_counts) = seal.all(partitions)?;

    let edges = follower_counts.iter().map(|&count| u64::from(count)).sum();
    let summary = GraphSummary {
        fingerprint: String::new(),
        rows: follow_tally.rows,
        bad_rows: follow_tally.bad_rows + located.tally.bad_rows,
        repeats: kept_rows - edges,
        self_follows,
        users: users.count().into(),
        edges,
        follower_bins: follower_bins(&follower_counts),
    };
    Graph::store(folder, users, shards, summary)
}

/// Returns the partitions, and the count of self-follows that were left out of them.
fn read_follows(
    load: &Load,
    sources: Vec<Source>,
    numbering: &Numbering<Provisional>,
) -> Result<(Vec<Partition>, Tally, u64)> {
    let partitions = Partitions::new(load.folder, load.memory / 2);
    let threads = ThreadLocal::<Mutex<(EdgeBuffer, Vec<u32>, Vec<u32>)>>::new();
    let tally = groundswell_input::read_follows(sources, load.options, load.progress, &|batch| {
        let (buffer, followers, followees) = &mut *threads.get_or_default().lock();
        numbering.number(&batch.followers, followers, |users, index| users.add(batch.followers[index]));
        numbering.number(&batch.followees, followees, |users, index| users.add(batch.followees[index]));
        partitions.add(buffer, followers, followees)
    })?;
    let buffers: Vec<EdgeBuffer> = threads.into_iter().map(|thread| thread.into_inner().0).collect();
    Ok((partitions.finish(&buffers), tally, buffers.iter().map(|buffer| buffer.self_follows).sum()))
}

/// The rows of the users files.
struct Located {
    /// In input order: provisional user numbers, and indices in `spellings`.
    batches: Vec<(Position, Vec<u32>, Vec<u32>)>,
    spellings: Names,
    tally: Tally,
}

impl Located {
    /// Fails if there are many users and the follows name none of them.
    fn check_against(&self, sizes_after_follows: &[usize]) -> Result<()> {
        let users = || self.batches.iter().flat_map(|(_, users, _)| users).map(|&user| user as usize);
        let is_in_follows = |user: usize| user >> PARTITION_BITS < sizes_after_follows[user % PARTITIONS];
        if users().count() < TELLING_USERS || users().any(is_in_follows) {
            return Ok(());
        }
        Err(Error::BadInput(
            "all users of the users file are missing from the graph; it and the follows must name users the same \
             way, such as both by id or both by handle"
                .into(),
        ))
    }
}

fn read_users(load: &Load, sources: Vec<Source>, numbering: &Numbering<Provisional>) -> Result<Located> {
    let spellings = Numbering::new(&[], Names::default());
    let batches = Mutex::new(Vec::new());
    let tally = groundswell_input::read_users(sources, load.options, load.progress, &|batch| {
        let (mut users, mut geographies) = (Vec::new(), Vec::new());
        numbering.number(&batch.users, &mut users, |users, index| users.add(batch.users[index]));
        spellings.number_texts(&batch.geographies, &mut geographies);
        batches.lock().push((batch.position, users, geographies));
        Ok(())
    })?;
    let mut batches = batches.into_inner();
    batches.sort_unstable_by_key(|(position, ..)| *position);
    Ok(Located { batches, spellings: spellings.into_register(), tally })
}
