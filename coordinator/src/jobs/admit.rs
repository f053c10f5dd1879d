//! Checks a submission, so that what can be refused is refused before it waits in the queue.

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Input, Job, JobSpec, PredictSpec, SubmitJobResponse};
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
) -> Result<SubmitJobResponse> {
    if request_id.len() > MAX_REQUEST_ID_BYTES {
        return Err(Error::BadInput(format!("a request id has {MAX_REQUEST_ID_BYTES} bytes at most")));
    }
    let (digest, state_digest) = digests(&kind, &publish_to);
    let answer =
        |job, has_other_state| SubmitJobResponse { job: Some(core.jobs.with_progress(job)), has_other_state };
    if let Some(earlier) = core.jobs.journal.repeat_of(&request_id, &digest)? {
        core.jobs.release_uploads(spec::uploads(&kind)).await;
        return Ok(answer(earlier.job.unwrap_or_default(), earlier.state_digest != state_digest));
    }
    core.check_not_draining()?;

    let kind = check_and_pin(core, kind, publish_to.clone()).await?;
    let graph = core.lease_graph_of(&kind).await?;
    let board = if let Kind::Serve(spec) = &kind { spec.name.clone() } else { String::new() };
    let (name, stages) = stages::plan(&kind, &publish_to);
    let stages = stages.iter().map(|stage| stage.name().into()).collect();
    let record = JobRecord {
        job: Some(Job {
            request_id,
            kind: name.into(),
            stages,
            publish_to,
            board,
            graph: spec::graph_name(&kind).unwrap_or_default().into(),
            ..Job::default()
        }),
        spec: Some(JobSpec { kind: Some(kind) }),
        request_digest: digest.into(),
        state_digest: state_digest.into(),
        graph: graph.as_ref().map(|graph| graph.fingerprint().into()).unwrap_or_default(),
        starts: 0,
    };
    let job = core.jobs.queue.call(move |queue| queue.submit(record, graph)).await?;
    Ok(answer(job, false))
}

/// Refuses a spec that could not run. Returns it with its inputs pinned to their present versions.
async fn check_and_pin(core: &Arc<Core>, mut kind: Kind, publish_to: String) -> Result<Kind> {
    if matches!(kind, Kind::Serve(_)) && !publish_to.is_empty() {
        return Err(Error::BadInput("a board has no results to publish".into()));
    }
    let (core, catalog) = (core.clone(), &core.catalog);
    let pinned = blocking(move || {
        stages::check(&core, &kind)?;
        core.inputs.pin(spec::inputs(&mut kind))?;
        let (results, inputs) = (stages::planned_results(&kind), spec::inputs_but_features(&kind));
        stages::publish::check(&core, &publish_to, &results, &inputs)?;
        Ok(kind)
    });
    let kind = pinned.await?;
    if let Kind::LoadGraph(load) = &kind {
        let (name, replace) = (load.name.clone(), load.replace);
        catalog.call(move |catalog| catalog.check_name(&name, replace, "")).await?;
    }
    if let Kind::UpdateGraph(update) = &kind {
        let name = update.name.clone();
        catalog.call(move |catalog| catalog.named(&name)).await?;
    }
    Ok(kind)
}

/// The hash of a spec, and the hash of its state, which is empty if it has none. An upload is hashed by its contents,
/// so sending it again changes nothing. The state is hashed apart, since a run replaces the state that a retry names.
fn digests(kind: &Kind, publish_to: &str) -> (Vec<u8>, Vec<u8>) {
    let mut kind = kind.clone();
    for input in spec::inputs(&mut kind).into_iter().flatten() {
        if let Some(Location::UploadId(id)) = &mut input.location {
            *id = Uploads::contents_of(id).into();
        }
    }
    let hash = |bytes: Vec<u8>| blake3::hash(&bytes).as_bytes().to_vec();
    let state = match &mut kind {
        Kind::Predict(PredictSpec { forecast: Some(spec), .. }) if spec.keep_state => spec.state.pop(),
        _ => None,
    };
    // The name of a state is only its folder, which may be spelt in another way.
    let state = state.map(|state| hash(Input { name: String::new(), ..state }.encode_to_vec()));
    (
        hash([JobSpec { kind: Some(kind) }.encode_to_vec(), publish_to.into()].concat()),
        state.unwrap_or_default(),
    )
}
