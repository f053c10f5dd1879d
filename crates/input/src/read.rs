//! Reads sources on all threads. Each thread takes a file of its own, and helps with another's once none is left.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use groundswell_core::{Error, Progress, Result, count};
use rayon::prelude::*;

use crate::fields::check_given_names;
use crate::formats::weng::interaction_kind;
use crate::input::{Failure, Input, Workspace};
use crate::joins::posts::{FileJoin, StreamJoin};
use crate::joins::weng;
use crate::lock::lock;
use crate::output::Output;
use crate::references::ReferenceCheck;
use crate::{FollowBatch, Format, Kind, Options, Position, PostBatch, Sink, Source, Tally, UserBatch};

/// The batch numbers that each file of an archive has to itself.
const BATCHES_PER_MEMBER: u64 = 1 << 44;

/// Reads follows. `sink` is called from many threads, in any order.
pub fn read_follows(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: Sink<'_, FollowBatch>,
) -> Result<Tally> {
    read(numbered(sources), Kind::Follows, options, progress, &|_, output| sink(&output.follows))
}

/// Reads posts. `sink` is called from many threads, in any order.
pub fn read_posts(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: Sink<'_, PostBatch>,
) -> Result<Tally> {
    let (join, check, interactions) =
        (FileJoin::default(), ReferenceCheck::default(), Mutex::new(Vec::new()));
    let sink = &|batch: &PostBatch| {
        check.add(batch);
        sink(batch)
    };
    // Weng's retweets and mentions come first, so that each post can be completed as it is read.
    let (with_interactions, others) =
        numbered(sources).into_iter().partition(|(_, source)| interaction_kind(source.name()).is_some());
    let mut tally = read(with_interactions, Kind::Posts, options, progress, &|_, output| {
        lock(&interactions).append(&mut output.links.interactions);
        join.add(output, options, sink)
    })?;
    let interactions = weng::Interactions::new(std::mem::take(&mut lock(&interactions)));
    tally += read(others, Kind::Posts, options, progress, &|format, output| {
        if !output.links.interactions.is_empty() {
            let cause = "timelines of retweets and mentions cannot be read from an archive; unpack it";
            return Err(Error::BadInput(cause.to_owned()));
        }
        if format == Format::Weng {
            interactions.apply(&mut output.posts);
        }
        join.add(output, options, sink)
    })?;
    tally.unmatched += interactions.unmatched();
    tally.unresolved_reposts += join.finish(options, progress, sink)?;
    report(tally, &check, options);
    Ok(tally)
}

/// Warns about the posts that were skipped or may be incomplete.
fn report(tally: Tally, check: &ReferenceCheck, options: &Options) {
    let counted = [
        (tally.cut_short, "cut short, and may lack hashtags"),
        (tally.without_author, "skipped for lack of an author"),
        (tally.restricted, "skipped for coming from a limited or suspended account"),
        (tally.resent, "skipped as an account's resent history"),
    ];
    for (posts, what) in counted.into_iter().filter(|(posts, _)| *posts > 0) {
        options.notes.warn(format!(
            "{} {} {what}.",
            count(posts),
            if posts == 1 { "post is" } else { "posts are" }
        ));
    }
    check.report(&options.notes);
}

/// Reads users. `sink` is called from many threads, in any order.
pub fn read_users(
    sources: Vec<Source>,
    options: &Options,
    progress: &Progress,
    sink: Sink<'_, UserBatch>,
) -> Result<Tally> {
    read(numbered(sources), Kind::Users, options, progress, &|_, output| sink(&output.users))
}

/// Reads an endless stream of posts in order. `sink` gets each batch, with its counts, as soon as its lines arrive.
pub fn follow_posts(
    source: Source,
    options: &Options,
    progress: &Progress,
    sink: &mut dyn FnMut(&PostBatch, Tally) -> Result<()>,
) -> Result<Tally> {
    check_given_names(options)?;
    let (mut join, check, mut tally) =
        (StreamJoin::new(options), ReferenceCheck::default(), Tally::default());
    let mut workspace = Workspace::default();
    workspace.output.id_case = options.id_case;
    let followed = for_each_input(source, &[Kind::Posts], options, progress, true, &mut |input, _| {
        let drained = input.drain(Position::default(), &mut workspace, progress, &mut |output| {
            join.complete(output);
            check.add(&output.posts);
            tally += output.tally;
            sink(&output.posts, output.tally)
        });
        drained.map(drop).map_err(|(_, error)| error)
    });
    report(tally, &check, options);
    followed.map(|()| tally)
}

/// Calls `each` with a source's file, or with each file of an archive, and the layers around it. A workbook's sheets
/// that lack the columns are passed over, unless all do.
pub(crate) fn for_each_input(
    source: Source,
    kinds: &[Kind],
    options: &Options,
    progress: &Progress,
    is_live: bool,
    each: &mut dyn FnMut(Input, Vec<&'static str>) -> Result<()>,
) -> Result<()> {
    let (mut is_any_read, mut first_mismatch) = (false, None);
    source.for_each_file(options, progress, &mut |opened| {
        let (name, layers, is_sheet) = (opened.name.clone(), opened.layers.clone(), opened.is_sheet());
        match Input::open(opened, kinds, options, is_live)? {
            Ok(input) => {
                is_any_read = true;
                if let Some(table) = input.table() {
                    options.notes.add_file(&name, input.kind, table.mapping.to_string());
                }
                each(input, layers)
            }
            Err(mismatch) if is_sheet && mismatch.lacks_columns => {
                options.notes.add_file(&name, kinds[0], format!("ignored, since it holds no {}", kinds[0]));
                first_mismatch.get_or_insert(mismatch.error);
                Ok(())
            }
            Err(mismatch) => Err(mismatch.error),
        }
    })?;
    first_mismatch.filter(|_| !is_any_read).map_or(Ok(()), Err)
}

type SharedConsumer<'a> = &'a (dyn Fn(Format, &mut Output) -> Result<()> + Sync);

/// What the threads of one reading share.
struct Reading<'a> {
    kind: Kind,
    options: &'a Options,
    progress: &'a Progress,
    consumer: SharedConsumer<'a>,
    idle_workspaces: Mutex<Vec<Workspace>>,
    /// Files after this one need not be read, since its failure is the one to report.
    first_failed: AtomicUsize,
}

fn numbered(sources: Vec<Source>) -> Vec<(usize, Source)> {
    sources.into_iter().enumerate().collect()
}

fn read(
    sources: Vec<(usize, Source)>,
    kind: Kind,
    options: &Options,
    progress: &Progress,
    consumer: SharedConsumer<'_>,
) -> Result<Tally> {
    check_given_names(options)?;
    let reading = Reading {
        kind,
        options,
        progress,
        consumer,
        idle_workspaces: Mutex::default(),
        first_failed: AtomicUsize::new(usize::MAX),
    };
    // Files are started in order, as a program that fills several FIFOs in turn needs them to be.
    let queue = Mutex::new(sources.into_iter());
    let outcomes = on_every_thread(&|| {
        let mut tally = Tally::default();
        while let Some((index, source)) = { lock(&queue).next() } {
            tally += reading.read_file(index, source).map_err(|error| {
                reading.first_failed.fetch_min(index, Relaxed);
                (index as u64, error)
            })?;
        }
        Ok(tally)
    });
    outcomes.map_err(|(_, error)| error)
}

impl Reading<'_> {
    fn read_file(&self, index: usize, source: Source) -> Result<Tally> {
        let check_still_wanted =
            || if self.first_failed.load(Relaxed) < index { Err(Error::Cancelled) } else { Ok(()) };
        check_still_wanted()?;
        let (mut sum, mut start) = (Tally::default(), Position { file: index as u32, batch: 0 });
        for_each_input(source, &[self.kind], self.options, self.progress, false, &mut |input, _| {
            let consume = |output: &mut Output| {
                if let Some(names) = &self.options.user_names {
                    names.add(output);
                }
                check_still_wanted().and_then(|()| (self.consumer)(input.format(), output))
            };
            let drain = || {
                let mut workspace = lock(&self.idle_workspaces).pop().unwrap_or_default();
                workspace.output.id_case = self.options.id_case;
                workspace.output.spellings = self.options.user_names.as_ref().map(|_| Default::default());
                let drained = input.drain(start, &mut workspace, self.progress, &mut { consume });
                lock(&self.idle_workspaces).push(workspace);
                drained
            };
            let mut tally = if input.is_short() { drain() } else { on_every_thread(&drain) }
                .map_err(|(_, error)| error)?;
            input.finish(&mut tally, &mut Output::default(), &mut { consume })?;
            sum += tally;
            start.batch += BATCHES_PER_MEMBER;
            Ok(())
        })?;
        Ok(sum)
    }
}

/// Runs `work` once for each thread, and returns the sum of the tallies or the earliest failure.
fn on_every_thread(work: &(dyn Fn() -> Result<Tally, Failure> + Sync)) -> Result<Tally, Failure> {
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let mut outcomes: Vec<_> = threads.map(|_| work()).collect();
    outcomes.sort_by_key(|outcome| outcome.as_ref().err().map(|(position, _)| *position));
    outcomes.into_iter().try_fold(Tally::default(), |mut sum, tally| {
        sum += tally?;
        Ok(sum)
    })
}
