//! The stage that runs a board: it recovers the board from its folder, starts its source and webhooks, and starts it
//! again after a failure that may pass, such as a full disk or a lost worker.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Progress, Result, Unit};
use groundswell_model::{AnyModel, LiveOptions, ModelUpdate, TrendModel};
use groundswell_proto::v1::BoardSpec;
use groundswell_rpc::micros::of_duration;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tracing::Instrument;

use super::alert_log::AlertLog;
use super::board::{Board, Parts};
use super::counts::Counts;
use super::entry::{Change, Origin};
use super::handle::{BoardHandle, WAITING_LOOKUPS};
use super::push::Pushes;
use super::settings::Settings;
use super::state::BoardState;
use super::store::{Folder, Log, Saved};
use super::webhooks::{Webhook, parse_secret};
use super::{gauges, source};
use crate::Core;
use crate::stages::read_model;
use crate::stages::watch::message;
use crate::stages::{Context, Forecasting};

const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Senders wait once this many requests do.
const MAILBOX: usize = 16;

/// Cancels the work of a board's other threads when it stops, however it does.
struct StopOnDrop(Progress);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Refuses a wrong spec, and one that could not carry on from the board that it would replace.
pub(crate) fn check(core: &Core, spec: &BoardSpec) -> Result<()> {
    let wanted = Settings::parse(spec, &core.memory)?.live.settings;
    core.memory.check_board(&spec.name, spec.memory_bytes)?;
    parse_secret(&spec.webhook_secret)?;
    let Some(running) = core.boards.get(&spec.name).and_then(|board| board.describe().settings) else {
        return Ok(());
    };
    let (horizon, predict_at, viral_at) =
        (running.horizon.map_or(0, of_duration), running.predict_at, running.viral_at);
    wanted.check("board", groundswell_features::TrendSettings { horizon, predict_at, viral_at })
}

pub(crate) fn run(context: &Context, spec: &BoardSpec) -> Result<Infallible> {
    let settings = Settings::parse(spec, &context.core.memory)?;
    let _entered = tracing::info_span!("board", board = settings.name).entered();
    let folder = Folder::lock(context.core.config.boards_folder().join(&settings.name))?;
    loop {
        context.progress.check()?;
        let Err(error) = start_and_serve(context, spec, &settings, &folder);
        if !matches!(error, Error::Full(_) | Error::Unavailable(_) | Error::Internal(_)) {
            gauges::clear(&settings.name);
            return Err(error);
        }
        tracing::error!(%error, "the board has failed; starting it again shortly");
        context.progress.wait_for(Some(format!("another try, after this failure: {error}")));
        let pause =
            context.core.draining.run_until_cancelled(async { tokio::time::sleep(RETRY_AFTER).await });
        context.runtime.block_on(pause).ok_or(Error::Cancelled)?;
    }
}

fn start_and_serve(
    context: &Context,
    spec: &BoardSpec,
    settings: &Settings,
    folder: &Folder,
) -> Result<Infallible> {
    let mut alerts = AlertLog::open(&folder.path)?;
    let latest = alerts.reader().latest();
    let open = |url| Webhook::open(&settings.name, url, &spec.webhook_secret, &folder.path, latest);
    let webhooks = settings.webhooks.iter().map(open).collect::<Result<Vec<_>>>()?;
    let Recovered { counts, log, pushes, cursor, replay_time, has_saved_settings } =
        recover(context, settings, folder, &mut alerts)?;

    let (stop, reader) = (StopOnDrop(Progress::default()), alerts.reader());
    let options = counts.forecasting.options.clone();
    let id_case = options.id_case;
    let statuses = webhooks.iter().map(Webhook::status).collect();
    let parts = Parts {
        settings,
        folder,
        counts,
        log,
        alerts,
        webhooks: statuses,
        stop: stop.0.clone(),
        replay_time,
    };
    let board = Board::new(parts, has_saved_settings)?;

    let (mailbox, requests) = mpsc::channel(MAILBOX);
    let mut deliveries = JoinSet::new();
    for webhook in webhooks {
        deliveries.spawn_on(webhook.deliver(reader.clone()).in_current_span(), &context.runtime);
    }
    if let Some(followed) = settings.source.clone() {
        source::follow(followed, cursor, options, stop.0.clone(), mailbox.clone());
    }
    let handle = BoardHandle {
        mailbox,
        view: board.view.subscribe(),
        alerts: reader,
        pushes: settings.source.is_none().then(|| Arc::new(pushes)),
        id_case,
        lookups: Arc::new(Semaphore::new(WAITING_LOOKUPS)),
    };
    let _listing = context.core.boards.list(&settings.name, handle);
    context.progress.begin("serving", Unit::Items, None);
    tracing::info!(source = settings.source_name(), "serving");
    Err(board.serve(requests))
}

struct Recovered<'a> {
    counts: Counts<'a>,
    log: Log,
    pushes: Pushes,
    /// Where the source is to resume.
    cursor: String,
    replay_time: Duration,
    has_saved_settings: bool,
}

fn recover<'a>(
    context: &'a Context,
    settings: &Settings,
    folder: &Folder,
    alerts: &mut AlertLog,
) -> Result<Recovered<'a>> {
    let model = given_model(context, settings)?;
    let wanted = settings.live.settings;
    let wanted = model.as_ref().map_or(Ok(wanted), |model| wanted.of_model(model))?;
    context.progress.begin("reading the checkpoint", Unit::Items, None);
    let (log_number, state, served, checkpoint) = match folder.read_checkpoint()? {
        Some(Saved { log_number, state, served, counts }) => (log_number, state, served, Some(counts)),
        None => (0, BoardState::default(), None, None),
    };
    let (is_new, is_made_up) =
        (checkpoint.is_none(), settings.source.as_ref().is_some_and(|it| it.is_made_up()));
    if !is_new && state.is_made_up != is_made_up {
        return Err(Error::BadInput(format!(
            "this board has the posts of the source {}, and made-up posts do not mix with real ones; use another \
             --data folder, or on a cluster another --name",
            state.source
        )));
    }
    let options = LiveOptions { settings: wanted, ..settings.live };
    // The log is replayed with the version of the graph that it was written with.
    let graph = context.runtime.block_on(context.core.jobs.graph_of(context.job_id.clone()));
    let mut forecasting = Forecasting::resume(context, graph, &settings.forecast, None, options, checkpoint)?;
    forecasting.live.restore_served(served);
    if is_new && !settings.forecast.posts.is_empty() {
        let history = forecasting.read(&settings.forecast.posts)?;
        forecasting.choose_settings(&history)?;
        forecasting.play(&history, |live| live.advance(None))?;
    }
    let mut has_saved_settings = forecasting.live.tracker().is_some();
    let pushes = Pushes::new(settings, forecasting.options.clone());
    let (earlier, saved_cursor) = (state.totals, state.cursor.clone());
    let mut counts = Counts { forecasting, state, lateness: settings.lateness, alerts: Vec::new(), earlier };
    counts.update_totals();

    // Reposts take their hashtags from the originals that the reader has seen, and only a checkpoint holds those.
    // So a real source resumes from the checkpoint's cursor, and the posts that it sends again are known by their ids.
    let resends = !is_made_up && counts.state.source == settings.source_name();
    let began = Instant::now();
    context.progress.begin("replaying the log", Unit::Items, None);
    let mut log = folder.open_log(log_number, |mut entry| {
        match &mut entry.change {
            Change::Posts { origin: Origin::Push { events: Some(events), .. }, .. } => {
                pushes.read(&std::mem::take(events).into_vec().into()).ok();
            }
            Change::Posts { origin: Origin::Source { cursor }, skipped, .. } if resends => {
                (*cursor, *skipped) = (saved_cursor.clone(), 0);
            }
            _ => {}
        }
        context.progress.check().and_then(|()| counts.apply(entry))
    })?;
    let replay_time = began.elapsed();
    alerts.append_replayed(counts.alerts.drain(..).map(message))?;

    let Counts { forecasting: Forecasting { live, .. }, state, .. } = &mut counts;
    let mut has_changed = state.source != settings.source_name();
    if has_changed {
        (state.source, state.is_made_up, state.cursor) = (settings.source_name(), is_made_up, String::new());
    }
    let encoded = postcard::to_stdvec(&(&model, settings.keeps_model)).unwrap_or_default();
    let digest = Some(*blake3::hash(&encoded).as_bytes());
    if let Some(model) = model.filter(|_| state.given_model != digest) {
        (state.given_model, has_changed) = (digest, true);
        live.update_model(ModelUpdate::given(model));
    }
    if has_changed {
        live.feed.intake.flush();
        log = folder.write_checkpoint(log.next_number(), state, live)?;
        has_saved_settings = live.tracker().is_some();
    }
    Ok(Recovered {
        cursor: counts.state.cursor.clone(),
        counts,
        log,
        pushes,
        replay_time,
        has_saved_settings,
    })
}

fn given_model(context: &Context, settings: &Settings) -> Result<Option<TrendModel>> {
    match read_model(context, &settings.forecast)? {
        Some(AnyModel::Virality(_)) => Err(Error::BadInput(
            "a board takes a trend model, which `train --posts` makes, or no model".into(),
        )),
        Some(AnyModel::Trend(model)) => Ok(Some(*model)),
        None => Ok(None),
    }
}
