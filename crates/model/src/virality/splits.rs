//! Where a backtest divides hashtags, in time order, into those to train on and those to test on.

use std::ops::Range;

use groundswell_core::Micros;

/// Training and testing each need at least this many hashtags that reach M, and training as many that do not.
const MIN_CASES_PER_OUTCOME: usize = 5;

/// A model learns from at most this many rows, the latest.
const MAX_TRAINING_ROWS: usize = 20_000;

/// The percentiles of the nth post's time at which a backtest trains again.
const CUTS: [usize; 4] = [40, 55, 70, 85];

/// When a hashtag reached n, and whether it reached M within the horizon.
pub(crate) type Outcome = (Micros, bool);

/// One step of a backtest, as ranges of hashtags.
pub(crate) struct Split {
    pub cut: Micros,
    pub training: Range<usize>,
    pub test: Range<usize>,
}

/// The number of positives that a backtest would be tested on, or 0 if there could be no backtest. For each hashtag
/// with a whole horizon in the data, it takes the time of its nth post and whether it then took off.
pub fn backtest_positives(outcomes: impl Iterator<Item = Outcome>, horizon: Micros) -> usize {
    let mut outcomes = Vec::from_iter(outcomes);
    outcomes.sort_by_key(|&(reached_at, _)| reached_at);
    splits(&outcomes, horizon).into_iter().flatten().map(|split| positives(&outcomes[split.test])).sum()
}

/// The steps that have both outcomes to train on and a positive to test on, if together they have enough positives.
pub(crate) fn splits(outcomes: &[Outcome], horizon: Micros) -> Option<Vec<Split>> {
    let last = outcomes.len().checked_sub(1)?;
    let up_to = |time: Micros| outcomes.partition_point(|&(reached_at, _)| reached_at <= time);
    let cuts = CUTS.map(|percentile| outcomes[last * percentile / 100].0);
    let ends = cuts.into_iter().skip(1).chain([Micros::MAX]);
    let split = |(cut, end): (Micros, Micros)| Split {
        cut,
        training: training_range(up_to(cut.saturating_sub(horizon))),
        test: up_to(cut)..up_to(end),
    };
    let test_positives = |split: &Split| positives(&outcomes[split.test.clone()]);
    let is_usable =
        |split: &Split| has_both_outcomes(&outcomes[split.training.clone()]) && test_positives(split) > 0;
    let splits: Vec<Split> = cuts.into_iter().zip(ends).map(split).filter(is_usable).collect();
    (splits.iter().map(test_positives).sum::<usize>() >= MIN_CASES_PER_OUTCOME).then_some(splits)
}

/// Which hashtags a model learns from, when the outcomes of the first `known` are known.
pub(crate) fn training_range(known: usize) -> Range<usize> {
    known.saturating_sub(MAX_TRAINING_ROWS)..known
}

pub(crate) fn has_both_outcomes(outcomes: &[Outcome]) -> bool {
    positives(outcomes).min(outcomes.len() - positives(outcomes)) >= MIN_CASES_PER_OUTCOME
}

fn positives(outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|&&(_, took_off)| took_off).count()
}
