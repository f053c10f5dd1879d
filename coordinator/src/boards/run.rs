//! The stage that runs a board: it recovers the board from its folder, starts its source and webhooks, and starts it
//! again after a failure that may pass, such as a full disk or a lost worker.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use groundswell_core::{Error, Progress, Result, Unit};
use groundswell_features::TrendSettings;
use groundswell_proto::v1::BoardSpec;
use groundswell_rpc::micros::of_duration;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tracing::Instrument;

use super::alert_log::AlertLog;
use super::board::Board;
use super::handle::{BoardHandle, WAITING_LOOKUPS};
use super::recovery::{Recovered, recover};
use super::settings::{Settings, memory_of};
use super::store::Folder;
use super::webhooks::{Webhook, parse_secret};
use super::{gauges, source};
use crate::Core;
use crate::stages::Context;

const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Senders wait once this many requests are queued.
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
    let memory = memory_of(spec, &core.memory);
    let wanted = Settings::parse(spec, memory)?.live.settings;
    core.memory.check_board(&spec.name, memory)?;
    parse_secret(&spec.webhook_secret)?;
    let Some(running) = core.boards.get(&spec.name).and_then(|board| board.describe().settings) else {
        return Ok(());
    };
    let (horizon, predict_at, viral_at) =
        (running.horizon.map_or(0, of_duration), running.predict_at, running.viral_at);
    wanted.check("board", TrendSettings { horizon, predict_at, viral_at })
}

pub(crate) fn run(context: &Context, spec: &BoardSpec) -> Result<Infallible> {
    let settings = Settings::parse(spec, context.memory)?;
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
    let Recovered { counts, log, pushes } = recover(context, settings, folder, &mut alerts)?;

    let (stop, reader) = (StopOnDrop(Progress::default()), alerts.reader());
    let (options, cursor) = (counts.forecasting.options.clone(), counts.state.cursor.clone());
    let id_case = options.id_case;
    let statuses = webhooks.iter().map(Webhook::status).collect();
    let board = Board::new(settings, counts, log, alerts, statuses, stop.0.clone())?;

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
