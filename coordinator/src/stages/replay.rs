//! Replays cascades as they come: a batch to the shards, and their sum to the feature maths.
//!
//! The counting, the asking and the measuring each have a thread, so the workers are busy while posts are still
//! played, and while their last answers are summed.

use std::borrow::Borrow;
use std::sync::mpsc;

use groundswell_cascade::CompleteCascade;
use groundswell_core::{Error, Result, UserSet};
use groundswell_features::AdopterGraph;
use groundswell_rpc::on_threads_of;
use rayon::prelude::*;

use super::Context;

/// A batch is closed at this many adopters, or at this many pairs of them, which bounds its answer.
const ADOPTERS_IN_A_BATCH: usize = 1 << 16;
const PAIRS_IN_A_BATCH: usize = 1 << 26;
/// Batches that may wait while the workers answer.
const BATCHES_AHEAD: usize = 2;

/// Calls `produce` with a function that takes each cascade and a label of the caller's, and returns what `measure`
/// makes of each, in that order.
pub(super) fn replay<Label: Send, Cascade: Borrow<CompleteCascade> + Send, Measured: Send>(
    context: &Context,
    counted: Option<&UserSet>,
    measure: impl Fn(Label, Cascade, AdopterGraph) -> Measured + Sync,
    produce: impl FnOnce(&mut dyn FnMut(Label, Cascade) -> Result<()>) -> Result<()>,
) -> Result<Vec<Measured>> {
    let (asker, span) = (context.asker()?, tracing::Span::current());
    let (sender, batches) = mpsc::sync_channel::<Vec<(Label, Cascade)>>(BATCHES_AHEAD);
    let (answered, answers) = mpsc::sync_channel(0);
    let ask_all = move || {
        let _in_job = span.enter();
        batches.into_iter().try_for_each(|batch| {
            let adopters: Vec<_> = batch.iter().map(|(_, cascade)| &cascade.borrow().adopters[..]).collect();
            let answers = context.runtime.block_on(asker.boundaries(&adopters, counted));
            let failed = answers.is_err();
            answered.send((batch, answers)).ok().filter(|()| !failed)
        })
    };
    let measure_all = || {
        let mut all = Vec::new();
        for (batch, answers) in answers {
            let answered = batch.into_par_iter().zip(answers?);
            let measured =
                answered.map(|((label, cascade), answers)| Ok(measure(label, cascade, answers.sum()?)));
            all.extend(on_threads_of(&context.job_id, || measured.collect::<Result<Vec<_>>>())?);
        }
        Ok(all)
    };
    std::thread::scope(|scope| {
        scope.spawn(ask_all);
        let measuring = scope.spawn(measure_all);
        let produced = batch_up(produce, sender);
        // If a later step failed, the producer only knows that nobody took its batch.
        let measured = measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        produced.map(|()| measured)
    })
}

fn batch_up<Label, Cascade: Borrow<CompleteCascade>>(
    produce: impl FnOnce(&mut dyn FnMut(Label, Cascade) -> Result<()>) -> Result<()>,
    sender: mpsc::SyncSender<Vec<(Label, Cascade)>>,
) -> Result<()> {
    let send = |batch| sender.send(batch).map_err(|_| Error::Cancelled);
    let (mut batch, mut adopters, mut pairs) = (Vec::new(), 0, 0);
    produce(&mut |label, cascade| {
        adopters += cascade.borrow().adopters.len();
        pairs += cascade.borrow().adopters.len().pow(2);
        batch.push((label, cascade));
        if adopters < ADOPTERS_IN_A_BATCH && pairs < PAIRS_IN_A_BATCH {
            return Ok(());
        }
        (adopters, pairs) = (0, 0);
        send(std::mem::take(&mut batch))
    })?;
    if batch.is_empty() { Ok(()) } else { send(batch) }
}
