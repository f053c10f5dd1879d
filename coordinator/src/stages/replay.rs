//! Replays hashtags as they ripen: a batch to the shards, and their sum to the feature maths.
//!
//! The fold, the asking and the measuring each have a thread, so the workers are busy while posts are still
//! played, and while their last answers are summed.

use std::sync::mpsc;

use groundswell_cascade::CompleteCascade;
use groundswell_core::{Error, Result, UserSet};
use groundswell_features::AdopterGraph;
use rayon::prelude::*;

use super::Context;

/// A batch is closed at this many adopters, or at this many pairs of them, which bounds its answer.
pub(super) const ADOPTERS_IN_A_BATCH: usize = 1 << 16;
pub(super) const PAIRS_IN_A_BATCH: usize = 1 << 26;

/// Batches that may wait while the workers answer.
const BATCHES_AHEAD: usize = 2;

/// Calls `fold` with a function that takes each ripe hashtag, and returns what `measure` makes of each.
pub(super) fn replay<Measured: Send>(
    context: &Context,
    counted: Option<&UserSet>,
    measure: impl Fn(CompleteCascade, AdopterGraph) -> Measured + Sync,
    fold: impl FnOnce(&mut dyn FnMut(CompleteCascade) -> Result<()>) -> Result<()>,
) -> Result<Vec<Measured>> {
    let (asker, span) = (context.asker()?, tracing::Span::current());
    let (sender, batches) = mpsc::sync_channel::<Vec<CompleteCascade>>(BATCHES_AHEAD);
    let (answered, answers) = mpsc::sync_channel(0);
    let ask_all = move || {
        let _in_job = span.enter();
        batches.into_iter().try_for_each(|batch| {
            let adopters: Vec<_> = batch.iter().map(|ripe| &ripe.adopters[..]).collect();
            let answers = context.runtime.block_on(asker.boundaries(&adopters, counted));
            let failed = answers.is_err();
            answered.send((batch, answers)).ok().filter(|()| !failed)
        })
    };
    let measure_all = || {
        let mut all = Vec::new();
        for (batch, answers) in answers {
            let measured =
                batch.into_par_iter().zip(answers?).map(|(ripe, answers)| Ok(measure(ripe, answers.sum()?)));
            all.extend(measured.collect::<Result<Vec<_>>>()?);
        }
        Ok(all)
    };
    std::thread::scope(|scope| {
        scope.spawn(ask_all);
        let measuring = scope.spawn(measure_all);
        let folded = batch_up(fold, sender);
        // If a later step failed, the fold only knows that nobody took its batch.
        let measured = measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        folded.map(|()| measured)
    })
}

fn batch_up(
    fold: impl FnOnce(&mut dyn FnMut(CompleteCascade) -> Result<()>) -> Result<()>,
    sender: mpsc::SyncSender<Vec<CompleteCascade>>,
) -> Result<()> {
    let send = |batch| sender.send(batch).map_err(|_| Error::Cancelled);
    let (mut batch, mut adopters, mut pairs) = (Vec::new(), 0, 0);
    fold(&mut |ripe| {
        adopters += ripe.adopters.len();
        pairs += ripe.adopters.len().pow(2);
        batch.push(ripe);
        if adopters < ADOPTERS_IN_A_BATCH && pairs < PAIRS_IN_A_BATCH {
            return Ok(());
        }
        (adopters, pairs) = (0, 0);
        send(std::mem::take(&mut batch))
    })?;
    if batch.is_empty() { Ok(()) } else { send(batch) }
}
