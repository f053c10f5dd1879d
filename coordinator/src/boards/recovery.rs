//! Restores a board from its checkpoint and its log, and applies any change of its source or model.

use groundswell_core::{Error, Result, Unit};
use groundswell_model::{AnyModel, LiveOptions, ModelUpdate, TrendModel};
use groundswell_source::Source;

use super::alert_log::AlertLog;
use super::counts::Counts;
use super::entry::{Change, Origin};
use super::log::Log;
use super::push::Pushes;
use super::settings::Settings;
use super::state::BoardState;
use super::store::{BoardCheckpoint, Folder};
use crate::stages::watch::alert_message;
use crate::stages::{Context, Forecasting, read_model};

pub(super) struct Recovered<'a> {
    pub counts: Counts<'a>,
    pub log: Log<'a>,
    pub pushes: Pushes,
}

/// Any alerts that the log raises and `alerts` lacks are added to it.
pub(super) fn recover<'a>(
    context: &'a Context,
    settings: &Settings,
    folder: &'a Folder,
    alerts: &mut AlertLog,
) -> Result<Recovered<'a>> {
    let model = given_model(context, settings)?;
    let (mut counts, log_number) = restore_checkpoint(context, settings, folder, model.as_ref())?;
    let pushes = Pushes::new(settings, counts.forecasting.options.clone());
    let mut log = replay_log(settings, folder, log_number, &mut counts, &pushes)?;
    alerts.append_replayed(counts.alerts.drain(..).map(alert_message))?;

    let has_new_source = adopt_source(settings, &mut counts.state);
    let has_new_model = adopt_model(settings, model, &mut counts);
    if has_new_source || has_new_model {
        counts.forecasting.live.feed.intake.flush();
        log.save_checkpoint(&counts.state, &counts.forecasting.live)?;
    }
    Ok(Recovered { counts, log, pushes })
}

/// Returns the counts of the checkpoint, or those of `--history` on a new board, and the number of the next log.
fn restore_checkpoint<'a>(
    context: &'a Context,
    settings: &Settings,
    folder: &Folder,
    model: Option<&TrendModel>,
) -> Result<(Counts<'a>, u64)> {
    let wanted = settings.live.settings;
    let options =
        LiveOptions { settings: model.map_or(Ok(wanted), |it| wanted.of_model(it))?, ..settings.live };
    context.progress.begin("reading the checkpoint", Unit::Items, None);
    let (log_number, state, served, checkpoint) = match folder.read_checkpoint()? {
        Some(BoardCheckpoint { log_number, state, served, counts }) => {
            (log_number, state, served, Some(counts))
        }
        None => (0, BoardState::default(), None, None),
    };
    let is_new = checkpoint.is_none();
    if !is_new && state.is_made_up != is_made_up(settings) {
        return Err(Error::BadInput(format!(
            "this board has the posts of the source {}, and made-up posts do not mix with real ones; use another \
             --data folder, or on a cluster another --name",
            state.source
        )));
    }
    let mut forecasting = Forecasting::resume(context, &settings.forecast, None, options, checkpoint)?;
    forecasting.live.restore_served(served);
    if is_new && !settings.forecast.posts.is_empty() {
        let history = forecasting.read(&settings.forecast.posts)?;
        forecasting.choose_settings(&history)?;
        forecasting.play(&history, |_| Ok(()))?;
    }
    Ok((Counts::new(forecasting, state, settings.lateness), log_number))
}

/// Reposts take their hashtags from the originals that the reader has seen, and only a checkpoint holds those. So
/// pushed Bluesky events are read again, and a real source resumes from the checkpoint's cursor. The posts that it
/// sends again are recognised by their ids.
fn replay_log<'a>(
    settings: &Settings,
    folder: &'a Folder,
    number: u64,
    counts: &mut Counts,
    pushes: &Pushes,
) -> Result<Log<'a>> {
    let progress = &counts.forecasting.context.progress;
    let has_saved_settings = counts.forecasting.live.tracker().is_some();
    let source_resends = !is_made_up(settings) && counts.state.source == settings.source_name();
    let saved_cursor = counts.state.cursor.clone();
    progress.begin("replaying the log", Unit::Items, None);
    Log::open(folder, number, has_saved_settings, |mut entry| {
        match &mut entry.change {
            Change::Posts { origin: Origin::Push { events: Some(events), .. }, .. } => {
                pushes.read(&std::mem::take(events).into_vec().into()).ok();
            }
            Change::Posts { origin: Origin::Source { cursor }, skipped, .. } if source_resends => {
                (*cursor, *skipped) = (saved_cursor.clone(), 0);
            }
            _ => {}
        }
        progress.check()?;
        counts.apply(entry)
    })
}

/// Returns whether the source differs from the one that the board had.
fn adopt_source(settings: &Settings, state: &mut BoardState) -> bool {
    let is_new = state.source != settings.source_name();
    if is_new {
        state.source = settings.source_name();
        state.is_made_up = is_made_up(settings);
        state.cursor.clear();
    }
    is_new
}

/// Returns whether a model is given that differs from the one that was given last.
fn adopt_model(settings: &Settings, model: Option<TrendModel>, counts: &mut Counts) -> bool {
    let encoded = postcard::to_stdvec(&(&model, settings.keeps_model)).unwrap_or_default();
    let digest = Some(*blake3::hash(&encoded).as_bytes());
    let Some(model) = model.filter(|_| counts.state.given_model != digest) else { return false };
    counts.state.given_model = digest;
    counts.forecasting.live.update_model(ModelUpdate::given(model));
    true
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

fn is_made_up(settings: &Settings) -> bool {
    settings.source.as_ref().is_some_and(Source::is_made_up)
}
