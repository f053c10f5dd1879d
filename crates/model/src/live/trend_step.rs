//! Moves a trend forecast on. Before each post it does what falls due as time passes up to that post: at the ticks
//! it takes moments to learn from, and in a stream it judges the hashtags that have grown.

use groundswell_cascade::{HashtagRef, LogWindow, Novelty, Post, PostRef, Slot, Tracker};
use groundswell_core::{HOUR, Micros, Progress, Result};
use groundswell_features::TrendSettings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::feed::Feed;
use super::prediction::{Prediction, TrendColumns};
use crate::trend::{
    History, Learner, Pending, Served, Snapshot, Surges, TrendModel, add_graph_inputs, pace_drivers,
};

/// A late post counts as made now, unless it is later than both this and the horizon.
const LONGEST_DELAY: Micros = HOUR;
/// How many posts are prefetched for together.
const PREFETCHED: usize = 64;
/// One thread takes this many snapshots at a time.
const TAKEN_TOGETHER: usize = 32;
/// This many snapshots are judged together at most.
const JUDGED_TOGETHER: usize = 4_096;
/// A snapshot with its name and inputs.
const SNAPSHOT_BYTES: usize = size_of::<Snapshot>() + 32 + 6 * groundswell_features::TREND_FEATURES.len();

/// All that a trend forecast remembers. Its serialised form is part of the format of a checkpoint.
#[derive(Serialize, Deserialize)]
pub(super) struct TrendCounts {
    pub tracker: Tracker,
    /// The first tick that has not been taken.
    next_tick: Option<i64>,
    pub pending: Pending,
    pub learner: Learner,
    /// The snapshots that may raise alerts, in time order.
    pub candidates: Vec<Snapshot>,
    surges: Surges,
}

impl TrendCounts {
    pub fn new(tracker: Tracker) -> Self {
        Self {
            tracker,
            next_tick: None,
            pending: Pending::default(),
            learner: Learner::default(),
            candidates: Vec::new(),
            surges: Surges::default(),
        }
    }

    /// Makes counts that were read from a file usable, unless their parts do not fit together.
    pub fn restore(&mut self) -> Option<()> {
        self.tracker.restore()?;
        let is_valid =
            |snapshot: &Snapshot| TrendModel::can_read(snapshot) && self.tracker.has_slot(snapshot.slot);
        (self.learner.is_valid() && self.pending.0.iter().chain(&self.candidates).all(is_valid)).then_some(())
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.tracker.bytes() + self.bytes_beside_tracker()
    }

    /// Forgets the quietest hashtags and authors until it takes about `limit`. Returns how many hashtags those were.
    pub fn forget_down_to(&mut self, limit: usize) -> usize {
        let limit = limit.saturating_sub(self.bytes_beside_tracker()).max(limit / 4);
        let freed = self.tracker.forget_quietest(limit);
        let is_kept = |snapshot: &Snapshot| freed.binary_search(&snapshot.slot).is_err();
        self.pending.0.retain(is_kept);
        self.candidates.retain(is_kept);
        self.learner.served.iter_mut().for_each(|served| served.record.keep_only(&self.tracker));
        freed.len()
    }

    fn bytes_beside_tracker(&self) -> usize {
        let record = self.learner.served.as_ref().map_or(0, |served| served.record.bytes());
        let unasked: usize = self.pending.0.iter().map(|it| size_of_val(&it.unasked[..])).sum();
        (self.pending.0.len() + self.learner.sample.size()) * SNAPSHOT_BYTES + unasked + record
    }

    /// Some active hashtags at the present, in an order that owes nothing to their slots.
    fn snapshots(&self, mut slots: Vec<Slot>, with_graph: bool) -> Vec<Snapshot> {
        let (tracker, platform) = (&self.tracker, self.tracker.platform());
        slots.par_sort_unstable_by_key(|&slot| tracker.name(slot));
        let snapshots = |slots| Snapshot::of_all(tracker, slots, &platform, with_graph);
        slots.par_chunks(TAKEN_TOGETHER).flat_map_iter(snapshots).collect()
    }
}

/// The counts, and all that moving them on takes.
pub(super) struct Step<'s, 'f> {
    pub state: &'s mut TrendCounts,
    pub feed: &'s mut Feed<'f>,
    pub settings: TrendSettings,
    pub model: Option<&'s TrendModel>,
    pub with_graph: bool,
    pub history: Option<&'s mut History>,
    pub alerts: Option<&'s mut Vec<Prediction>>,
    pub alert_at: f64,
    pub progress: &'s Progress,
}

impl Step<'_, '_> {
    pub fn count_ready(&mut self) -> Result<()> {
        while let Some(time) = self.feed.intake.ready.front().map(|post| post.time) {
            let ready = &self.feed.intake.ready;
            if ready.len().is_multiple_of(PREFETCHED) {
                self.state.tracker.prefetch(ready.range(..PREFETCHED).map(PostRef::Streamed));
            }
            // The post stays in the queue until nothing can fail any more.
            self.pass_time_before(time)?;
            let Some(post) = self.feed.intake.ready.pop_front() else { break };
            self.count(PostRef::Streamed(&post));
        }
        self.judge_candidates()
    }

    pub fn count_logged(&mut self, window: LogWindow) -> Result<()> {
        self.state.tracker.reserve_for(window.log());
        for run in window.runs() {
            self.state.tracker.prefetch(run.clone());
            for post in run {
                self.pass_time_before(post.time())?;
                if self.feed.intake.admit(post) {
                    self.count(post);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn count(&mut self, post: PostRef) {
        let now = self.state.tracker.now();
        if now.is_some_and(|now| now - post.time() > LONGEST_DELAY.max(self.settings.horizon)) {
            self.feed.counts.too_late += 1;
            return;
        }
        let mut hashtags = SmallVec::<[HashtagRef; 8]>::new();
        let novelty = self.feed.count(post, now, |hashtag, _| hashtags.push(hashtag));
        if novelty != Novelty::Repeat {
            self.state.tracker.add(post, novelty == Novelty::NewPost, &hashtags);
        }
    }

    /// Does all that is due before a post at this time.
    #[inline]
    fn pass_time_before(&mut self, time: Micros) -> Result<()> {
        let moves_on = self.state.tracker.now().is_some_and(|now| time > now);
        if moves_on { self.pass_time_up_to(time - 1) } else { Ok(()) }
    }

    /// Does all that is due at the present and at the ticks up to a time, which no other post is before.
    #[inline]
    pub fn pass_time_up_to(&mut self, time: Micros) -> Result<()> {
        let (state, settings) = (&mut *self.state, self.settings);
        let Some((first_post, _)) = state.tracker.span() else { return Ok(()) };
        let mut grown = state.tracker.take_grown();
        if self.alerts.is_some() && !grown.is_empty() {
            // Without this, every hashtag that is always large would raise an alert as a stream begins.
            grown.retain(|&slot| !state.tracker.lacks_usual_level(slot));
            state.candidates.extend(state.snapshots(grown, self.with_graph));
        }
        let mut tick =
            *state.next_tick.get_or_insert_with(|| settings.tick_from(first_post + 2 * settings.horizon));
        while settings.time_of(tick) <= time {
            let has_work = (self.model.is_none() || self.alerts.is_some())
                && (self.state.tracker.active().len() > 0 || !self.state.pending.0.is_empty());
            if has_work {
                self.take_tick(settings.time_of(tick))?;
            }
            tick = if has_work { tick + 1 } else { settings.tick_from(time + 1).max(tick + 1) };
            self.state.next_tick = Some(tick);
        }
        if self.state.candidates.len() >= JUDGED_TOGETHER { self.judge_candidates() } else { Ok(()) }
    }

    /// It can be taken again after a failure.
    fn take_tick(&mut self, time: Micros) -> Result<()> {
        let (state, horizon) = (&mut *self.state, self.settings.horizon);
        state.tracker.advance_to(time);
        if state.pending.needs_graph(time, horizon) {
            ask_graph(self.feed, state.pending.0.iter_mut(), horizon)?;
        }
        while let Some(moment) = state.pending.resolve(&state.tracker) {
            match &mut self.history {
                Some(history) => history.add(moment),
                None => state.learner.add(moment),
            }
        }
        if state.learner.is_due(time, horizon) {
            self.judge_candidates()?;
            self.state.learner.discard_model(time);
        }
        let mut snapshots = self.state.snapshots(self.state.tracker.active().collect(), self.with_graph);
        if let Some(Served { model: Some(model), record, .. }) = &mut self.state.learner.served {
            ask_graph(self.feed, snapshots.iter_mut(), horizon)?;
            record.add(time, &snapshots, model);
        }
        if self.alerts.is_some() {
            self.state.candidates.extend_from_slice(&snapshots);
        }
        if self.model.is_none() {
            self.state.pending.0.extend(snapshots);
        }
        Ok(())
    }

    /// Gives every snapshot that has been taken its inputs from the graph.
    pub fn ask_graph_now(&mut self) -> Result<()> {
        let TrendCounts { pending, candidates, .. } = &mut *self.state;
        ask_graph(self.feed, pending.0.iter_mut().chain(candidates), self.settings.horizon)
    }

    pub fn judge_candidates(&mut self) -> Result<()> {
        let TrendCounts { candidates, surges, learner, .. } = &mut *self.state;
        let Some(alerts) = &mut self.alerts else { return Ok(()) };
        if let Some(model) =
            learner.model_unless(self.model, self.settings, self.with_graph, self.progress)?
        {
            ask_graph(self.feed, candidates.iter_mut(), self.settings.horizon)?;
            let probabilities: Vec<_> =
                candidates.par_iter().with_min_len(256).map(|it| model.forecast(it).0).collect();
            for (candidate, probability) in candidates.iter().zip(probabilities) {
                if surges.begins(candidate, probability, self.alert_at, self.settings.horizon) {
                    alerts.push(prediction(candidate, Some(model)));
                }
            }
        }
        candidates.clear();
        Ok(())
    }

    pub fn forecasts(&mut self, time: Micros) -> Result<Vec<Prediction>> {
        self.pass_time_up_to(time)?;
        self.state.tracker.advance_to(time);
        self.present_forecasts()
    }

    /// The forecasts at the tracker's present. Making them changes nothing that a later one depends on.
    pub fn present_forecasts(&mut self) -> Result<Vec<Prediction>> {
        let mut snapshots = self.state.snapshots(self.state.tracker.active().collect(), self.with_graph);
        ask_graph(self.feed, snapshots.iter_mut(), self.settings.horizon)?;
        let model =
            self.state.learner.model_unless(self.model, self.settings, self.with_graph, self.progress)?;
        Ok(snapshots.into_par_iter().with_min_len(256).map(|snapshot| prediction(&snapshot, model)).collect())
    }
}

/// Gives snapshots the inputs from the graph that they await, or has them do without if this run has no graph.
fn ask_graph<'s>(
    feed: &mut Feed,
    snapshots: impl Iterator<Item = &'s mut Snapshot>,
    horizon: Micros,
) -> Result<()> {
    let Some(graph) = &mut feed.graph else {
        snapshots.for_each(|snapshot| snapshot.unasked.clear());
        return Ok(());
    };
    add_graph_inputs(snapshots, horizon, &mut graph.users, &graph.ask)
}

fn prediction(snapshot: &Snapshot, model: Option<&TrendModel>) -> Prediction {
    let (probability, expected) = model.map(|model| model.forecast(snapshot)).unzip();
    let Snapshot { time, usual: usual_posts, target, .. } = *snapshot;
    Prediction {
        hashtag: format!("#{}", String::from_utf8_lossy(&snapshot.hashtag)),
        probability,
        expected,
        posts: snapshot.recent.into(),
        reached_at: snapshot.reached_at,
        drivers: model.map_or_else(|| pace_drivers(snapshot), |model| model.drivers(snapshot)),
        trend: Some(TrendColumns { time, usual_posts, target, pace: snapshot.pace().into() }),
    }
}
