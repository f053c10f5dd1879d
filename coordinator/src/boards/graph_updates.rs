//! Applies a source's follow events to a board's graph, hour by hour, while the board goes on.
//!
//! Each update is an ordinary job, so it takes its turn among any others of that graph. It starts only once the board
//! has counted the posts of its hours, so that no forecast reads a follow from its future.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Result, count};
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{GraphFiles, Input, JobState, ReadOptions, UpdateGraphSpec};

use super::follow_log::{self, FollowLog};
use super::settings::Settings;
use crate::blocking::outcome_of;
use crate::catalog::StoredGraph;
use crate::jobs::{QueueStatus, admit};
use crate::stages::{Context, Forecasting, create_if_missing};

const RETRY_AFTER: Duration = Duration::from_secs(60);

pub(super) struct GraphUpdates {
    pub log: FollowLog,
    name: String,
    /// The update that is under way, and how many of the log's files it has.
    under_way: Option<(JoinHandle<Result<()>>, usize)>,
    resting_until: Option<Instant>,
    was_full: bool,
}

impl GraphUpdates {
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let log = FollowLog::open(folder)?;
        Ok(Self { log, name: name.into(), under_way: None, resting_until: None, was_full: false })
    }

    /// Takes in an update that has ended, or starts one that is due. Returns anything that readers should know.
    pub fn step(&mut self, forecasting: &Forecasting, settings: &Settings) -> Result<Option<String>> {
        if let Some((thread, files)) = self.under_way.take_if(|(thread, _)| thread.is_finished()) {
            let Err(error) = outcome_of(thread) else {
                return self.log.remove_oldest(files).map(|()| None);
            };
            self.resting_until = Some(Instant::now() + RETRY_AFTER);
            return Ok(Some(format!(
                "Graph {} was not updated, and will be tried again: {error}",
                self.name
            )));
        }
        let is_idle = self.under_way.is_none() && self.resting_until < Some(Instant::now());
        let files =
            forecasting.live.now().filter(|_| is_idle).map_or(Vec::new(), |now| self.log.ended_by(now));
        if files.is_empty() {
            return Ok(None);
        }
        let users = forecasting.graph.as_ref().map_or(0, |stored| stored.manifest.summary.users);
        let is_full = settings.most_graph_users().is_some_and(|most| users >= most);
        let id_case = forecasting.options.id_case.to_string();
        let spec = UpdateGraphSpec {
            name: self.name.clone(),
            read: Some(ReadOptions {
                format: "bluesky".into(),
                skip_bad_rows: true,
                id_case,
                ..ReadOptions::default()
            }),
            known_users_only: is_full,
            changes: None,
        };
        // The board's own progress goes on saying that it serves.
        let context = Context { progress: Default::default(), ..forecasting.context.clone() };
        let (first, hours, span) = (forecasting.graph.clone(), files.len(), tracing::Span::current());
        self.under_way = Some((
            std::thread::spawn(move || span.in_scope(|| update(&context, spec, first, &files))),
            hours,
        ));
        let has_filled = !std::mem::replace(&mut self.was_full, is_full) && is_full;
        Ok(has_filled.then(|| {
            format!(
                "To stay within --memory, graph {} takes no more than its {} users. Follows among them are still applied.",
                self.name,
                count(users)
            )
        }))
    }
}

/// Applies the events of some files. If the name has no graph yet, it starts from `first`, or from nothing.
fn update(
    context: &Context,
    mut spec: UpdateGraphSpec,
    first: Option<Arc<StoredGraph>>,
    files: &[PathBuf],
) -> Result<()> {
    let core = &context.core;
    create_if_missing(context, &spec.name, first, &spec.read)?;
    let mut upload = core.inputs.uploads.begin()?;
    files.iter().try_for_each(|file| follow_log::read(file, |events| upload.append(&events)).map(drop))?;
    let upload = upload.finish()?;
    let location = Some(Location::UploadId(upload.clone()));
    let events = Input { location, name: "the board's follow events".into(), ..Input::default() };
    spec.changes = Some(GraphFiles { follows: vec![events], users: Vec::new() });
    context.runtime.block_on(async {
        let submitted = admit(core, String::new(), Kind::UpdateGraph(spec), String::new()).await;
        core.jobs.release_uploads(vec![upload]).await;
        let id = submitted?.job.unwrap_or_default().id;
        let has_ended = |queue: &QueueStatus| {
            !queue.running.contains_key(&id) && !queue.waiting.iter().any(|it| **it == id)
        };
        core.draining
            .run_until_cancelled(core.jobs.status().wait_for(has_ended))
            .await
            .ok_or(Error::Cancelled)?
            .ok();
        let job = core.jobs.get(&id)?;
        if job.state() != JobState::Succeeded {
            return Err(job.failure.map_or(Error::Cancelled, |failure| Error::Internal(failure.message)));
        }
        // Otherwise one an hour would crowd out everyone's jobs in the list.
        core.jobs.delete(id).await
    })
}
