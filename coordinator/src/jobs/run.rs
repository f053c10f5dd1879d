//! The tasks that take jobs from the queue and run their stages, and the one that cleans up.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Error, IoContext, Result};
use groundswell_proto::v1::Job;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_rpc::supervise;
use tracing::Instrument;

use super::queue::{Queue, StartedJob};
use super::status::QueueStatus;
use crate::catalog::GraphCatalog;
use crate::stages::{Context, Finished, Stage, publish};
use crate::{Core, blocking, disk};

/// A stage that was cut short this often is taken to be what kills the coordinator.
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

async fn run_and_finish(core: Arc<Core>, started: StartedJob) {
    let Job { id, board, .. } = started.record.job.clone().unwrap_or_default();
    let outcome = run(&core, &id, started).instrument(tracing::info_span!("job", job = id)).await;
    let was_waiting = outcome.is_err() && outcome == core.check_not_draining();
    if core.draining.is_cancelled() && (was_waiting || !board.is_empty()) {
        return core.jobs.queue.call(move |queue| queue.suspend(&id)).await;
    }
    if let Err(error) = core.jobs.queue.call(move |queue| queue.finish(&id, outcome)).await {
        tracing::error!(%error, "cannot record the end of a job");
    }
    core.catalog.call(GraphCatalog::sweep).await;
}

async fn run(
    core: &Arc<Core>,
    id: &str,
    StartedJob { record, memory: reservation, progress }: StartedJob,
) -> Result<()> {
    if record.starts > MAX_STARTS {
        return Err(Error::Internal(format!(
            "the coordinator stopped {MAX_STARTS} times during one stage of this job; if it ran out of memory, \
             lower its --memory"
        )));
    }
    let kind = record.spec.and_then(|spec| spec.kind);
    let kind =
        Arc::new(kind.ok_or_else(|| Error::Internal("this release does not know the job's kind".into()))?);
    let job = record.job.unwrap_or_default();
    let memory = reservation.wait(&progress, || core.check_not_draining()).await?;
    // The journalled names count, since the release that planned the job may have had other stages.
    let remaining = job.stages.iter().skip(job.stages_done as usize).map(|name| Stage::named(name));
    for stage in remaining.collect::<Result<Vec<_>>>()? {
        let job_folder = core.jobs.journal.job_folder(id);
        // A board moves on to newer versions of its graph, so nothing here may hold the first.
        let graph = core.jobs.graph_of(id.into()).await.filter(|_| job.board.is_empty());
        let context = Context {
            core: core.clone(),
            job_id: id.into(),
            progress: progress.clone(),
            graph,
            memory,
            scratch: job_folder.join("scratch"),
            out: job_folder.join("scratch/out"),
            results: core.jobs.journal.results(id),
            publish_to: job.publish_to.clone(),
            notes: Default::default(),
            open_inputs: Default::default(),
            runtime: tokio::runtime::Handle::current(),
        };
        let (kind, id) = (kind.clone(), id.to_owned());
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

async fn clean_up(core: Arc<Core>) {
    loop {
        tokio::time::sleep(CLEAN_UP_EVERY).await;
        if let Err(error) = core.jobs.queue.call(Queue::expire).await {
            tracing::warn!(%error, "cannot expire jobs");
        }
        core.catalog.call(GraphCatalog::sweep).await;
        metrics::gauge!("groundswell_disk_free_bytes").set(core.jobs.store().free_bytes() as f64);
    }
}
