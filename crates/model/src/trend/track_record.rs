//! A board's past forecasts, scored against what happened.

use std::collections::VecDeque;

use foldhash::HashMap;
use groundswell_cascade::Tracker;
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use super::model::TrendModel;
use super::scores::BANDS;
use super::snapshot::Snapshot;

/// A hashtag's forecasts are kept for this many horizons.
const HORIZONS_KEPT: Micros = 4;
/// This many scored alerts are kept, and as many retrainings.
const LATEST_KEPT: usize = 100;

/// Its serialised form is part of the format of a board's checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct TrackRecord {
    /// The scored forecasts, by their probability.
    bands: [BandTotals; BANDS.len() - 1],
    /// Those whose outcome lay in their interval.
    pub covered: u64,
    /// The sum of their errors.
    pub error: f64,
    /// The same for expecting as many posts as in the last horizon.
    pub no_change_error: f64,
    /// The scored alerts.
    pub alerts: u64,
    /// Those whose hashtag reached its target.
    pub true_alerts: u64,
    /// The latest of the scored alerts, newest first, each with its hashtag.
    pub latest_alerts: VecDeque<(String, PastForecast)>,
    /// The latest retrainings, newest first.
    pub retrainings: VecDeque<Retraining>,
    open_alerts: VecDeque<(String, PastForecast)>,
    forecasts: HashMap<Box<[u8]>, Vec<PastForecast>>,
}

/// Sums over the scored forecasts in one band of probability.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct BandTotals {
    /// How many there are.
    pub forecasts: u64,
    /// The sum of their probabilities.
    pub probability: f64,
    /// How many took off.
    pub take_offs: u64,
}

/// A forecast that was made.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PastForecast {
    /// When.
    pub time: Micros,
    /// The chance of taking off.
    pub probability: f64,
    /// The low end, the median and the high end of the outcome.
    pub expected: [u64; 3],
    /// The posts of the horizon before.
    pub posts: u64,
    /// The posts that were a take-off.
    pub target: u64,
    /// The posts of the horizon after, once that has passed.
    pub outcome: Option<u32>,
}

/// A model that was trained, and whether it replaced the one in use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Retraining {
    /// The present when the training began.
    pub time: Micros,
    /// Whether it did.
    pub is_adopted: bool,
    /// The moments that it learned from.
    pub moments: u64,
    /// Its skill and that of the one in use, if they could be compared.
    pub skills: Option<[f64; 2]>,
}

impl TrackRecord {
    /// The bands of probability that hold any forecasts, each with its edges.
    pub fn bands(&self) -> impl Iterator<Item = ([f64; 2], BandTotals)> {
        BANDS.array_windows().copied().zip(self.bands).filter(|(_, band)| band.forecasts > 0)
    }

    /// The latest forecasts of a hashtag without its `#`, oldest first.
    pub fn forecasts_of(&self, hashtag: &[u8]) -> &[PastForecast] {
        self.forecasts.get(hashtag).map_or(&[], Vec::as_slice)
    }

    /// Notes the forecasts of one tick.
    pub(crate) fn add(&mut self, time: Micros, snapshots: &[Snapshot], model: &TrendModel) {
        self.forecasts.retain(|_, forecasts| {
            forecasts.retain(|it| time - it.time < HORIZONS_KEPT * model.settings.horizon);
            !forecasts.is_empty()
        });
        for snapshot in snapshots {
            let (probability, expected) = model.forecast(snapshot);
            let (posts, target) = (snapshot.recent.into(), snapshot.target);
            let forecast = PastForecast { time, probability, expected, posts, target, outcome: None };
            self.forecasts.entry(snapshot.hashtag.clone()).or_default().push(forecast);
        }
    }

    /// Scores the forecast that was made for a moment, if one was.
    pub(super) fn score(&mut self, moment: &Snapshot) {
        let mut forecasts = self.forecasts.get_mut(&moment.hashtag).into_iter().flatten();
        let Some(forecast) = forecasts.find(|it| it.time == moment.time) else { return };
        forecast.outcome = Some(moment.outcome);
        let inner_edges = &BANDS[1..BANDS.len() - 1];
        let band = &mut self.bands[inner_edges.partition_point(|&edge| edge <= forecast.probability)];
        band.forecasts += 1;
        band.probability += forecast.probability;
        band.take_offs += u64::from(moment.took_off());
        let [low, median, high] = forecast.expected;
        let error = |expected: u64| ((expected as f64).ln_1p() - f64::from(moment.outcome).ln_1p()).abs();
        self.covered += u64::from((low..=high).contains(&moment.outcome.into()));
        self.error += error(median);
        self.no_change_error += error(forecast.posts);
    }

    /// Notes alerts, in time order and each with its `#`, and scores those whose horizon has passed. An alert falls
    /// between two ticks, so its outcome is an estimate.
    pub(crate) fn add_alerts(
        &mut self,
        alerts: impl Iterator<Item = (String, PastForecast)>,
        tracker: &Tracker,
    ) {
        self.open_alerts.extend(alerts);
        let settings = tracker.settings();
        let is_due = |time: Micros| Some(time + settings.horizon + settings.time_of(1)) <= tracker.now();
        while let Some((hashtag, mut alert)) = self.open_alerts.pop_front_if(|(_, it)| is_due(it.time)) {
            let slot = tracker.find(hashtag.trim_start_matches('#').as_bytes());
            alert.outcome = slot.and_then(|slot| tracker.recent_at(slot, alert.time + settings.horizon));
            let Some(outcome) = alert.outcome else { continue };
            self.alerts += 1;
            self.true_alerts += u64::from(u64::from(outcome) >= alert.target);
            keep_latest(&mut self.latest_alerts, (hashtag, alert));
        }
    }

    pub(super) fn add_retraining(&mut self, retraining: Retraining) {
        keep_latest(&mut self.retrainings, retraining);
    }

    /// Drops the forecasts of the hashtags that a tracker has forgotten.
    pub(crate) fn keep_only(&mut self, tracker: &Tracker) {
        self.forecasts.retain(|hashtag, _| tracker.find(hashtag).is_some());
    }

    /// An estimate of the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.forecasts.values().map(|it| (2 + it.len().next_power_of_two()) * size_of::<PastForecast>()).sum()
    }
}

fn keep_latest<T>(latest: &mut VecDeque<T>, newest: T) {
    latest.push_front(newest);
    latest.truncate(LATEST_KEPT);
}
