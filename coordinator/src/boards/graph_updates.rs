//! Applies a source's follow events to a board's graph, hour by hour, while the board goes on.
//!
//! Each update is an ordinary job, so it takes its turn among any others of that graph. It starts only once the board
//! has counted the posts of its hours, so that no forecast reads a follow from its future.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Progress, Result, count};
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{GraphFiles, Input, JobState, ReadOptions, UpdateGraphSpec};
use groundswell_source::is_new_follow;

use super::follow_log::{self, FollowLog};
use super::settings::{GraphLimits, Settings};
use crate::Core;
use crate::blocking::outcome_of;
use crate::catalog::StoredGraph;
use crate::jobs::admit;
use crate::stages::{Context, Forecasting, create_if_missing};

const RETRY_AFTER: Duration = Duration::from_secs(60);

pub(super) struct GraphUpdates {
    pub log: FollowLog,
    name: String,
    /// The update that is under way, and how many of the log's files it applies.
    under_way: Option<(JoinHandle<Result<()>>, usize)>,
    retry_at: Option<Instant>,
    /// The limit that the graph was at when the last update began.
    limit_reached: Option<Limit>,
}

/// A limit that a graph has reached. Unfollows and deleted accounts are applied at either.
#[derive(Clone, Copy, PartialEq)]
enum Limit {
    /// It takes only follows among the users that it has.
    Users,
    /// It takes no follows.
    Follows,
}

impl GraphUpdates {
    pub fn open(folder: &Path, name: &str) -> Result<Self> {
        let log = FollowLog::open(folder)?;
        Ok(Self { log, name: name.into(), under_way: None, retry_at: None, limit_reached: None })
    }

    /// Finishes an update that has ended, or starts one that is due. Returns any warning for the board's readers.
    pub fn step(&mut self, forecasting: &Forecasting, settings: &Settings) -> Result<Option<String>> {
        if let Some((thread, files)) = self.under_way.take_if(|(thread, _)| thread.is_finished()) {
            let Err(error) = outcome_of(thread) else {
                return self.log.remove_oldest(files).map(|()| None);
            };
            self.retry_at = Some(Instant::now() + RETRY_AFTER);
            return Ok(Some(format!(
                "Graph {} was not updated, and will be tried again: {error}",
                self.name
            )));
        }
        let is_idle = self.under_way.is_none() && self.retry_at < Some(Instant::now());
        let files =
            forecasting.live.now().filter(|_| is_idle).map_or(Vec::new(), |now| self.log.ended_by(now));
        if files.is_empty() {
            return Ok(None);
        }
        let (limit, warning) = match (forecasting.context.graph(), settings.graph_limits()) {
            (Some(stored), Some(limits)) => self.check_limits(&stored, limits)?.unzip(),
            _ => (None, None),
        };
        let is_newly_reached = std::mem::replace(&mut self.limit_reached, limit) != limit;
        self.start(forecasting, files);
        Ok(warning.filter(|_| is_newly_reached))
    }

    /// The limit that a graph has reached, if any, and a warning about it.
    fn check_limits(&self, stored: &StoredGraph, limits: GraphLimits) -> Result<Option<(Limit, String)>> {
        let (name, summary) = (&self.name, &stored.manifest.summary);
        // What is stored counts: a repeated follow has a record key, and a user without follows stays in the table.
        let (follows, users) = (summary.edges.max(summary.record_keys), stored.graph()?.users.count());
        Ok(if follows >= limits.follows {
            let warning = format!(
                "To bound its size on disk, graph {name} takes no new follows while it has {} or more. Unfollows are \
                 still applied. A larger --memory raises the limit.",
                count(limits.follows)
            );
            Some((Limit::Follows, warning))
        } else if u64::from(users) >= limits.users {
            let warning = format!(
                "To stay within --memory, graph {name} takes no more than its {} users. Follows among them are still \
                 applied.",
                count(users)
            );
            Some((Limit::Users, warning))
        } else {
            None
        })
    }

    fn start(&mut self, forecasting: &Forecasting, files: Vec<PathBuf>) {
        let read = ReadOptions {
            format: "bluesky".into(),
            skip_bad_rows: true,
            id_case: forecasting.options.id_case.to_string(),
            ..ReadOptions::default()
        };
        let spec = UpdateGraphSpec {
            name: self.name.clone(),
            read: Some(read),
            known_users_only: self.limit_reached.is_some(),
            changes: None,
        };
        // The board's own progress must go on saying that it serves.
        let mut context = forecasting.context.clone();
        context.progress = Progress::default();
        let takes_follows = self.limit_reached != Some(Limit::Follows);
        let (hours, span) = (files.len(), tracing::Span::current());
        let thread =
            std::thread::spawn(move || span.in_scope(|| update(&context, spec, &files, takes_follows)));
        self.under_way = Some((thread, hours));
    }
}

/// Applies the events of some files. If the name has no graph yet, it starts from the board's, or from an empty one.
fn update(
    context: &Context,
    mut spec: UpdateGraphSpec,
    files: &[PathBuf],
    takes_follows: bool,
) -> Result<()> {
    create_if_missing(context, &spec.name, context.graph(), &spec.read)?;
    let upload = upload_events(&context.core, files, takes_follows)?;
    let location = Some(Location::UploadId(upload.clone()));
    let events = Input { location, name: "the board's follow events".into(), ..Input::default() };
    spec.changes = Some(GraphFiles { follows: vec![events], users: Vec::new() });
    context.runtime.block_on(run_job(&context.core, spec, upload))
}

/// Returns the id of an upload that has the events of some files.
fn upload_events(core: &Core, files: &[PathBuf], takes_follows: bool) -> Result<String> {
    let mut upload = core.inputs.uploads.begin()?;
    for file in files {
        follow_log::read(file, |events| {
            let lines = events.split_inclusive(|&byte| byte == b'\n');
            upload
                .append(&Vec::from_iter(lines.filter(|line| takes_follows || !is_new_follow(line))).concat())
        })?;
    }
    upload.finish()
}

/// Submits an update, and waits for it to end.
async fn run_job(core: &Arc<Core>, spec: UpdateGraphSpec, upload: String) -> Result<()> {
    let submitted = admit(core, String::new(), Kind::UpdateGraph(spec), String::new()).await;
    core.jobs.release_uploads(vec![upload]).await;
    let id = submitted?.job.unwrap_or_default().id;
    let mut queue = core.jobs.status();
    let ended = queue.wait_for(|queue| !queue.is_running_or_waiting(&id));
    core.draining.run_until_cancelled(ended).await.ok_or(Error::Cancelled)?.ok();
    let job = core.jobs.get(&id)?;
    if job.state() != JobState::Succeeded {
        return Err(job.failure.map_or(Error::Cancelled, |failure| Error::Internal(failure.message)));
    }
    // One such job an hour would otherwise crowd everyone else's out of the list.
    core.jobs.delete(id).await
}
