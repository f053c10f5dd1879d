//! The steps of a load or an update, from follows and users to a stored graph.

use std::path::Path;

use groundswell_core::{Error, Key, Progress, Result};
use groundswell_input::{FollowBatch, Options, Sink, Source, Tally, read_follows};

use crate::base::Base;
use crate::edit::EditedUsers;
use crate::history::ChangeCounts;
use crate::intake::{FollowIntake, Follows, UserRows};
use crate::records::RecordWriter;
use crate::resolve::Resolve;
use crate::seal::{Seal, follower_bins};
use crate::users::Provisional;
use crate::{Graph, GraphSummary, Numbering, Users};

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
    let graph = load_batches(load, |sink| read_follows(follows, load.options, load.progress, sink), users)?;
    if graph.manifest.summary.edges == 0 {
        return Err(Error::BadInput(
            "the follows hold no edge between two users; each row needs a follower and a followee".into(),
        ));
    }
    Ok(graph)
}

/// Loads the follows that `follows` hands to its sink, of which there may be none.
pub fn load_batches(
    load: &Load,
    follows: impl FnOnce(Sink<'_, FollowBatch>) -> Result<Tally>,
    users: impl FnOnce() -> Result<Vec<Source>>,
) -> Result<Graph> {
    build(load, None, follows, users)
}

/// Makes the graph that `base`, whose files are in `base_folder`, becomes through some changes. Its summary
/// counts the rows of both. With `known_users_only`, it leaves out the follows of and by users whom `base` lacks.
pub fn update(
    load: &Load,
    base: &Graph,
    base_folder: &Path,
    changes: Vec<Source>,
    users: impl FnOnce() -> Result<Vec<Source>>,
    known_users_only: bool,
) -> Result<Graph> {
    let options = Options { id_case: base.id_case, ..load.options.clone() };
    let follows = |sink: Sink<'_, FollowBatch>| {
        read_follows(changes, &options, load.progress, &|batch| match known_users_only {
            true => sink(&among(&base.users, batch)),
            false => sink(batch),
        })
    };
    build(load, Some((base, base_folder)), follows, users)
}

/// The rows of a batch that name nobody but `users`.
fn among(users: &Users, batch: &FollowBatch) -> FollowBatch {
    let are_known = |named: [Option<Key>; 2]| named.into_iter().flatten().all(|it| users.find(it).is_some());
    let edges = batch.followers.iter().copied().zip(batch.followees.iter().copied());
    let (followers, followees) = edges.filter(|&(a, b)| are_known([Some(a), Some(b)])).unzip();
    let changes = batch.changes.iter().filter(|it| are_known([Some(it.user), it.action.followee()]));
    FollowBatch { position: batch.position, followers, followees, changes: changes.copied().collect() }
}

fn build(
    load: &Load,
    base: Option<(&Graph, &Path)>,
    follows: impl FnOnce(Sink<'_, FollowBatch>) -> Result<Tally>,
    users: impl FnOnce() -> Result<Vec<Source>>,
) -> Result<Graph> {
    let Load { folder, options, workers, progress, memory } = *load;
    let id_case = base.map_or(options.id_case, |(graph, _)| graph.id_case);
    let options = &Options { id_case, ..options.clone() };
    let mut numbering = Numbering::new(&[], Provisional::new());
    let mut base = base.map(|(graph, folder)| Base::open(graph, folder, &numbering)).transpose()?;
    let intake = FollowIntake::new(&numbering, folder, memory, base.is_some());
    let follow_tally = follows(&|batch| intake.add(batch))?;
    let Follows { snapshot, self_follows, changes } = intake.finish();
    let snapshot_rows: u64 = snapshot.iter().map(|partition| partition.rows as u64).sum();

    let sizes_after_follows = numbering.register().partition_sizes();
    let known_geographies = base.as_ref().map_or(&[][..], |base| &base.graph.users.geography_names);
    let user_rows = UserRows::read(users()?, options, progress, &numbering, known_geographies)?;
    if snapshot_rows > 0 || !changes.is_empty() {
        user_rows.check_against(&sizes_after_follows)?;
    }

    let (mut users, renumbering) = Users::number(numbering.into_register(), &sizes_after_follows);
    base.iter_mut().for_each(|base| base.renumber(&renumbering, users.count()));
    let (base, renumbering) = (base.as_ref(), &renumbering[..]);
    let rows = base.into_iter().flat_map(Base::geographies).chain(user_rows.rows());
    let moved = users
        .locate(rows.map(|(user, spelling)| (renumbering[user as usize], spelling)), &user_rows.spellings);
    // An update is meant to move users.
    if moved > 0 && base.is_none() {
        options.notes.warn_of_repeated_users(moved as u64);
    }

    let mut records = RecordWriter::new(folder);
    let (mut edits, mut counts, mut edited, mut deleted_accounts) =
        (Vec::new(), ChangeCounts::default(), None, 0);
    if base.is_some() || !changes.is_empty() {
        let changes = &changes.finish();
        (edits, counts) = Resolve { folder, changes, base, renumbering, memory: memory / 4, progress }
            .edits(&mut records)?;
        let deleted = changes.deleted.keys().map(|&user| renumbering[user as usize]);
        (edited, deleted_accounts) =
            (Some(EditedUsers::new(users.count(), deleted)), changes.deleted.len() as u64);
    }

    let edited = edited.as_ref();
    let seal =
        Seal { folder, users: &users, renumbering, base, edited, workers, memory: memory / 2, progress };
    let sealed = seal.write_shards(snapshot, edits)?;
    counts += sealed.counts;
    let user_count = edited.map_or(users.count(), |edited| users.set_in_follows(edited.with_edges()));

    let before = base.map(|base| base.graph.manifest.summary.clone()).unwrap_or_default();
    let summary = GraphSummary {
        fingerprint: String::new(),
        rows: before.rows + follow_tally.rows,
        bad_rows: before.bad_rows + follow_tally.bad_rows + user_rows.tally.bad_rows,
        repeats: before.repeats + counts.repeats,
        self_follows: before.self_follows + self_follows + counts.self_follows,
        unfollows: before.unfollows + counts.unfollows,
        unmatched_unfollows: before.unmatched_unfollows + counts.unmatched_unfollows,
        deleted_accounts: before.deleted_accounts + deleted_accounts,
        record_keys: records.count,
        users: user_count.into(),
        edges: sealed.follower_counts.iter().map(|&count| u64::from(count)).sum(),
        follower_bins: follower_bins(&sealed.follower_counts, users.count() - user_count),
    };
    Graph::store(folder, users, id_case, sealed.shards, records.finish()?, summary)
}
