//! Trains a trend model on a history of moments, and walks forward through that history to tell how far to trust
//! it: at each cut, it learns from the outcomes known by then, and forecasts the moments up to the next.

use groundswell_core::{Micros, Progress, Result, Unit};
use groundswell_features::TrendSettings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::alerts::DEFAULT_ALERT_AT;
use super::model::TrendModel;
use super::moments::History;
use super::sample::Sample;
use super::scores::{self, AlertRecord, ProbabilityBand, Scored, TrendErrors, TrendSkills};
use super::snapshot::Snapshot;

/// The percentiles of the moments' times that bound the steps.
const CUTS: [usize; 5] = [40, 55, 70, 85, 100];
/// A step with fewer early take-offs than this is left out.
pub(super) const FEWEST_TAKE_OFFS: usize = 3;
const ALERT_THRESHOLDS: [f64; 4] = [0.1, 0.25, DEFAULT_ALERT_AT, 0.75];

/// What a trend model learned from, and how it fared. metrics.json holds this under `trend`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrendTraining {
    /// What it answers.
    pub settings: TrendSettings,
    /// The moments with a known outcome.
    pub moments: usize,
    /// Those that were early.
    pub early: usize,
    /// Those of them that took off.
    pub early_take_offs: usize,
    /// The share of hashtags that these come from, which is below 1 where there were over a million moments.
    pub share_of_hashtags: f64,
    /// The backtest, unless no step had enough to learn from and to find.
    pub backtest: Option<TrendBacktest>,
}

/// How the forecasts fared forward in time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrendBacktest {
    /// The mean over the steps.
    pub skill: TrendSkills,
    /// The mean over the steps.
    pub error: TrendErrors,
    /// The share of outcomes that lay in their 80% interval.
    pub coverage: f64,
    /// The probabilities against what came true.
    pub calibration: Vec<ProbabilityBand>,
    /// The alerts that several thresholds would have raised at the moments.
    pub alerts: Vec<AlertRecord>,
    /// From one to four steps, in time order.
    pub steps: Vec<TrendStep>,
}

/// One step of the backtest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrendStep {
    /// When the model was trained.
    pub cut_micros: Micros,
    /// The moments that it then forecast.
    pub moments: usize,
    /// Those that were early.
    pub early: usize,
    /// Those of them that took off.
    pub early_take_offs: usize,
    /// The skill on those.
    pub skill: TrendSkills,
    /// The error on all.
    pub error: TrendErrors,
}

impl TrendTraining {
    /// Trains and backtests. There is no model if the history is too short.
    pub(crate) fn run(
        settings: TrendSettings,
        history: &History,
        seed: u64,
        progress: &Progress,
    ) -> Result<(Option<TrendModel>, Self)> {
        progress.begin("learning trends", Unit::Items, Some(CUTS.len() as u64));
        let moments = &history.moments[..];
        let fit = |moments: &[Snapshot]| {
            let model = TrendModel::fit(settings, &Sample::of(moments, seed), true, seed, progress)?;
            progress.advance(1).map(|()| model)
        };
        let (model, backtest) = rayon::join(|| fit(moments), || backtest(moments, settings.horizon, fit));
        let ((early, early_take_offs), share_of_hashtags) =
            (early_counts(moments), history.share_of_hashtags());
        let training = Self {
            settings,
            moments: moments.len(),
            early,
            early_take_offs,
            share_of_hashtags,
            backtest: backtest?,
        };
        Ok((model?, training))
    }
}

fn backtest(
    moments: &[Snapshot],
    horizon: Micros,
    fit: impl Fn(&[Snapshot]) -> Result<Option<TrendModel>> + Sync,
) -> Result<Option<TrendBacktest>> {
    let Some(last) = moments.len().checked_sub(1) else { return Ok(None) };
    let up_to = |time: Micros| moments.partition_point(|moment| moment.time <= time);
    let mastodon = scores::mastodon_scores(moments, horizon);
    let step = |cuts: &[Micros]| {
        let (cut, forecast) = (cuts[0], up_to(cuts[0])..up_to(cuts[1]));
        let (early, early_take_offs) = early_counts(&moments[forecast.clone()]);
        let model = (early_take_offs >= FEWEST_TAKE_OFFS).then(|| fit(&moments[..up_to(cut - horizon)]));
        let Some(model) = model.transpose()?.flatten() else { return Ok(None) };
        let scored: Vec<_> =
            forecast.into_par_iter().map(|at| score(&model, &moments[at], mastodon[at])).collect();
        let (skill, error) = (TrendSkills::of(&scored), TrendErrors::of(&scored));
        Ok(Some((
            TrendStep { cut_micros: cut, moments: scored.len(), early, early_take_offs, skill, error },
            scored,
        )))
    };
    let cuts = CUTS.map(|percentile| moments[last * percentile / 100].time);
    let steps: Vec<_> = cuts.par_windows(2).map(step).collect::<Result<_>>()?;
    let (steps, scored): (Vec<_>, Vec<_>) = steps.into_iter().flatten().unzip();
    let scored = Vec::from_iter(scored.into_iter().flatten());
    Ok((!steps.is_empty()).then(|| TrendBacktest {
        skill: TrendSkills::mean_of(steps.iter().map(|step| &step.skill)),
        error: TrendErrors::mean_of(steps.iter().map(|step| &step.error)),
        coverage: scores::coverage(&scored),
        calibration: scores::calibration(&scored),
        alerts: ALERT_THRESHOLDS.map(|alert_at| AlertRecord::of(alert_at, &scored, moments, horizon)).into(),
        steps,
    }))
}

fn score<'a>(model: &TrendModel, moment: &'a Snapshot, mastodon: f64) -> Scored<'a> {
    let (probability, expected) = model.forecast(moment);
    let posts_alone = model.reads_graph().then(|| model.posts_alone.forecast(moment).0);
    Scored { moment, probability, expected, posts_alone, mastodon }
}

/// How many moments are early, and how many of those took off.
fn early_counts(moments: &[Snapshot]) -> (usize, usize) {
    let early = || moments.iter().filter(|moment| moment.is_early());
    (early().count(), early().filter(|moment| moment.took_off()).count())
}
