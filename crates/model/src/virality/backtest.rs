//! A walk-forward backtest. At each cut it trains on the outcomes known by then, and forecasts the hashtags that
//! reach n before the next cut.

use groundswell_core::{Micros, Progress, Result, Unit};
use groundswell_dataset::Dataset;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::virality::forecaster::Forecaster;
use crate::virality::history::{Case, History, TrainingError, positives};
use crate::virality::inputs::Inputs;
use crate::virality::skill::{CalibrationBin, Skill, StepScores, TOP, calibration, random_auc_range};
use crate::virality::splits::Split;
use crate::{Interval, PaperForest, Protocol, derive_seed, mean};

/// How three ways to rank hashtags fared forward in time. A positive is a hashtag that reached M within
/// the horizon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    /// n.
    pub predict_at: u32,
    /// M.
    pub viral_at: u64,
    /// H.
    pub horizon_micros: Micros,
    /// The hashtags that were forecast, over all steps.
    pub rows: usize,
    /// The positives among them.
    pub positives: usize,
    /// The mean over the steps of the share of positives: about the AUC of a random ranking.
    pub chance: f64,
    /// The range of the AUC of 95% of random rankings. With few positives it reaches far above chance.
    #[serde(default)]
    pub luck: Interval,
    /// How many of each step's best-ranked hashtags count as its alerts.
    pub top: usize,
    /// The forecaster.
    pub forecaster: Skill,
    /// The paper's forest, trained on the same rows and labels.
    pub paper: Skill,
    /// The untrained ranking by recent pace.
    pub pace: Skill,
    /// The paired 95% interval of the forecaster's AUC less that of the paper's forest.
    pub gain_over_paper: Interval,
    /// The same against the pace ranking.
    pub gain_over_pace: Interval,
    /// The forecaster's probabilities against what came true, in up to ten bins of equal size, rising.
    pub calibration: Vec<CalibrationBin>,
    /// From one to four steps, in time order.
    pub steps: Vec<BacktestStep>,
}

/// One step of a backtest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BacktestStep {
    /// When the models were trained.
    pub cut_micros: Micros,
    /// The hashtags that they learned from, whose horizon had ended by then.
    pub training_rows: usize,
    /// The hashtags that they then forecast.
    pub rows: usize,
    /// The positives among those.
    pub positives: usize,
    /// The weight, from 0 to 1, that the forecaster gave its correction to pace.
    pub correction_weight: f64,
    /// The forecaster's AUC.
    pub forecaster_auc: f64,
    /// The AUC of the paper's forest.
    pub paper_auc: f64,
    /// The pace ranking's AUC.
    pub pace_auc: f64,
}

/// A step, and each method's scores in it.
struct ScoredStep<'a> {
    step: BacktestStep,
    forecaster: StepScores<'a>,
    paper: StepScores<'a>,
    pace: StepScores<'a>,
}

/// Runs the backtest. Data that cannot support one is bad input, and the message suggests settings that would.
pub fn backtest(dataset: &Dataset, seed: u64, progress: &Progress) -> Result<Backtest> {
    let history = History::of(dataset).map_err(TrainingError::into_error)?;
    let splits = history.splits().map_err(TrainingError::into_error)?;
    progress.begin("walking forward in time", Unit::Items, Some(splits.len() as u64));
    let scored: Vec<ScoredStep> =
        splits.par_iter().map(|split| score_step(&history, split, seed, progress)).collect::<Result<_>>()?;

    let forecasts: Vec<&StepScores> = scored.iter().map(|scored| &scored.forecaster).collect();
    let (forecaster, forecaster_draws) = Skill::of(&forecasts, seed);
    let (paper, paper_draws) =
        Skill::of(&scored.iter().map(|scored| &scored.paper).collect::<Vec<_>>(), seed);
    let (pace, pace_draws) = Skill::of(&scored.iter().map(|scored| &scored.pace).collect::<Vec<_>>(), seed);
    let steps: Vec<BacktestStep> = scored.iter().map(|scored| scored.step.clone()).collect();
    Ok(Backtest {
        predict_at: history.settings.predict_at,
        viral_at: history.settings.viral_at,
        horizon_micros: history.settings.horizon_micros,
        rows: steps.iter().map(|step| step.rows).sum(),
        positives: steps.iter().map(|step| step.positives).sum(),
        chance: mean(steps.iter().map(|step| step.positives as f64 / step.rows as f64)),
        luck: random_auc_range(&forecasts, seed),
        top: TOP,
        forecaster,
        paper,
        pace,
        gain_over_paper: Interval::of_difference(&forecaster_draws, &paper_draws),
        gain_over_pace: Interval::of_difference(&forecaster_draws, &pace_draws),
        calibration: calibration(&forecasts),
        steps,
    })
}

fn score_step<'a>(
    history: &'a History,
    split: &Split,
    seed: u64,
    progress: &Progress,
) -> Result<ScoredStep<'a>> {
    let History { dataset, settings, cases, .. } = history;
    let (training, test) = (&cases[split.training.clone()], &cases[split.test.clone()]);
    let matrix = |inputs: &Inputs, cases: &[Case]| inputs.matrix(dataset, cases.iter().map(|case| case.row));
    let seed = derive_seed(seed, split.test.start as u64);

    let inputs = Inputs::of_forecaster(settings);
    let model = Forecaster::fit(&matrix(&inputs, training)?, training, settings.predict_at, seed, progress)?;
    let unseen = matrix(&inputs, test)?;
    let forecaster =
        StepScores::new(test, (0..test.len()).map(|row| model.predict(unseen.row(row)).0).collect());
    let pace = StepScores::new(test, unseen.column(0));

    let inputs = Inputs::of_paper(dataset);
    let labels: Vec<bool> = training.iter().map(|case| case.took_off).collect();
    let forest = PaperForest::fit(
        &matrix(&inputs, training)?,
        &labels,
        &Protocol::for_dataset(dataset, None, seed),
        progress,
    )?;
    let paper = StepScores::new(test, forest.forest.predict_all(&matrix(&inputs, test)?));

    progress.advance(1)?;

    let step = BacktestStep {
        cut_micros: split.cut,
        training_rows: training.len(),
        rows: test.len(),
        positives: positives(test),
        correction_weight: model.weight,
        forecaster_auc: forecaster.auc(),
        paper_auc: paper.auc(),
        pace_auc: pace.auc(),
    };
    Ok(ScoredStep { step, forecaster, paper, pace })
}
