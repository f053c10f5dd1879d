//! A board's thread: it logs changes, applies them, publishes what readers see, and saves checkpoints.

use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Micros, Progress, Result};
use groundswell_proto::v1::{self, WebhookStatus};
use groundswell_rpc::micros::{now, of_timestamp, to_timestamp};
use tokio::sync::{mpsc, watch};

use super::alert_log::AlertLog;
use super::counts::Counts;
use super::entry::{Change, Entry};
use super::graph_updates::GraphUpdates;
use super::log::Log;
use super::ranker::Ranker;
use super::request::Request;
use super::settings::Settings;
use super::state::{Notice, NoticeKind};
use super::training::Training;
use super::view::View;
use super::{gauges, queries};
use crate::stages::watch::alert_message;
use crate::stages::{Forecasting, NamedGraph, VersionChange, posts_until_next_measurement};

/// With nothing to do it wakes this often, to see whether it is stale, has a new model or is to stop.
const WAKE_EVERY: Duration = Duration::from_millis(100);
/// While posts come, the memory that the board reports is never older than this.
const MEASURE_EVERY: Duration = Duration::from_secs(10);
/// Up to this many waiting requests are handled together, so that their changes share one sync.
const MAX_BATCH: usize = 64;
const MAX_HIDDEN: usize = 100_000;

pub(super) struct Board<'a> {
    settings: &'a Settings,
    counts: Counts<'a>,
    log: Log<'a>,
    alerts: AlertLog,
    webhooks: Vec<watch::Receiver<WebhookStatus>>,
    /// Cancelled when the board stops.
    stop: Progress,
    pub view: watch::Sender<Arc<View>>,
    ranker: Ranker<'a>,
    training: Training,
    named_graph: Option<NamedGraph>,
    graph_updates: Option<GraphUpdates>,
    source_state: String,
    started_at: Micros,
    /// The memory of the counts when it was last measured, and how many posts have come since.
    memory_bytes: usize,
    measured_at: Instant,
    unmeasured_posts: usize,
}

impl<'a> Board<'a> {
    pub fn new(
        settings: &'a Settings,
        counts: Counts<'a>,
        log: Log<'a>,
        alerts: AlertLog,
        webhooks: Vec<watch::Receiver<WebhookStatus>>,
        stop: Progress,
    ) -> Result<Self> {
        let graph_name = settings.graph_name();
        let updated_graph = graph_name.as_ref().filter(|_| settings.applies_follows);
        let source_state = if settings.source.is_some() { "connecting" } else { "ready for pushes" };
        let mut board = Self {
            graph_updates: updated_graph
                .map(|name| GraphUpdates::open(&log.folder.path, name))
                .transpose()?,
            named_graph: graph_name.map(|name| NamedGraph::follow(counts.forecasting.context, &name)),
            settings,
            counts,
            log,
            alerts,
            webhooks,
            stop,
            view: watch::Sender::default(),
            ranker: Ranker::new(),
            training: Training::default(),
            source_state: source_state.into(),
            started_at: now(),
            memory_bytes: 0,
            measured_at: Instant::now(),
            unmeasured_posts: 0,
        };
        board.limit_memory()?;
        board.keep_graph_current()?;
        board.rank()?;
        board.publish();
        Ok(board)
    }

    /// Serves until the job is cancelled, the coordinator drains or something fails, and returns which.
    pub fn serve(mut self, mut mailbox: mpsc::Receiver<Request>) -> Error {
        let context = self.counts.forecasting.context;
        while context.progress.check().is_ok() && !context.core.draining.is_cancelled() {
            let mut requests = Vec::new();
            let receive =
                async { tokio::time::timeout(WAKE_EVERY, mailbox.recv_many(&mut requests, MAX_BATCH)).await };
            context.runtime.block_on(receive).ok();
            if let Err(error) = self.handle(requests).and_then(|()| self.save_and_train_if_due()) {
                return error;
            }
        }
        drop(mailbox);
        if let Err(error) = self.save_if_possible() {
            tracing::warn!(%error, "cannot save a checkpoint, so the next start replays the log");
        }
        Error::Cancelled
    }

    /// Answers lookups at once. Changes are answered once they are on disk and the view has been published.
    fn handle(&mut self, requests: Vec<Request>) -> Result<()> {
        let (mut entries, mut replies) = (Vec::new(), Vec::new());
        for request in requests {
            let (shown, state, rankings) =
                (self.ranker.shown(&self.counts), &self.counts.state, &self.ranker.rankings);
            match request {
                Request::Change(change, reply) => {
                    let is_new = self.is_new(&change, &entries);
                    entries.extend((is_new == Ok(true)).then(|| Entry::new(change)));
                    replies.extend(reply.map(|reply| (reply, is_new)));
                }
                Request::Follows(events) => {
                    self.graph_updates.iter_mut().try_for_each(|updates| updates.log.append(&events))?;
                }
                Request::SourceState(words) => self.source_state = words,
                Request::Hashtag(name, reply) => {
                    _ = reply.send(queries::hashtag(shown, state, rankings, &name))
                }
                Request::Search(query, limit, reply) => {
                    _ = reply.send(Ok(queries::search(shown, state, rankings, &query, limit)));
                }
            }
        }
        entries.extend(self.training.take_finished().map(|update| Entry::new(Change::Model(update.into()))));
        let applied = self.apply_and_publish(entries);
        for (reply, is_new) in replies {
            reply.send(applied.clone().and(is_new)).ok();
        }
        applied
    }

    fn apply_and_publish(&mut self, entries: Vec<Entry>) -> Result<()> {
        // Someone who hides a hashtag expects it to be gone from the next list that they fetch.
        let changes_hidden = entries.iter().any(|entry| matches!(entry.change, Change::Hidden { .. }));
        self.keep_graph_current()?;
        self.commit(entries)?;
        if self.is_measurement_due() {
            self.limit_memory()?;
        }
        if changes_hidden || self.ranker.is_due() {
            self.rank()?;
        }
        self.publish();
        Ok(())
    }

    /// Whether a change is to be made. A push is not if it has been made before, or is among the `pending` entries.
    fn is_new(&self, change: &Change, pending: &[Entry]) -> Result<bool> {
        let state = &self.counts.state;
        let hidden = state.hidden_hashtags.len() + state.hidden_accounts.len();
        if matches!(change, Change::Hidden { is_hidden: true, .. }) && hidden >= MAX_HIDDEN {
            return Err(Error::Full(format!("a board hides {MAX_HIDDEN} hashtags and accounts at most")));
        }
        let Some(digest) = change.push_digest() else { return Ok(true) };
        let is_pending = pending.iter().any(|entry| entry.change.push_digest() == Some(digest));
        Ok(!is_pending && !state.pushes.contains(&digest))
    }

    /// An alert is logged only after the entry that raised it, so a replay always raises it again with the same id.
    fn commit(&mut self, entries: Vec<Entry>) -> Result<()> {
        let last_notice = self.counts.state.notices.front().map(|notice| notice.time);
        self.log.append(entries, |entry| {
            self.unmeasured_posts += entry.posts();
            self.ranker.mark_outdated();
            self.counts.apply(entry)
        })?;
        for notice in self.counts.state.notices.iter().take_while(|notice| Some(notice.time) > last_notice) {
            tracing::warn!("{}", notice.text);
        }
        self.alerts.append(self.counts.alerts.drain(..).map(alert_message))
    }

    /// Moves to the latest version of the graph, and applies the source's follow events to it.
    fn keep_graph_current(&mut self) -> Result<()> {
        let Counts { forecasting, state, .. } = &mut self.counts;
        let mut warnings = Vec::new();
        if let Some(named) = self.named_graph.as_mut().filter(|_| forecasting.live.feed.intake.can_be_saved())
        {
            // Each version gets a log of its own, so that a log is replayed with the graph that it was written with.
            let save = |Forecasting { context, live, .. }: &Forecasting, stored: &Arc<_>| {
                self.log.save_checkpoint(state, live)?;
                context
                    .runtime
                    .block_on(context.core.jobs.set_graph(context.job_id.clone(), Arc::clone(stored)))
            };
            match named.catch_up(forecasting, save)? {
                Some(VersionChange::Adopted(text)) => {
                    tracing::info!("{text}");
                    self.ranker.mark_outdated();
                }
                Some(VersionChange::Refused(text)) => warnings.push(text),
                None => {}
            }
        }
        if let Some(updates) = &mut self.graph_updates {
            warnings.extend(updates.step(forecasting, self.settings)?);
        }
        for text in warnings {
            tracing::warn!("{text}");
            state.add_notice(Notice { time: now(), kind: NoticeKind::Graph, text });
        }
        Ok(())
    }

    fn is_measurement_due(&self) -> bool {
        let allowed_posts = posts_until_next_measurement(self.memory_bytes, self.settings.counts_bytes());
        self.unmeasured_posts > allowed_posts
            || (self.unmeasured_posts > 0 && self.measured_at.elapsed() > MEASURE_EVERY)
    }

    /// Measures the counts, and forgets the quietest hashtags if they are over their limit.
    fn limit_memory(&mut self) -> Result<()> {
        let limit = self.settings.counts_bytes();
        self.memory_bytes = self.counts.forecasting.live.bytes();
        if self.memory_bytes > limit {
            self.ranker.drop_preview();
            self.commit(vec![Entry::new(Change::Forget { limit: limit as u64 })])?;
            self.memory_bytes = self.counts.forecasting.live.bytes();
        }
        (self.measured_at, self.unmeasured_posts) = (Instant::now(), 0);
        Ok(())
    }

    fn save_and_train_if_due(&mut self) -> Result<()> {
        if self.log.is_checkpoint_due(&self.counts.forecasting.live) {
            self.save_if_possible()?;
        }
        if self.log.has_saved_settings && !self.settings.keeps_model {
            self.training.start_if_due(&mut self.counts.forecasting.live, &self.stop);
        }
        Ok(())
    }

    fn save_if_possible(&mut self) -> Result<()> {
        let live = &self.counts.forecasting.live;
        if live.feed.intake.can_be_saved() {
            self.log.save_checkpoint(&self.counts.state, live)
        } else {
            Ok(())
        }
    }

    fn rank(&mut self) -> Result<()> {
        self.ranker.rank(&mut self.counts, self.settings.live, &self.stop)
    }

    fn publish(&mut self) {
        let (board, state) = (self.describe(), &self.counts.state);
        if board.stale && !self.view.borrow().board.stale {
            tracing::warn!("the source is silent, so the board is stale");
        }
        // A made-up network's times have nothing to do with the clock.
        let present = if state.is_made_up { state.received_at } else { board.as_of.map(of_timestamp) };
        gauges::report(&board, present.map(|present| (now() - present).max(0)));
        self.view.send_replace(Arc::new(View { board, rankings: self.ranker.rankings.clone() }));
    }

    fn describe(&self) -> v1::Board {
        let Counts { forecasting: Forecasting { context, live, .. }, state, .. } = &self.counts;
        let (settings, shown, rankings) =
            (self.settings, self.ranker.shown(&self.counts), &self.ranker.rankings);
        v1::Board {
            name: settings.name.clone(),
            job_id: context.job_id.clone(),
            source: state.source.clone(),
            as_of: rankings.as_of,
            stale: now() - state.received_at.unwrap_or(self.started_at) > settings.stale_after,
            last_receive_time: state.received_at.map(to_timestamp),
            source_state: self.source_state.clone(),
            settings: queries::settings(live, settings.alert_at),
            question: shown.question(),
            model_time: live.served().and_then(|served| served.model_time).map(to_timestamp),
            counts: Some(v1::BoardCounts {
                posts: state.totals.posts,
                waiting_posts: live.feed.intake.waiting() as u64,
                skipped_records: state.totals.skipped,
                repeated_posts: state.totals.repeated,
                misdated_posts: state.totals.misdated,
                hidden_posts: state.totals.hidden,
                hashtags: shown.hashtags() as u64,
                active_hashtags: rankings.trends.len() as u64,
                forgotten_hashtags: state.totals.forgotten,
                alerts: self.alerts.reader().latest(),
                gaps: state.totals.gaps,
            }),
            notices: state.notices.iter().map(queries::notice).collect(),
            memory_bytes: self.memory_bytes as u64,
            memory_limit_bytes: settings.counts_bytes() as u64,
            graph: NamedGraph::describe(self.named_graph.as_ref(), context),
            disk_bytes: self.log.folder.bytes(),
            webhooks: self.webhooks.iter().map(|status| status.borrow().clone()).collect(),
        }
    }
}
