//! The tasks that take jobs from the queue and run their stages, and the one that cleans up.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::Job;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_rpc::supervise;
use tracing::Instrument;

use super::queue::{Queue, StartedJob};
use super::status::QueueStatus;
use crate::catalog::GraphCatalog;
use crate::stages::{Context, Finished, Stage, publish};
use crate::{Core, blocking, disk};

/// A stage that was interrupted this many times is assumed to be what crashes the coordinator.
const MAX_STARTS: u32 = 10;

const CLEAN_UP_EVERY: Duration = Duration::from_secs(2);

pub(crate) fn start_running(core: &Arc<Core>) {
    for _ in 0..core.config.running_jobs {
        supervise("job runner", tokio::spawn(run_jobs(core.clone())));
    }
    supervise("board starter", tokio::spawn(start_boards(core.clone())));
    supervise("cleanup", tokio::spawn(clean_up(core.clone())));
}

async fn run_jobs(core: Arc<Core>) {
    let mut status = core.jobs.status();
    while status.wait_for(|status| !status.waiting.is_empty()).await.is_ok() && !core.draining.is_cancelled()
    {
        let started = match core.jobs.queue.call(Queue::next).await {
            Ok(Some(started)) => started,
            Ok(None) => {
                // The jobs that wait may start only once another has ended.
                status.changed().await.ok();
                continue;
            }
            Err(error) => return tracing::error!(%error, "cannot start a job"),
        };
        run_and_finish(core.clone(), started).await;
    }
}

/// Each board gets a task of its own, so that it takes no runner from the jobs that end.
async fn start_boards(core: Arc<Core>) {
    let mut status = core.jobs.status();
    while status.wait_for(QueueStatus::has_board_to_start).await.is_ok() && !core.draining.is_cancelled() {
        match core.jobs.queue.call(Queue::next_board).await {
            Ok(Some(started)) => supervise("board", tokio::spawn(run_and_finish(core.clone(), started))),
            Ok(None) => {}
            Err(error) => return tracing::error!(%error, "cannot start a board"),
        }
    }
}

/// Runs a job, and records how it ended. A drain suspends a board, and a job that is still waiting for its memory.
async fn run_and_finish(core: Arc<Core>, StartedJob { record, memory, progress }: StartedJob) {
    let Job { id, board, .. } = record.job.clone().unwrap_or_default();
    let run = async {
        let granted = core.draining.run_until_cancelled(memory.wait(&progress)).await;
        // A drain stops the boards, so it may be the very reason that the memory was granted.
        let outcome = match granted.filter(|_| !core.draining.is_cancelled())? {
            Ok(bytes) => run_stages(&core, record, &progress, bytes).await,
            Err(cancelled) => Err(cancelled),
        };
        let is_stopped_board = !board.is_empty() && core.draining.is_cancelled();
        (!is_stopped_board).then_some(outcome)
    };
    let outcome = run.instrument(tracing::info_span!("job", job = id)).await;
    drop(memory);
    let Some(outcome) = outcome else { return core.jobs.queue.call(move |queue| queue.suspend(&id)).await };
    if let Err(error) = core.jobs.queue.call(move |queue| queue.finish(&id, outcome)).await {
        tracing::error!(%error, "cannot record the end of a job");
    }
    core.catalog.call(GraphCatalog::sweep).await;
}

async fn run_stages(core: &Arc<Core>, record: JobRecord, progress: &Progress, memory: usize) -> Result<()> {
    if record.starts > MAX_STARTS {
        return Err(Error::Internal(format!(
            "the coordinator stopped {MAX_STARTS} times during one stage of this job; if it ran out of memory, \
             lower its --memory"
        )));
    }
    let unknown_kind = || Error::Internal("this release does not know the job's kind".into());
    let kind = Arc::new(record.spec.and_then(|spec| spec.kind).ok_or_else(unknown_kind)?);
    let job = record.job.unwrap_or_default();
    // The stages are taken from the journal, since the release that planned the job may have had other stages.
    let remaining = job.stages.iter().skip(job.stages_done as usize).map(|name| Stage::named(name));
    for stage in remaining.collect::<Result<Vec<_>>>()? {
        let (kind, id) = (kind.clone(), job.id.clone());
        let mut context = Context::new(core.clone(), id.clone(), progress.clone(), memory);
        context.scratch = core.jobs.journal.job_folder(&id).join("scratch");
        context.out = context.scratch.join("out");
        context.results = core.jobs.journal.results(&id);
        context.publish_to.clone_from(&job.publish_to);
        context.set_graph(core.jobs.graph_of(id.clone()).await);
        let (finished, files) = blocking(move || run_stage(&context, stage, &kind)).await?;
        let Finished { output, graph: loaded } = finished;
        core.jobs.queue.call(move |queue| queue.finish_stage(&id, loaded, &output, files)).await?;
    }
    Ok(())
}

/// Runs a stage in an empty scratch folder, and moves the files that it wrote among the job's results.
fn run_stage(context: &Context, stage: Stage, kind: &Kind) -> Result<(Finished, Vec<String>)> {
    let (core, began) = (&context.core, Instant::now());
    tracing::info!(stage = stage.name(), "starting a stage");
    disk::remove_folder(&context.scratch);
    let run = || {
        fs::create_dir_all(&context.out).at(&context.out)?;
        let finished = context.finish_reading(context.on_own_threads(|| stage.run(context, kind)))?;
        Ok((finished, disk::move_files(&context.out, &context.results, core.config.is_durable())?))
    };
    let outcome = run().map_err(|error| publish::publish_partial_results(context, error));
    disk::remove_folder(&context.scratch);
    metrics::histogram!("groundswell_stage_seconds", "stage" => stage.name()).record(began.elapsed());
    outcome
}

/// It ends with the drain, since a command may then remove its coordinator's folder and go on running.
async fn clean_up(core: Arc<Core>) {
    while core.draining.run_until_cancelled(tokio::time::sleep(CLEAN_UP_EVERY)).await.is_some() {
        if let Err(error) = core.jobs.queue.call(Queue::expire).await {
            tracing::warn!(%error, "cannot expire jobs");
        }
        core.catalog.call(GraphCatalog::sweep).await;
        metrics::gauge!("groundswell_disk_free_bytes").set(core.jobs.store().free_bytes() as f64);
    }
}
