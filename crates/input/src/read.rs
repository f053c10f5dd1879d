//! Drives the reading. Threads take a file each, and join another's once no file is left.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use groundswell_core::{Error, Progress, Result};
use rayon::prelude::*;

use crate::columns::check_given_names;
use crate::formats::weng::interaction_kind;
use crate::input::{Failure, Input, Workspace};
use crate::joins::{bluesky, weng};
use crate::lock::lock;
use crate::output::Output;
use crate::{FollowBatch, Format, Kind, Options, PostBatch, Sink, Source, Tally, UserBatch};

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
    let (events, interactions) = (bluesky::Posts::default(), Mutex::new(Vec::new()));
    let consume = |format, output: &mut Output| match format {
        Format::Bluesky => events.hold(output, options),
        _ => sink(&output.posts),
    };
    // Weng's retweets and mentions come first, so that each post can be completed as it is read.
    let (with_interactions, others) =
        numbered(sources).into_iter().partition(|(_, source)| interaction_kind(source.name()).is_some());
    let mut tally = read(with_interactions, Kind::Posts, options, progress, &|format, output| {
        lock(&interactions).append(&mut output.links.interactions);
        consume(format, output)
    })?;
    let interactions = weng::Interactions::new(std::mem::take(&mut lock(&interactions)));
    tally += read(others, Kind::Posts, options, progress, &|format, output| {
        if format == Format::Weng {
            interactions.apply(&mut output.posts);
        }
        consume(format, output)
    })?;
    tally.unmatched += interactions.unmatched();
    tally.unresolved_reposts += events.release(options, progress, sink)?;
    Ok(tally)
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

/// Reads an endless stream of posts in order, handing each batch over as soon as its lines have arrived,
/// with what its lines held.
pub fn follow_posts(
    source: Source,
    options: &Options,
    progress: &Progress,
    sink: &mut dyn FnMut(&PostBatch, Tally) -> Result<()>,
) -> Result<Tally> {
    check_given_names(options).map_err(Error::BadInput)?;
    let (input, _) = Input::open(source.open(options, progress)?, &[Kind::Posts], options, true)?;
    let (mut workspace, recent) = (Workspace::default(), options.recent_posts.clone().unwrap_or_default());
    workspace.output.skip_bad_rows = options.skip_bad_rows;
    let drained = input.drain(0, &mut workspace, progress, &mut |output| {
        if input.format() == Format::Bluesky {
            output.tally.unresolved_reposts += recent.resolve(&mut output.posts, &output.links.originals);
        }
        sink(&output.posts, output.tally)
    });
    drained.map_err(|(_, error)| error)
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
    check_given_names(options).map_err(Error::BadInput)?;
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
    let outcomes = on_every_thread(|| {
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
        let (input, _) =
            Input::open(source.open(self.options, self.progress)?, &[self.kind], self.options, false)?;
        let drain = || {
            let mut workspace = lock(&self.idle_workspaces).pop().unwrap_or_default();
            workspace.output.skip_bad_rows = self.options.skip_bad_rows;
            let drained = input.drain(index as u32, &mut workspace, self.progress, &mut |output| {
                check_still_wanted()?;
                (self.consumer)(input.format(), output)
            });
            lock(&self.idle_workspaces).push(workspace);
            drained
        };
        if input.is_short() { drain() } else { on_every_thread(drain) }.map_err(|(_, error)| error)
    }
}

/// Offers `work` to every thread, and gives the sum of the tallies or the earliest failure.
fn on_every_thread(work: impl Fn() -> Result<Tally, Failure> + Sync) -> Result<Tally, Failure> {
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let mut outcomes: Vec<_> = threads.map(|_| work()).collect();
    outcomes.sort_by_key(|outcome| outcome.as_ref().err().map(|(place, _)| *place));
    outcomes.into_iter().try_fold(Tally::default(), |mut sum, tally| {
        sum += tally?;
        Ok(sum)
    })
}
