//! Follows an endless stream of posts: one thread parses, and this one counts, asks and tells.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use groundswell_cascade::Arrival;
use groundswell_core::{Error, Result};
use groundswell_input::{Source, Tally};
use groundswell_model::{Alert, Lateness};
use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::{self, WatchStart, graph_choice};

use super::checkpoints::{BETWEEN_CHECKPOINTS, Checkpoints};
use super::{Forecasting, micros, read_model};
use crate::stages::{Context, graph, words};

/// Batches that may be parsed ahead. Each one is time that an alert waits when posts come too fast.
const BATCHES_AHEAD: usize = 2;

/// Where events go. It fails once nobody listens.
pub(crate) type Tell<'a> = &'a dyn Fn(Event) -> Result<()>;

/// The posts of the stream, a batch at a time, and then how the reading ended.
enum Parsed {
    Batch(Vec<Arrival>, Tally),
    End(Result<()>),
}

struct Watch<'a> {
    forecasting: Forecasting<'a>,
    lateness: Lateness,
    alert_at: f64,
    tell: Tell<'a>,
    /// If any are wanted.
    checkpoints: Option<Checkpoints>,
    doubts_told: Vec<String>,
}

pub(crate) fn check(start: &WatchStart) -> Result<()> {
    if !(0.0..=1.0).contains(&start.alert_at) {
        return Err(Error::BadInput("--alert-at is a probability, from 0 to 1".into()));
    }
    micros(start.lateness, "--lateness", 0)?;
    super::check(&start.forecast.clone().unwrap_or_default())
}

/// Watches until `stream` ends or fails. `was_stopped` tells whether its failure was asked for.
pub(crate) fn run(
    mut context: Context,
    start: &WatchStart,
    stream: Box<dyn Read + Send>,
    was_stopped: impl Fn() -> bool,
    tell: Tell,
) -> Result<()> {
    let spec = start.forecast.clone().unwrap_or_default();
    let model = read_model(&context, &spec)?;
    if let Some(graph_choice::Source::Files(files)) =
        spec.graph.as_ref().and_then(|graph| graph.source.as_ref())
    {
        graph::check(Some(files))?;
        context.graph = Some(graph::load_files(&context, files, &spec.read)?);
    }
    let mut forecasting = Forecasting::open(&context, &spec, &model, false)?;
    context.runtime.block_on(context.asker()?.wait_until_usable())?;
    if !spec.posts.is_empty() {
        forecasting.play(&spec.posts)?;
        forecasting.live.carry_on();
    }
    tell(Event::Note(format!("Watching {} for {}.\n", start.name, model.question())))?;

    let (sender, parsed) = mpsc::sync_channel(BATCHES_AHEAD);
    let (source, options) = (Source::stream(start.name.clone(), stream), forecasting.options.clone());
    let progress = context.progress.clone();
    // Not joined: if the watch fails, this thread is waiting for bytes, and ends with the call.
    std::thread::spawn(move || {
        let ended = groundswell_input::follow_posts(source, &options, &progress, &mut |batch, tally| {
            sender.send(Parsed::Batch(Arrival::all(batch).collect(), tally)).map_err(|_| Error::Cancelled)
        });
        sender.send(Parsed::End(ended.map(drop))).ok();
    });

    let mut watch = Watch {
        forecasting,
        lateness: Lateness::new(micros(start.lateness, "--lateness", 0)?.unwrap_or(0)),
        alert_at: start.alert_at,
        tell,
        checkpoints: spec.keep_state.then(Checkpoints::new),
        doubts_told: Vec::new(),
    };
    let ended = watch.follow(&parsed)?;
    watch.finish()?;
    if was_stopped() { Ok(()) } else { ended.and_then(|()| watch.forecasting.live.check_geography()) }
}

impl Watch<'_> {
    /// Takes in every batch, and returns how the reading ended.
    fn follow(&mut self, parsed: &Receiver<Parsed>) -> Result<Result<()>> {
        let mut is_saved = self.forecasting.live.intake().counted == 0;
        loop {
            let is_saving = self.checkpoints.as_ref().is_some_and(Checkpoints::is_under_way);
            let patience = if is_saving { Duration::ZERO } else { BETWEEN_CHECKPOINTS / 4 };
            match parsed.recv_timeout(patience) {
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
            if let Some(checkpoints) = self.checkpoints.as_mut().filter(|it| !is_saved && it.is_due()) {
                checkpoints.begin(&mut self.forecasting.live);
                is_saved = true;
            }
        }
    }

    fn take(&mut self, posts: Vec<Arrival>) -> Result<()> {
        let Forecasting { context, live, authors, .. } = &mut self.forecasting;
        let users = &context.stored_graph()?.graph()?.users;
        let counts = |post: &Arrival| {
            authors
                .as_ref()
                .is_none_or(|authors| users.find(post.voice.author).is_some_and(|it| authors.contains(it)))
        };
        posts.into_iter().filter(counts).for_each(|post| self.lateness.add(post, |post| live.apply(post)));
        self.alert()
    }

    fn alert(&mut self) -> Result<()> {
        for alert in self.forecasting.forecast()? {
            if alert.forecast.probability >= self.alert_at {
                (self.tell)(Event::Alert(message(alert)))?;
            }
        }
        for doubt in self.forecasting.live.doubts() {
            if !self.doubts_told.contains(&doubt) {
                (self.tell)(Event::Note(words::line("Warning", &doubt)))?;
                self.doubts_told.push(doubt);
            }
        }
        Ok(())
    }

    /// Sends up to so many pieces of the checkpoint that is under way.
    fn send_pieces(&mut self, most: usize) -> Result<()> {
        let pieces = std::iter::from_fn(|| self.checkpoints.as_mut()?.next_piece(&mut self.forecasting.live));
        pieces.take(most).try_for_each(|piece| (self.tell)(Event::Checkpoint(piece)))
    }

    fn finish(&mut self) -> Result<()> {
        self.lateness.flush().for_each(|post| self.forecasting.live.apply(post));
        self.alert()?;
        self.send_pieces(usize::MAX)?;
        self.checkpoints.iter_mut().for_each(|checkpoints| checkpoints.begin(&mut self.forecasting.live));
        self.send_pieces(usize::MAX)?;
        (self.tell)(Event::Note(self.forecasting.summary()))
    }
}

fn message(alert: Alert) -> v1::Alert {
    let (id, Alert { hashtag, reached_at, posts, forecast }) = (alert.id(), alert);
    v1::Alert {
        id,
        hashtag,
        probability: forecast.probability,
        expected_posts: forecast.expected_posts,
        expected_low: forecast.expected_low,
        expected_high: forecast.expected_high,
        posts,
        reach_time: Some(groundswell_rpc::micros::to_timestamp(reached_at)),
        drivers: forecast.drivers,
    }
}
