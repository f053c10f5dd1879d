//! Checks a submission, so that what can be refused is refused before it waits in the queue.

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Job, JobSpec};
use prost::Message;

use crate::inputs::Uploads;
use crate::{Core, blocking, spec, stages};

const MAX_REQUEST_ID_BYTES: usize = 200;

/// Journals and queues a job, or finds the one that the same request made before.
pub(crate) async fn admit(
    core: &Arc<Core>,
    request_id: String,
    kind: Kind,
    publish_to: String,
) -> Result<Job> {
    if request_id.len() > MAX_REQUEST_ID_BYTES {
        return Err(Error::BadInput(format!("a request id has {MAX_REQUEST_ID_BYTES} bytes at most")));
    }
    let digest = digest(&kind, &publish_to);
    if let Some(job) = core.jobs.journal.repeat_of(&request_id, &digest)? {
        core.jobs.release_uploads(spec::uploads(&kind)).await;
        return Ok(core.jobs.with_progress(job));
    }
    if core.draining.is_cancelled() {
        return Err(Error::Unavailable("the coordinator is shutting down; try again shortly".into()));
    }

    let board = if let Kind::Serve(spec) = &kind { spec.name.clone() } else { String::new() };
    if matches!(kind, Kind::Serve(_)) && !publish_to.is_empty() {
        return Err(Error::BadInput("a board has no results to publish".into()));
    }

    let (checking, folder) = (core.clone(), publish_to.clone());
    let kind = blocking(move || {
        let mut kind = kind;
        stages::check(&checking, &kind)?;
        checking.inputs.pin(spec::inputs(&mut kind))?;
        stages::publish::check(
            &checking,
            &folder,
            &stages::planned_results(&kind),
            &spec::inputs_but_features(&kind),
        )?;
        Ok(kind)
    });
    let kind = kind.await?;
    if let Kind::LoadGraph(load) = &kind {
        let (name, replace) = (load.name.clone(), load.replace);
        core.catalog.call(move |catalog| catalog.check_name(&name, replace, "")).await?;
    }
    if let Kind::UpdateGraph(update) = &kind {
        let name = update.name.clone();
        core.catalog.call(move |catalog| catalog.named(&name)).await?;
    }
    let graph = match spec::graph_source(&kind).cloned() {
        Some(Source::Name(name)) => Some(core.catalog.call(move |catalog| catalog.lease_named(&name)).await?),
        _ => None,
    };

    let (name, stages) = stages::plan(&kind, &publish_to);
    let stages = stages.iter().map(|stage| stage.name().into()).collect();
    let record = JobRecord {
        job: Some(Job { request_id, kind: name.into(), stages, publish_to, board, ..Job::default() }),
        spec: Some(JobSpec { kind: Some(kind) }),
        request_digest: digest.into(),
        graph: graph.as_ref().map(|graph| graph.fingerprint().into()).unwrap_or_default(),
        starts: 0,
    };
    let job = core.jobs.queue.call(move |queue| queue.submit(record, graph)).await?;
    Ok(core.jobs.with_progress(job))
}

/// A hash of a spec in which an upload stands for its contents, so that sending it again changes nothing.
fn digest(kind: &Kind, publish_to: &str) -> Vec<u8> {
    let mut kind = kind.clone();
    for input in spec::inputs(&mut kind).into_iter().flatten() {
        if let Some(Location::UploadId(id)) = &mut input.location {
            *id = Uploads::contents_of(id).into();
        }
    }
    blake3::hash(&[JobSpec { kind: Some(kind) }.encode_to_vec(), publish_to.into()].concat())
        .as_bytes()
        .to_vec()
}
