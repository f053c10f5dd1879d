//! A board's thread: it logs changes, applies them, publishes what readers see, and saves checkpoints.

use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Micros, Progress, Result};
use groundswell_model::{Live, MOST_BYTES_OF_A_POST};
use groundswell_proto::v1::{self, BoardCounts, BoardNotice, BoardSettings, WebhookStatus};
use groundswell_rpc::micros::{of_timestamp, to_duration, to_timestamp};
use tokio::sync::{mpsc, oneshot, watch};

use super::alert_log::AlertLog;
use super::counts::Counts;
use super::entry::{Change, Entry, Origin, clock};
use super::graph_updates::GraphUpdates;
use super::preview::Preview;
use super::request::Request;
use super::settings::Settings;
use super::state::{Notice, NoticeKind};
use super::store::{Folder, Log};
use super::training::Training;
use super::view::{Rankings, View};
use super::{gauges, queries};
use crate::stages::watch::message;
use crate::stages::{Forecasting, Move, NamedGraph};

/// With nothing to do it wakes this often, to see whether it is stale, has a new model or is to stop.
const WAKE_EVERY: Duration = Duration::from_millis(100);
/// The ranking is made after every change, as long as that takes no more than one part in so many of the time.
const RANKING_ONE_IN: u32 = 10;
/// It may run ahead of that share by this much, and it falls behind the counts by this much at most.
const RANKING_BURST: Duration = Duration::from_secs(3);
const LONGEST_UNRANKED: Duration = Duration::from_secs(30);
/// A checkpoint is due once replaying the log would take this long, or the log is this large or this old.
const LONGEST_REPLAY: Duration = Duration::from_millis(1500);
const LARGEST_LOG: u64 = 64 << 20;
const OLDEST_LOG: Duration = Duration::from_secs(900);
/// The counts are measured when they may have grown by one part in this many.
const MEASURE_ONE_IN: usize = 20;
const MEASURE_EVERY: Duration = Duration::from_secs(10);
/// Changes that are waiting share one sync, up to so many.
const MOST_IN_A_GROUP: usize = 64;
const MAX_HIDDEN: usize = 100_000;

/// What a board is made of when it starts.
pub(super) struct Parts<'a> {
    pub settings: &'a Settings,
    pub folder: &'a Folder,
    pub counts: Counts<'a>,
    pub log: Log,
    pub alerts: AlertLog,
    pub webhooks: Vec<watch::Receiver<WebhookStatus>>,
    /// Cancelled when the board stops.
    pub stop: Progress,
    /// How long the log took to replay.
    pub replay_time: Duration,
}

pub(super) struct Board<'a> {
    parts: Parts<'a>,
    pub view: watch::Sender<Arc<View>>,
    rankings: Arc<Rankings>,
    preview: Option<Preview<'a>>,
    training: Training,
    named_graph: Option<NamedGraph>,
    graph_updates: Option<GraphUpdates>,
    source_state: String,
    started_at: Micros,
    /// Since when the counts have been ahead of the ranking, and when the time spent on ranking is paid off.
    unranked_since: Option<Instant>,
    ranking_paid_at: Instant,
    saved_at: Instant,
    /// Whether the checkpoint has the settings. A replay might choose others, so no model is trained before it has.
    has_saved_settings: bool,
    memory_bytes: usize,
    measured_at: Instant,
    unmeasured_posts: usize,
}

type Reply = oneshot::Sender<Result<bool>>;

impl<'a> Board<'a> {
    pub fn new(parts: Parts<'a>, has_saved_settings: bool) -> Result<Self> {
        let now = Instant::now();
        let (name, context) = (parts.settings.graph_name(), parts.counts.forecasting.context);
        let updated = name.as_ref().filter(|_| parts.settings.applies_follows);
        let mut board = Self {
            graph_updates: updated.map(|name| GraphUpdates::open(&parts.folder.path, name)).transpose()?,
            named_graph: name.map(|name| NamedGraph::follow(context, &name)),
            view: watch::Sender::default(),
            rankings: Arc::default(),
            preview: None,
            training: Training::default(),
            source_state: if parts.settings.source.is_some() { "connecting" } else { "ready for pushes" }
                .into(),
            started_at: clock(),
            unranked_since: None,
            ranking_paid_at: now,
            saved_at: now,
            has_saved_settings,
            memory_bytes: 0,
            measured_at: now,
            unmeasured_posts: 0,
            parts,
        };
        board.limit_memory()?;
        board.keep_graph_current()?;
        board.rank()?;
        board.publish();
        Ok(board)
    }

    /// Serves until the job is cancelled, the coordinator drains or something fails, and returns which.
    pub fn serve(mut self, mut mailbox: mpsc::Receiver<Request>) -> Error {
        let context = self.parts.counts.forecasting.context;
        while context.progress.check().is_ok() && !context.core.draining.is_cancelled() {
            let mut requests = Vec::new();
            let receive = async {
                tokio::time::timeout(WAKE_EVERY, mailbox.recv_many(&mut requests, MOST_IN_A_GROUP)).await
            };
            context.runtime.block_on(receive).ok();
            if let Err(error) = self.step(requests) {
                return error;
            }
        }
        drop(mailbox);
        if let Err(error) = self.save_if_possible() {
            tracing::warn!(%error, "cannot save a checkpoint, so the next start replays the log");
        }
        Error::Cancelled
    }

    fn step(&mut self, requests: Vec<Request>) -> Result<()> {
        let (mut entries, mut replies) = (Vec::new(), Vec::<(Reply, Result<bool>)>::new());
        for request in requests {
            match request {
                Request::Change(change, reply) => {
                    let is_new = self.is_new(&change, &entries);
                    entries.extend((is_new == Ok(true)).then(|| Entry::new(change)));
                    replies.extend(reply.map(|reply| (reply, is_new)));
                }
                Request::Follows(events) => {
                    self.graph_updates.iter_mut().try_for_each(|it| it.log.append(&events))?
                }
                Request::SourceState(state) => self.source_state = state,
                Request::Hashtag(name, reply) => {
                    _ = reply.send(queries::hashtag(
                        self.shown(),
                        &self.parts.counts.state,
                        &self.rankings,
                        &name,
                    ));
                }
                Request::Search(query, limit, reply) => {
                    let state = &self.parts.counts.state;
                    _ = reply.send(Ok(queries::search(self.shown(), state, &self.rankings, &query, limit)));
                }
            }
        }
        entries.extend(self.training.take_finished().map(|update| Entry::new(Change::Model(update.into()))));
        let hides = entries.iter().any(|entry| matches!(entry.change, Change::Hidden { .. }));
        if let Err(error) = self.keep_graph_current().and_then(|()| self.commit(entries)) {
            replies.into_iter().for_each(|(reply, _)| _ = reply.send(Err(error.clone())));
            return Err(error);
        }
        let may_have_grown = self.unmeasured_posts * MOST_BYTES_OF_A_POST
            > self.parts.settings.counts_bytes() / MEASURE_ONE_IN;
        if may_have_grown || self.unmeasured_posts > 0 && self.measured_at.elapsed() > MEASURE_EVERY {
            self.limit_memory()?;
        }
        let can_afford = self.ranking_paid_at < Instant::now() + RANKING_BURST;
        if self.unranked_since.is_some_and(|since| hides || can_afford || since.elapsed() > LONGEST_UNRANKED)
        {
            self.rank()?;
        }
        self.publish();
        replies.into_iter().for_each(|(reply, is_new)| _ = reply.send(is_new));

        if self.is_checkpoint_due() {
            self.save_if_possible()?;
        }
        if self.has_saved_settings && !self.parts.settings.keeps_model {
            self.training.start_if_due(&mut self.parts.counts.forecasting.live, &self.parts.stop);
        }
        Ok(())
    }

    /// Whether a change is to be made, beside those that are about to be.
    fn is_new(&self, change: &Change, group: &[Entry]) -> Result<bool> {
        let state = &self.parts.counts.state;
        let digest_of = |change: &Change| match change {
            Change::Posts { origin: Origin::Push { digest, .. }, .. } => Some(*digest),
            _ => None,
        };
        let hidden = state.hidden_hashtags.len() + state.hidden_accounts.len();
        if matches!(change, Change::Hidden { is_hidden: true, .. }) && hidden >= MAX_HIDDEN {
            return Err(Error::Full(format!("a board hides {MAX_HIDDEN} hashtags and accounts at most")));
        }
        Ok(digest_of(change).is_none_or(|digest| {
            !state.pushes.contains(&digest)
                && group.iter().all(|entry| digest_of(&entry.change) != Some(digest))
        }))
    }

    /// An alert is logged only after the entry that raised it, so a replay always raises it again with the same id.
    fn commit(&mut self, entries: Vec<Entry>) -> Result<()> {
        let Parts { counts, log, alerts, replay_time, .. } = &mut self.parts;
        log.append(&entries)?;
        let (began, last_notice) = (Instant::now(), counts.state.notices.front().map(|notice| notice.time));
        for entry in entries {
            self.unmeasured_posts += entry.posts();
            self.unranked_since.get_or_insert(began);
            counts.apply(entry)?;
        }
        *replay_time += began.elapsed();
        for notice in counts.state.notices.iter().take_while(|notice| Some(notice.time) > last_notice) {
            tracing::warn!("{}", notice.text);
        }
        alerts.append(counts.alerts.drain(..).map(message))
    }

    /// A move to another version starts a new log, so that each log is replayed with the one graph that it had.
    fn keep_graph_current(&mut self) -> Result<()> {
        let Parts { settings, folder, counts: Counts { forecasting, state, .. }, log, replay_time, .. } =
            &mut self.parts;
        let mut warnings = Vec::new();
        if let Some(named) = self.named_graph.as_mut().filter(|_| forecasting.live.feed.intake.can_be_saved())
        {
            let save = |Forecasting { context, live, .. }: &Forecasting, stored: &Arc<_>| {
                (*log, *replay_time) =
                    (folder.write_checkpoint(log.next_number(), state, live)?, Duration::ZERO);
                context
                    .runtime
                    .block_on(context.core.jobs.set_graph(context.job_id.clone(), Arc::clone(stored)))
            };
            match named.catch_up(forecasting, save)? {
                Some(Move::Made(text)) => {
                    tracing::info!("{text}");
                    self.unranked_since.get_or_insert_with(Instant::now);
                }
                Some(Move::Refused(text)) => warnings.push(text),
                None => {}
            }
        }
        if let Some(updates) = &mut self.graph_updates {
            warnings.extend(updates.step(forecasting, settings)?);
        }
        for text in warnings {
            tracing::warn!("{text}");
            state.add_notice(Notice { time: clock(), kind: NoticeKind::Graph, text });
        }
        Ok(())
    }

    fn limit_memory(&mut self) -> Result<()> {
        let limit = self.parts.settings.counts_bytes();
        self.memory_bytes = self.parts.counts.forecasting.live.bytes();
        if self.memory_bytes > limit {
            self.preview = None;
            self.commit(vec![Entry::new(Change::Forget { limit: limit as u64 })])?;
            self.memory_bytes = self.parts.counts.forecasting.live.bytes();
        }
        (self.measured_at, self.unmeasured_posts) = (Instant::now(), 0);
        Ok(())
    }

    fn is_checkpoint_due(&self) -> bool {
        let Parts { counts, log, replay_time, .. } = &self.parts;
        let has_new_settings = !self.has_saved_settings && counts.forecasting.live.tracker().is_some();
        let is_long = *replay_time > LONGEST_REPLAY
            || log.bytes() > LARGEST_LOG
            || self.saved_at.elapsed() > OLDEST_LOG;
        has_new_settings || is_long && log.bytes() > 0
    }

    fn save_if_possible(&mut self) -> Result<()> {
        let Parts { folder, counts: Counts { forecasting, state, .. }, log, replay_time, .. } =
            &mut self.parts;
        if forecasting.live.feed.intake.can_be_saved() {
            let began = Instant::now();
            *log = folder.write_checkpoint(log.next_number(), state, &forecasting.live)?;
            tracing::debug!(seconds = began.elapsed().as_secs_f64(), "saved a checkpoint");
            (*replay_time, self.saved_at) = (Duration::ZERO, Instant::now());
            self.has_saved_settings = forecasting.live.tracker().is_some();
        }
        Ok(())
    }

    /// The counts that readers are shown.
    fn shown(&self) -> &Live<'a> {
        self.preview.as_ref().map_or(&self.parts.counts.forecasting.live, |preview| &preview.live)
    }

    fn rank(&mut self) -> Result<()> {
        let (began, earlier) = (Instant::now(), self.preview.take());
        let Parts { settings, counts: Counts { forecasting, state, .. }, stop, .. } = &mut self.parts;
        let live = &mut forecasting.live;
        if live.tracker().is_none() && !live.feed.intake.ready.is_empty() {
            self.preview = Some(Preview::update(earlier, &live.feed, settings.live, stop)?);
        }
        let shown = self.preview.as_mut().map_or(live, |preview| &mut preview.live);
        self.rankings = Arc::new(queries::rankings(shown, state)?);
        self.ranking_paid_at = self.ranking_paid_at.max(began) + began.elapsed() * RANKING_ONE_IN;
        self.unranked_since = None;
        Ok(())
    }

    fn publish(&mut self) {
        let (board, now) = (self.describe(), clock());
        let was_stale = self.view.borrow().board.stale;
        if board.stale && !was_stale {
            tracing::warn!("the source is silent, so the board is stale");
        }
        // A made-up network's times have nothing to do with the clock.
        let state = &self.parts.counts.state;
        let present = if state.is_made_up { state.received_at } else { board.as_of.map(of_timestamp) };
        gauges::report(&board, present.map(|present| (now - present).max(0)));
        self.view.send_replace(Arc::new(View { board, rankings: self.rankings.clone() }));
    }

    fn describe(&self) -> v1::Board {
        let Parts { settings, folder, counts: Counts { forecasting, state, .. }, alerts, webhooks, .. } =
            &self.parts;
        let (live, totals) = (&forecasting.live, state.totals);
        let notice = |Notice { time, kind, text }: &Notice| BoardNotice {
            time: Some(to_timestamp(*time)),
            kind: <&str>::from(kind).into(),
            text: text.clone(),
        };
        v1::Board {
            name: settings.name.clone(),
            job_id: forecasting.context.job_id.clone(),
            source: state.source.clone(),
            as_of: self.rankings.as_of,
            stale: clock() - state.received_at.unwrap_or(self.started_at) > settings.stale_after,
            last_receive_time: state.received_at.map(to_timestamp),
            source_state: self.source_state.clone(),
            settings: live.tracker().map(|tracker| tracker.settings()).map(|it| BoardSettings {
                horizon: Some(to_duration(it.horizon)),
                predict_at: it.predict_at,
                viral_at: it.viral_at,
                alert_at: settings.alert_at,
            }),
            question: self.shown().question(),
            model_time: live.served().and_then(|served| served.model_time).map(to_timestamp),
            counts: Some(BoardCounts {
                posts: totals.posts,
                waiting_posts: live.feed.intake.waiting() as u64,
                skipped_records: totals.skipped,
                repeated_posts: totals.repeated,
                misdated_posts: totals.misdated,
                hidden_posts: totals.hidden,
                hashtags: self.shown().hashtags() as u64,
                active_hashtags: self.rankings.trends.len() as u64,
                forgotten_hashtags: totals.forgotten,
                alerts: alerts.reader().latest(),
                gaps: totals.gaps,
            }),
            notices: state.notices.iter().map(notice).collect(),
            memory_bytes: self.memory_bytes as u64,
            memory_limit_bytes: settings.counts_bytes() as u64,
            graph: NamedGraph::describe(self.named_graph.as_ref(), forecasting),
            disk_bytes: folder.bytes(),
            webhooks: webhooks.iter().map(|status| status.borrow().clone()).collect(),
        }
    }
}
