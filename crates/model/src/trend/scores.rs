//! How forecasts, and the rules that need no training, fared on some moments.

use foldhash::HashMap;
use groundswell_core::{Micros, seconds};
use serde::{Deserialize, Serialize};

use super::alerts::Surges;
use super::snapshot::{PACES_TO_TARGET, Snapshot};
use crate::statistics::{average_precision, quantile};

/// The edges of the bands of probability.
pub(super) const BANDS: [f64; 12] = [0.0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0];

/// A moment, and what was forecast for it.
pub(super) struct Scored<'a> {
    pub moment: &'a Snapshot,
    pub probability: f64,
    pub expected: [u64; 3],
    /// The probability without the graph, if the other has it.
    pub posts_alone: Option<f64>,
    pub mastodon: f64,
}

/// Average precision over the early moments, from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrendSkills {
    /// The trend model.
    pub model: f64,
    /// The same without its inputs from the graph, if it has any.
    pub posts_alone: Option<f64>,
    /// Pace at H, H/4 and H/16.
    pub paces: [f64; 3],
    /// Mastodon's rule.
    pub mastodon: f64,
    /// The share that took off, which is about what a random ranking scores.
    pub chance: f64,
}

/// The mean of |ln(1 + expected) − ln(1 + outcome)| over all moments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrendErrors {
    /// The trend model.
    pub model: f64,
    /// Expecting as many posts as in the last horizon.
    pub no_change: f64,
    /// Expecting the pace at H/4 to hold.
    pub pace: f64,
}

/// The moments whose probability lies in one range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbabilityBand {
    /// Where the range begins.
    pub from: f64,
    /// Where it ends.
    pub to: f64,
    /// How many.
    pub moments: usize,
    /// The mean of their probabilities.
    pub forecast: f64,
    /// The share of them that took off.
    pub observed: f64,
}

/// What came of the alerts at one threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AlertRecord {
    /// The probability that raised one.
    pub alert_at: f64,
    /// How many there were.
    pub alerts: usize,
    /// Those whose hashtag did not reach its target in the next horizon.
    pub false_alerts: usize,
    /// The true ones that came while the hashtag was below half of its target.
    pub early: usize,
    /// The quartiles of the seconds from a true alert until recent reached the target.
    pub lead_seconds: Option<[f64; 3]>,
}

impl TrendSkills {
    pub(super) fn of(step: &[Scored]) -> Self {
        let early = Vec::from_iter(step.iter().filter(|it| it.moment.is_early()));
        let labels = Vec::from_iter(early.iter().map(|it| it.moment.took_off()));
        let skill = |score: &dyn Fn(&Scored) -> f64| {
            average_precision(&Vec::from_iter(early.iter().map(|it| score(it))), &labels)
        };
        let pace = |column: usize, moment: &Snapshot| {
            f64::from(moment.inputs[column]) * (1.0 + 1.0 / moment.target as f64)
        };
        Self {
            model: skill(&|it| it.probability),
            posts_alone: step[0].posts_alone.map(|_| skill(&|it| it.posts_alone.unwrap_or(0.0))),
            paces: PACES_TO_TARGET.map(|column| skill(&|it| pace(column, it.moment))),
            mastodon: skill(&|it| it.mastodon),
            chance: mean(labels.iter().map(|&label| label.into())),
        }
    }

    pub(super) fn mean_of<'a>(steps: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let of = |skill: &dyn Fn(&Self) -> f64| mean(steps.clone().map(skill));
        let has_graph = steps.clone().any(|it| it.posts_alone.is_some());
        Self {
            model: of(&|it| it.model),
            posts_alone: has_graph.then(|| of(&|it| it.posts_alone.unwrap_or(it.model))),
            paces: std::array::from_fn(|scale| of(&|it| it.paces[scale])),
            mastodon: of(&|it| it.mastodon),
            chance: of(&|it| it.chance),
        }
    }

    /// The best of the paces, chosen with hindsight.
    pub fn best_pace(&self) -> f64 {
        self.paces.into_iter().fold(0.0, f64::max)
    }
}

impl TrendErrors {
    pub(super) fn of(step: &[Scored]) -> Self {
        let error = |expected: fn(&Scored) -> f64| {
            mean(step.iter().map(|it| (expected(it).ln_1p() - f64::from(it.moment.outcome).ln_1p()).abs()))
        };
        Self {
            model: error(|it| it.expected[1] as f64),
            no_change: error(|it| it.moment.recent.into()),
            pace: error(|it| {
                f64::from(it.moment.inputs[PACES_TO_TARGET[1]]) * (1.0 + it.moment.target as f64) - 1.0
            }),
        }
    }

    pub(super) fn mean_of<'a>(steps: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let of = |error: fn(&Self) -> f64| mean(steps.clone().map(error));
        Self { model: of(|it| it.model), no_change: of(|it| it.no_change), pace: of(|it| it.pace) }
    }
}

/// The share of outcomes that lay in their interval.
pub(super) fn coverage(scored: &[Scored]) -> f64 {
    mean(scored.iter().map(|it| (it.expected[0]..=it.expected[2]).contains(&it.moment.outcome.into()).into()))
}

/// The bands that hold any moments.
pub(super) fn calibration(scored: &[Scored]) -> Vec<ProbabilityBand> {
    let band = |&[from, to]: &[f64; 2]| {
        let within =
            || scored.iter().filter(move |it| it.probability >= from && (it.probability < to || to == 1.0));
        let (forecast, observed) =
            (mean(within().map(|it| it.probability)), mean(within().map(|it| it.moment.took_off().into())));
        ProbabilityBand { from, to, moments: within().count(), forecast, observed }
    };
    BANDS.array_windows().map(band).filter(|band| band.moments > 0).collect()
}

impl AlertRecord {
    /// Raises alerts on forecasts in time order. `history` is every moment, in time order.
    pub(super) fn of(alert_at: f64, scored: &[Scored], history: &[Snapshot], horizon: Micros) -> Self {
        let mut surges = Surges::default();
        let alerts = Vec::from_iter(
            scored.iter().filter(|it| surges.begins(it.moment, it.probability, alert_at, horizon)),
        );
        let true_alerts =
            Vec::from_iter(alerts.iter().map(|it| it.moment).filter(|moment| moment.took_off()));
        let lead = |alert: &&Snapshot| {
            let later = history[history.partition_point(|it| it.time < alert.time)..].iter();
            let mut later = later.take_while(|it| it.time < alert.time + horizon);
            let reached = later.find(|it| it.slot == alert.slot && u64::from(it.recent) >= alert.target);
            seconds(reached.map_or(horizon, |it| it.time - alert.time))
        };
        let mut leads = Vec::from_iter(true_alerts.iter().map(lead));
        leads.sort_by(f64::total_cmp);
        Self {
            alert_at,
            alerts: alerts.len(),
            false_alerts: alerts.len() - true_alerts.len(),
            early: true_alerts.iter().filter(|moment| moment.is_early()).count(),
            lead_seconds: (!leads.is_empty()).then(|| [0.25, 0.5, 0.75].map(|share| quantile(&leads, share))),
        }
    }
}

/// The score of each moment by Mastodon's rule, with a horizon for its day. They come in time order.
pub(super) fn mastodon_scores(moments: &[Snapshot], horizon: Micros) -> Vec<f64> {
    let mut highest: HashMap<&[u8], (f64, Micros)> = HashMap::default();
    let scores = moments.iter().map(|moment| {
        let before = f64::from(moment.before).max(1.0);
        let score = (f64::from(moment.recent) - before).max(0.0).powi(2) / before;
        let (best, best_at) = highest.entry(&moment.hashtag).or_insert((score, moment.time));
        if score > *best || moment.time - *best_at > 2 * horizon {
            (*best, *best_at) = (score, moment.time);
        }
        *best * (-6.0 * (moment.time - *best_at) as f64 / horizon as f64).exp2()
    });
    scores.collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count > 0.0 { sum / count } else { 0.0 }
}
