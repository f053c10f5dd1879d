//! Follows an endless stream of posts: one thread parses, and this one counts, asks and sends.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Micros, Progress, Result};
use groundswell_input::{Options, Source, Tally};
use groundswell_model::{LiveOptions, Prediction, Purpose};
use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::{Alert, Input, WatchStart, graph_choice};
use groundswell_rpc::micros::to_timestamp;

use super::checkpoints::Checkpoints;
use super::forecasting::Forecasting;
use super::named_graph::{NamedGraph, VersionChange};
use super::options;
use super::stored::read_model;
pub(crate) use super::watch_memory::wait_for_memory;
use super::watch_memory::{SendEvent, WatchMemory};
use crate::blocking::bug;
use crate::memory::Reservation;
use crate::spec::forecast_graph_name;
use crate::stages::{Context, graph, words};

/// Batches that may be parsed ahead. When posts come faster than they are counted, each one delays the alerts.
const BATCHES_AHEAD: usize = 2;
/// A batch is not split into parts of fewer posts than this, since each part may cost a query to the workers.
const SMALLEST_PART: usize = 2048;
/// How often it looks for new lines of description, and, while no posts come, for a due checkpoint or a new graph.
const WAKE_EVERY: Duration = Duration::from_millis(500);

/// The posts of the stream, a batch at a time, and then how the reading ended.
enum Parsed {
    Batch(Vec<StreamPost>, Tally),
    End(Result<()>),
}

struct Watch<'a> {
    forecasting: Forecasting<'a>,
    named_graph: Option<NamedGraph>,
    memory: WatchMemory<'a>,
    lateness: Micros,
    /// The alerts that have yet to be sent.
    alerts: Vec<Prediction>,
    /// The time of the history's last post, if those posts still wait for settings. Their alerts are dropped later.
    history_end: Option<Micros>,
    send: SendEvent<'a>,
    /// `None` unless the client keeps a state.
    checkpoints: Option<Checkpoints>,
    /// The lines of description that have been sent, and when new ones were last looked for.
    described: Vec<String>,
    described_at: Instant,
}

pub(crate) fn check(start: &WatchStart) -> Result<()> {
    options::check_alert_at(start.alert_at)?;
    lateness(start)?;
    options::parse(&start.forecast.clone().unwrap_or_default(), Purpose::Alerts).map(drop)
}

fn lateness(start: &WatchStart) -> Result<Micros> {
    Ok(options::micros(start.lateness, "--lateness", 0)?.unwrap_or(0))
}

/// Watches until `stream` ends or fails. `was_stopped` tells whether the client caused that failure by asking to stop.
pub(crate) fn run(
    context: &Context,
    reservation: Reservation,
    start: &WatchStart,
    stream: Box<dyn Read + Send>,
    was_stopped: impl Fn() -> bool,
    send: SendEvent,
) -> Result<()> {
    let spec = start.forecast.clone().unwrap_or_default();
    let model = read_model(context, &spec)?;
    if let Some(graph_choice::Source::Files(files)) = spec.graph.as_ref().and_then(|it| it.source.as_ref()) {
        graph::check(Some(files))?;
        context.set_graph(Some(graph::load_files(context, files, &context.read_as_its_state(&spec)?)?));
    }
    let live_options = LiveOptions { alert_at: start.alert_at, ..options::parse(&spec, Purpose::Alerts)? };
    let mut forecasting = Forecasting::open(context, &spec, model.as_ref(), live_options)?;
    forecasting.options.skip_bad_platform_records = true;
    if let Some(stored) = context.graph() {
        context.runtime.block_on(context.asker_of(stored).wait_until_usable())?;
    }
    let mut watch = Watch {
        forecasting,
        named_graph: forecast_graph_name(&spec).map(|name| NamedGraph::follow(context, name)),
        memory: WatchMemory::new(context, reservation, send),
        lateness: lateness(start)?,
        alerts: Vec::new(),
        history_end: None,
        send,
        checkpoints: None,
        described: Vec::new(),
        described_at: Instant::now(),
    };
    watch.count_history(&spec.posts)?;
    watch.send_note(format!("Watching {} for {}.\n", start.name, watch.forecasting.live.question()))?;

    watch.checkpoints = spec.keep_state.then(Checkpoints::new);
    let source = Source::stream(start.name.clone(), stream);
    let parsed = parse_on_own_thread(source, watch.forecasting.options.clone(), context.progress.clone());
    let followed = watch.follow(&parsed).and_then(|ended| watch.finish().map(|()| ended));
    // Whatever went wrong, the last checkpoint has every post that came.
    let saved = watch.save_and_sum_up();
    let ended = followed?;
    saved.and(if was_stopped() { Ok(()) } else { ended })
}

/// The thread is never joined: if the watch fails, it is still waiting for bytes, and ends when the call does.
fn parse_on_own_thread(source: Source, options: Options, progress: Progress) -> Receiver<Parsed> {
    let (sender, parsed) = mpsc::sync_channel(BATCHES_AHEAD);
    std::thread::spawn(move || {
        let ended = groundswell_input::follow_posts(source, &options, &progress, &mut |batch, tally| {
            sender.send(Parsed::Batch(StreamPost::all(batch).collect(), tally)).map_err(|_| Error::Cancelled)
        });
        sender.send(Parsed::End(ended.map(drop))).ok();
    });
    parsed
}

impl Watch<'_> {
    /// Counts the posts of `--history`, which raise no alerts.
    fn count_history(&mut self, files: &[Input]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let Self { forecasting, memory, alerts, history_end, .. } = self;
        // The posts that an outage left waiting in the state are not history, so they do raise alerts.
        forecasting.live.advance(Some(alerts))?;
        let history = forecasting.read(files)?;
        *history_end = (!forecasting.choose_settings(&history)?).then_some(history.span.1);
        forecasting.play(&history, |live| memory.make_room(live, &mut Vec::new()))?;
        forecasting.live.feed.intake.begin_input();
        Ok(())
    }

    /// Counts every batch. The inner result tells how the reading ended.
    fn follow(&mut self, parsed: &Receiver<Parsed>) -> Result<Result<()>> {
        let mut is_saved = self.forecasting.live.feed.counts().counted == 0;
        self.count(std::iter::empty())?;
        self.send_description()?;
        loop {
            let is_saving = self.checkpoints.as_ref().is_some_and(Checkpoints::is_under_way);
            let received = parsed.recv_timeout(if is_saving { Duration::ZERO } else { WAKE_EVERY });
            self.catch_up_with_graph()?;
            match received {
                Ok(Parsed::Batch(posts, tally)) => {
                    self.forecasting.tally += tally;
                    self.count_batch(posts)?;
                    is_saved = false;
                }
                Ok(Parsed::End(ended)) => return Ok(ended),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(bug("the reader failed")),
            }
            if self.described_at.elapsed() >= WAKE_EVERY {
                self.send_description()?;
            }
            self.send_pieces(1)?;
            let is_wanted = !is_saved && self.forecasting.live.feed.intake.can_be_saved();
            if let Some(checkpoints) = self.checkpoints.as_mut().filter(|it| is_wanted && it.is_due()) {
                checkpoints.begin(&mut self.forecasting.live);
                is_saved = true;
            }
        }
    }

    /// Counts a batch. Near the limit of memory it does so in parts, since one batch can outgrow a small limit.
    fn count_batch(&mut self, posts: Vec<StreamPost>) -> Result<()> {
        let mut posts = posts.into_iter();
        while posts.len() > 0 {
            let part = self.memory.posts_that_fit(&self.forecasting.live).max(SMALLEST_PART);
            if let Err(error) = self.count(posts.by_ref().take(part)) {
                // The last checkpoint is to have every post that came.
                self.add_to_intake(posts);
                return Err(error);
            }
        }
        Ok(())
    }

    fn add_to_intake(&mut self, posts: impl Iterator<Item = StreamPost>) {
        let Forecasting { live, authors, .. } = &mut self.forecasting;
        for post in posts.filter(|post| authors.keeps(post.users.author)) {
            live.feed.intake.add_streamed(post, self.lateness);
        }
    }

    fn count(&mut self, posts: impl Iterator<Item = StreamPost>) -> Result<()> {
        self.add_to_intake(posts);
        let advanced = self.forecasting.live.advance(Some(&mut self.alerts));
        self.send_alerts().and(advanced)?;
        self.memory.make_room(&mut self.forecasting.live, &mut self.alerts)?;
        self.send_alerts()
    }

    fn catch_up_with_graph(&mut self) -> Result<()> {
        let Some(named) = &mut self.named_graph else { return Ok(()) };
        match named.catch_up(&mut self.forecasting, |_, _| Ok(()))? {
            Some(VersionChange::Adopted(text) | VersionChange::Refused(text)) => self.send_note(text + "\n"),
            None => Ok(()),
        }
    }

    fn send_note(&self, text: String) -> Result<()> {
        (self.send)(Event::Note(text))
    }

    /// Sends the lines about the settings and the model that have not been sent before.
    fn send_description(&mut self) -> Result<()> {
        self.described_at = Instant::now();
        for line in self.forecasting.description() {
            if !self.described.contains(&line) {
                self.send_note(line.clone())?;
                self.described.push(line);
            }
        }
        Ok(())
    }

    fn send_alerts(&mut self) -> Result<()> {
        let is_after_history =
            |alert: &Prediction| alert.trend.is_none_or(|it| Some(it.time) > self.history_end);
        let mut alerts = self.alerts.drain(..).filter(is_after_history).map(alert_message);
        alerts.try_for_each(|alert| (self.send)(Event::Alert(alert)))
    }

    /// Sends up to `most` pieces of the checkpoint that is under way.
    fn send_pieces(&mut self, most: usize) -> Result<()> {
        let pieces = std::iter::from_fn(|| self.checkpoints.as_mut()?.next_piece(&mut self.forecasting.live));
        pieces.take(most).try_for_each(|piece| (self.send)(Event::Checkpoint(piece)))
    }

    /// Counts the posts that still wait. If more posts would give better settings, they are left in the state instead.
    fn finish(&mut self) -> Result<()> {
        let live = &mut self.forecasting.live;
        live.feed.intake.flush();
        if self.checkpoints.is_some() && !live.choose_settings(None)? {
            return Ok(());
        }
        // The next run may bring a newer graph.
        let finished = live.finish(Some(&mut self.alerts)).and_then(|()| live.ask_graph_now());
        self.send_description().and_then(|()| self.send_alerts()).and(finished)
    }

    fn save_and_sum_up(&mut self) -> Result<()> {
        self.send_pieces(usize::MAX)?;
        self.checkpoints.iter_mut().for_each(|checkpoints| checkpoints.begin(&mut self.forecasting.live));
        self.send_pieces(usize::MAX)?;
        let mut summary = self.forecasting.context.reading_notes() + &self.forecasting.summary();
        if self.memory.forgotten_hashtags > 0 {
            let forgotten = words::count(self.memory.forgotten_hashtags);
            summary += &words::line("Forgotten", &format!("{forgotten} hashtags, to stay within --memory"));
        }
        self.send_note(summary)
    }
}

/// A forecast as the API's alert.
pub(crate) fn alert_message(alert: Prediction) -> Alert {
    let [expected_low, expected_posts, expected_high] = alert.expected.unwrap_or_default();
    Alert {
        id: alert.id(),
        probability: alert.probability.unwrap_or_default(),
        expected_posts,
        expected_low,
        expected_high,
        posts: alert.posts,
        reach_time: Some(to_timestamp(alert.reached_at)),
        time: alert.trend.map(|trend| to_timestamp(trend.time)),
        usual_posts: alert.trend.map_or(0.0, |trend| trend.usual_posts),
        target: alert.trend.map_or(0, |trend| trend.target),
        hashtag: alert.hashtag,
        drivers: alert.drivers,
    }
}
