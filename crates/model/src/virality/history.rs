//! The rows whose outcome within the horizon is known, in time order: what can be learned from them,
//! where a backtest cuts them, and what to change when they are too few.

use std::ops::Range;

use groundswell_core::{Error, Micros, Result, SECOND, length_in_words};
use groundswell_dataset::{Dataset, Row, Settings};

/// The fewest hashtags that must reach M, and the fewest that must not, to learn or to judge anything.
const MIN_CASES_PER_OUTCOME: usize = 5;

/// A model learns from at most this many rows, the latest.
const MAX_TRAINING_ROWS: usize = 20_000;

/// The percentiles of the nth post's time at which a backtest trains anew.
const CUTS: [usize; 4] = [40, 55, 70, 85];

/// Why a forecaster was not trained.
pub(crate) enum Unfit {
    /// The input is sound, but it is a lone CSV or has too few outcomes. The paper's forest needs neither.
    TooLittleData(String),
    /// Bad input, or any other failure. No other model may take the forecaster's place.
    Failed(Error),
}

impl From<Error> for Unfit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Unfit {
    /// The failure, for a caller that has nothing to fall back on.
    pub fn into_error(self) -> Error {
        match self {
            Self::TooLittleData(cause) => Error::BadInput(cause),
            Self::Failed(error) => error,
        }
    }
}

/// A hashtag and its outcome.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub row: &'a Row,
    pub reached_at: Micros,
    pub posts_at_horizon: u64,
    /// Whether it reached M within the horizon.
    pub took_off: bool,
}

pub(crate) struct History<'a> {
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    pub cases: Vec<Case<'a>>,
    last_post: Micros,
}

/// One step of a backtest, as ranges of cases.
pub(crate) struct Split {
    pub cut: Micros,
    pub training: Range<usize>,
    pub test: Range<usize>,
}

impl<'a> History<'a> {
    /// The history of a dataset, unless it is a lone CSV.
    pub fn of(dataset: &'a Dataset) -> Result<Self, Unfit> {
        let summary = dataset.summary.as_ref().ok_or_else(|| {
            Unfit::TooLittleData(
                "a lone CSV does not tell n, M or the horizon; give the folder that `extract` wrote, with the \
                 counts and labels in its features.csv as they were".into(),
            )
        })?;
        if let Some(row) = dataset.rows.iter().find(|row| row.reached_at.is_none()) {
            return Err(Unfit::Failed(Error::BadInput(format!(
                "`reached_at` is empty or missing for {:?}; give the features.csv that `extract` wrote",
                row.hashtag
            ))));
        }
        let settings = &summary.settings;
        let case = |row: &'a Row| {
            let (reached_at, posts_at_horizon) = (row.reached_at?, row.posts_at_horizon?);
            Some(Case { row, reached_at, posts_at_horizon, took_off: posts_at_horizon >= settings.viral_at })
        };
        let mut cases: Vec<Case> = dataset.rows.iter().filter_map(case).collect();
        cases.sort_by_key(|case| case.reached_at);
        Ok(Self { dataset, settings, cases, last_post: summary.posts.last_micros })
    }

    /// The cases that a final model learns from.
    pub fn training(&self) -> &[Case<'a>] {
        &self.cases[latest(self.cases.len())]
    }

    /// Fails unless those cases have enough of both outcomes.
    pub fn check_trainable(&self) -> Result<(), Unfit> {
        if has_both(self.training()) { Ok(()) } else { Err(self.too_few("to train a forecaster")) }
    }

    /// The steps of a backtest.
    pub fn splits(&self) -> Result<Vec<Split>, Unfit> {
        splits(&self.cases, self.settings.horizon_micros).ok_or_else(|| self.too_few("for a backtest"))
    }

    fn too_few(&self, purpose: &str) -> Unfit {
        Unfit::TooLittleData(format!(
            "of {} hashtags with a whole horizon ({}) in the data, {} reach {} posts within it and {} do not, \
             which is too few {purpose}; {}",
            self.cases.len(),
            length_in_words(self.settings.horizon_micros),
            positives(&self.cases),
            self.settings.viral_at,
            self.cases.len() - positives(&self.cases),
            self.suggestion(),
        ))
    }

    /// Settings that were tried on the data and allow a backtest, or else the way to more rows.
    fn suggestion(&self) -> String {
        if let Some(suggestion) = self.dataset.summary.as_ref().and_then(|summary| summary.suggestion.clone())
        {
            return suggestion;
        }
        if let Some(viral_at) = self.workable_threshold() {
            return format!("keep the horizon and use --viral-at {viral_at}");
        }
        if let Some(horizon) = self.workable_horizon() {
            return format!("use --horizon {horizon} --viral-at {}", self.settings.viral_at);
        }
        let times = || self.dataset.rows.iter().filter_map(|row| row.reached_at);
        let span = times().max().unwrap_or(0).saturating_sub(times().min().unwrap_or(0));
        let tenth = round_horizons().take_while(|(length, _)| *length <= span / 10).last();
        let shorter = tenth.filter(|(length, _)| *length < self.settings.horizon_micros);
        let horizon = shorter.map(|(_, text)| format!(" --horizon {text}")).unwrap_or_default();
        let lower = (self.settings.predict_at / 2).max(2);
        format!(
            "give more posts, or get more rows with --predict-at {lower} --viral-at {}{horizon}",
            2 * lower
        )
    }

    fn workable_threshold(&self) -> Option<u64> {
        let mut sizes: Vec<u64> = self.cases.iter().map(|case| case.posts_at_horizon).collect();
        sizes.sort_unstable();
        let mut thresholds = [90, 80, 70, 50].iter().filter_map(|top| sizes.get(sizes.len() * top / 100));
        let works = |viral_at: &&u64| {
            let relabel = |case: &Case<'a>| Case { took_off: case.posts_at_horizon >= **viral_at, ..*case };
            splits(&self.cases.iter().map(relabel).collect::<Vec<_>>(), self.settings.horizon_micros)
                .is_some()
        };
        thresholds.find(works).copied()
    }

    /// The time of a hashtag's Mth post tells its outcome for any horizon.
    fn workable_horizon(&self) -> Option<String> {
        let works = |horizon: Micros| {
            let case = |row: &'a Row| {
                let reached_at = row.reached_at?;
                let end = reached_at.saturating_add(horizon);
                let took_off = row.viral_at.is_some_and(|time| time <= end);
                (end <= self.last_post).then_some(Case { row, reached_at, posts_at_horizon: 0, took_off })
            };
            let mut cases: Vec<Case> = self.dataset.rows.iter().filter_map(case).collect();
            cases.sort_by_key(|case| case.reached_at);
            splits(&cases, horizon).is_some()
        };
        let workable = round_horizons().filter(|(length, _)| works(*length));
        workable.min_by_key(|(length, _)| length.abs_diff(self.settings.horizon_micros)).map(|(_, text)| text)
    }
}

/// Horizons that a person would choose, rising, each with its form for `--horizon`.
pub fn round_horizons() -> impl Iterator<Item = (Micros, String)> {
    let units: [(&str, Micros, &[Micros]); 3] = [
        ("m", 60, &[1, 5, 15, 30]),
        ("h", 3600, &[1, 3, 6, 12]),
        ("d", 86_400, &[1, 2, 3, 5, 7, 14, 30, 60, 90, 180, 365, 730]),
    ];
    units.into_iter().flat_map(|(unit, seconds, counts)| {
        counts.iter().map(move |count| (count * seconds * SECOND, format!("{count}{unit}")))
    })
}

/// The positives that a backtest would be judged on, or 0 if there could be none. Takes, for each hashtag with a whole
/// horizon in the data, when it reached n and whether it then took off.
pub fn backtest_positives(outcomes: impl Iterator<Item = (Micros, bool)>, horizon: Micros) -> usize {
    let row = &Row::default();
    let mut cases = Vec::from_iter(outcomes.map(|(reached_at, took_off)| Case {
        row,
        reached_at,
        posts_at_horizon: 0,
        took_off,
    }));
    cases.sort_by_key(|case| case.reached_at);
    splits(&cases, horizon).into_iter().flatten().map(|split| positives(&cases[split.test])).sum()
}

/// The steps that have something to learn from and something to find, if together they can be judged.
fn splits(cases: &[Case], horizon: Micros) -> Option<Vec<Split>> {
    let last = cases.len().checked_sub(1)?;
    let up_to = |time: Micros| cases.partition_point(|case| case.reached_at <= time);
    let cuts = CUTS.map(|percentile| cases[last * percentile / 100].reached_at);
    let ends = cuts.into_iter().skip(1).chain([Micros::MAX]);
    let split = |(cut, end): (Micros, Micros)| Split {
        cut,
        training: latest(up_to(cut.saturating_sub(horizon))),
        test: up_to(cut)..up_to(end),
    };
    let found = |split: &Split| positives(&cases[split.test.clone()]);
    let is_usable = |split: &Split| has_both(&cases[split.training.clone()]) && found(split) > 0;
    let splits: Vec<Split> = cuts.into_iter().zip(ends).map(split).filter(is_usable).collect();
    (splits.iter().map(found).sum::<usize>() >= MIN_CASES_PER_OUTCOME).then_some(splits)
}

fn latest(cases: usize) -> Range<usize> {
    cases.saturating_sub(MAX_TRAINING_ROWS)..cases
}

pub(crate) fn positives(cases: &[Case]) -> usize {
    cases.iter().filter(|case| case.took_off).count()
}

fn has_both(cases: &[Case]) -> bool {
    positives(cases).min(cases.len() - positives(cases)) >= MIN_CASES_PER_OUTCOME
}
