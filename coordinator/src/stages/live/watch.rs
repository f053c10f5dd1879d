//! Follows an endless stream of posts: one thread parses, and this one counts, asks and sends.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Micros, Result};
use groundswell_input::{Source, Tally};
use groundswell_model::{LiveOptions, Prediction, Purpose};
use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::{Alert, WatchStart, graph_choice};
use groundswell_rpc::micros::to_timestamp;

use super::checkpoints::{BETWEEN_CHECKPOINTS, Checkpoints};
use super::forecasting::Forecasting;
use super::named_graph::{Move, NamedGraph};
use super::options;
use super::stored::{read_model, read_state};
use super::watch_memory::{self, WatchMemory};
use crate::memory::Reservation;
use crate::stages::{Context, graph, words};

/// Batches that may be parsed ahead. Each one is time that an alert waits when posts come too fast.
const BATCHES_AHEAD: usize = 2;

/// Where events go. It fails once nobody listens.
pub(crate) type SendEvent<'a> = &'a dyn Fn(Event) -> Result<()>;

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
    /// The end of the history, whose posts may still wait for their settings.
    silent_until: Option<Micros>,
    send: SendEvent<'a>,
    /// If any are wanted.
    checkpoints: Option<Checkpoints>,
    notes_sent: Vec<String>,
}

pub(crate) fn check(start: &WatchStart) -> Result<()> {
    if start.alert_at.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
        return Err(Error::BadInput("--alert-at is a probability, from 0 to 1".into()));
    }
    lateness(start)?;
    options::parse(&start.forecast.clone().unwrap_or_default(), Purpose::Alerts).map(drop)
}

fn lateness(start: &WatchStart) -> Result<Micros> {
    Ok(options::micros(start.lateness, "--lateness", 0)?.unwrap_or(0))
}

/// Watches until `stream` ends or fails. `was_stopped` tells whether its failure was asked for.
pub(crate) fn run(
    mut context: Context,
    reservation: Reservation,
    start: &WatchStart,
    stream: Box<dyn Read + Send>,
    was_stopped: impl Fn() -> bool,
    send: SendEvent,
) -> Result<()> {
    let spec = start.forecast.clone().unwrap_or_default();
    let model = read_model(&context, &spec)?;
    let say = |text| send(Event::Note(text));
    context.memory = watch_memory::wait_for(&reservation, &context, say)?;
    if let Some(graph_choice::Source::Files(files)) =
        spec.graph.as_ref().and_then(|graph| graph.source.as_ref())
    {
        graph::check(Some(files))?;
        context.graph = Some(graph::load_files(&context, files, &context.read_as_its_state(&spec)?)?);
    }
    let live_options = LiveOptions { alert_at: start.alert_at, ..options::parse(&spec, Purpose::Alerts)? };
    let (graph, state) = (context.graph.take(), read_state(&context, &spec)?);
    let mut forecasting = Forecasting::resume(&context, graph, &spec, model.as_ref(), live_options, state)?;
    forecasting.options.skip_bad_platform_records = true;
    if let Some(stored) = forecasting.graph.clone() {
        context.runtime.block_on(context.asker_of(stored).wait_until_usable())?;
    }
    let users = forecasting.graph.as_ref().map_or(0, |stored| stored.manifest.summary.users);
    let mut memory = WatchMemory::new(&context, reservation, users);
    let (mut alerts, mut silent_until) = (Vec::new(), None);
    if !spec.posts.is_empty() {
        // What an outage left in the state is not part of the history.
        forecasting.live.advance(Some(&mut alerts))?;
        let history = forecasting.read(&spec.posts)?;
        silent_until = (!forecasting.choose_settings(&history)?).then_some(history.span.1);
        forecasting.play(&history, |live| {
            live.advance(None).and_then(|()| memory.make_room(live, &mut Vec::new(), say))
        })?;
        forecasting.live.feed.intake.begin_input();
    }
    say(format!("Watching {} for {}.\n", start.name, forecasting.live.question()))?;

    let (sender, parsed) = mpsc::sync_channel(BATCHES_AHEAD);
    let (source, options) = (Source::stream(start.name.clone(), stream), forecasting.options.clone());
    let progress = context.progress.clone();
    // Not joined: if the watch fails, this thread is waiting for bytes, and ends with the call.
    std::thread::spawn(move || {
        let ended = groundswell_input::follow_posts(source, &options, &progress, &mut |batch, tally| {
            sender.send(Parsed::Batch(StreamPost::all(batch).collect(), tally)).map_err(|_| Error::Cancelled)
        });
        sender.send(Parsed::End(ended.map(drop))).ok();
    });

    let mut watch = Watch {
        forecasting,
        named_graph: NamedGraph::name_in(&spec).map(|name| NamedGraph::follow(&context, name)),
        memory,
        lateness: lateness(start)?,
        alerts,
        silent_until,
        send,
        checkpoints: spec.keep_state.then(Checkpoints::new),
        notes_sent: Vec::new(),
    };
    let followed = watch.follow(&parsed).and_then(|ended| watch.finish().map(|()| ended));
    // Whatever went wrong, the last checkpoint has every post that came.
    let saved = watch.save_and_sum_up();
    let ended = followed?;
    saved.and(if was_stopped() { Ok(()) } else { ended })
}

impl Watch<'_> {
    /// Takes in every batch, and returns how the reading ended.
    fn follow(&mut self, parsed: &Receiver<Parsed>) -> Result<Result<()>> {
        let mut is_saved = self.forecasting.live.feed.counts().counted == 0;
        self.take(Vec::new())?;
        loop {
            let is_saving = self.checkpoints.as_ref().is_some_and(Checkpoints::is_under_way);
            let patience = if is_saving { Duration::ZERO } else { BETWEEN_CHECKPOINTS / 4 };
            let received = parsed.recv_timeout(patience);
            self.catch_up_with_graph()?;
            match received {
                Ok(Parsed::Batch(posts, tally)) => {
                    self.forecasting.tally += tally;
                    self.take(posts)?;
                    is_saved = false;
                }
                Ok(Parsed::End(ended)) => return Ok(ended),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Internal("this is a bug in Groundswell: the reader failed".into()));
                }
            }
            self.send_pieces(1)?;
            let is_wanted = !is_saved && self.forecasting.live.feed.intake.can_be_saved();
            if let Some(checkpoints) = self.checkpoints.as_mut().filter(|it| is_wanted && it.is_due()) {
                checkpoints.begin(&mut self.forecasting.live);
                is_saved = true;
            }
        }
    }

    fn take(&mut self, posts: Vec<StreamPost>) -> Result<()> {
        let Forecasting { live, authors, .. } = &mut self.forecasting;
        for post in posts.into_iter().filter(|post| authors.keeps(post.users.author)) {
            live.feed.intake.add_streamed(post, self.lateness);
        }
        let advanced = live.advance(Some(&mut self.alerts));
        self.send_news().and(advanced)?;
        let say = |text| (self.send)(Event::Note(text));
        self.memory.make_room(&mut self.forecasting.live, &mut self.alerts, say)?;
        if self.alerts.is_empty() { Ok(()) } else { self.send_news() }
    }

    fn catch_up_with_graph(&mut self) -> Result<()> {
        let Some(named) = &mut self.named_graph else { return Ok(()) };
        match named.catch_up(&mut self.forecasting, |_, _| Ok(()))? {
            Some(Move::Made(text) | Move::Refused(text)) => (self.send)(Event::Note(text + "\n")),
            None => Ok(()),
        }
    }

    /// Sends the alerts, and whatever has not been said before of the settings and the model.
    fn send_news(&mut self) -> Result<()> {
        for note in self.forecasting.description() {
            if !self.notes_sent.contains(&note) {
                (self.send)(Event::Note(note.clone()))?;
                self.notes_sent.push(note);
            }
        }
        let alerts = self
            .alerts
            .drain(..)
            .filter(|alert| alert.trend.is_none_or(|it| Some(it.time) > self.silent_until));
        alerts.map(message).try_for_each(|alert| (self.send)(Event::Alert(alert)))
    }

    /// Sends up to so many pieces of the checkpoint that is under way.
    fn send_pieces(&mut self, most: usize) -> Result<()> {
        let pieces = std::iter::from_fn(|| self.checkpoints.as_mut()?.next_piece(&mut self.forecasting.live));
        pieces.take(most).try_for_each(|piece| (self.send)(Event::Checkpoint(piece)))
    }

    /// Counts the posts that are held. A state keeps them instead while more posts would give better settings.
    fn finish(&mut self) -> Result<()> {
        let live = &mut self.forecasting.live;
        live.feed.intake.flush();
        if self.checkpoints.is_some() && !live.choose_settings(&|_| {}) {
            return Ok(());
        }
        // The next run may bring a newer graph.
        let finished = live.finish(Some(&mut self.alerts)).and_then(|()| live.ask_graph_now());
        self.send_news().and(finished)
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
        (self.send)(Event::Note(summary))
    }
}

pub(crate) fn message(alert: Prediction) -> Alert {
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
