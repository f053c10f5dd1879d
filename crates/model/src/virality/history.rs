//! The rows whose outcome within the horizon is known, in time order. Forecasters learn from these.

use groundswell_core::{Error, Micros, Result, length_in_words};
use groundswell_dataset::{Dataset, Row, Settings};

use crate::virality::splits::{Outcome, Split, has_both_outcomes, splits, training_range};
use crate::virality::suggestion::suggestion;

/// Why a forecaster was not trained.
pub(crate) enum TrainingError {
    /// The input is valid, but it is a lone CSV or has too few outcomes. The paper's forest needs neither.
    TooLittleData(String),
    /// Bad input, or any other failure. No other model may take the forecaster's place.
    Failed(Error),
}

impl From<Error> for TrainingError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl TrainingError {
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
    pub last_post: Micros,
}

impl<'a> History<'a> {
    /// The history of a dataset, unless it is a lone CSV.
    pub fn of(dataset: &'a Dataset) -> Result<Self, TrainingError> {
        let summary = dataset.summary.as_ref().ok_or_else(|| {
            TrainingError::TooLittleData(
                "a lone CSV does not tell n, M or the horizon; give the folder that `extract` wrote, with the \
                 counts and labels in its features.csv as they were".into(),
            )
        })?;
        if let Some(row) = dataset.rows.iter().find(|row| row.reached_at.is_none()) {
            return Err(TrainingError::Failed(Error::BadInput(format!(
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
        &self.cases[training_range(self.cases.len())]
    }

    /// Fails unless those cases have enough of both outcomes.
    pub fn check_trainable(&self) -> Result<(), TrainingError> {
        if has_both_outcomes(&outcomes(self.training())) {
            Ok(())
        } else {
            Err(self.too_few("to train a forecaster"))
        }
    }

    /// The steps of a backtest.
    pub fn splits(&self) -> Result<Vec<Split>, TrainingError> {
        splits(&outcomes(&self.cases), self.settings.horizon_micros)
            .ok_or_else(|| self.too_few("for a backtest"))
    }

    fn too_few(&self, purpose: &str) -> TrainingError {
        TrainingError::TooLittleData(format!(
            "of {} hashtags with a whole horizon ({}) in the data, {} reach {} posts within it and {} do not, \
             which is too few {purpose}; {}",
            self.cases.len(),
            length_in_words(self.settings.horizon_micros),
            positives(&self.cases),
            self.settings.viral_at,
            self.cases.len() - positives(&self.cases),
            suggestion(self),
        ))
    }
}

fn outcomes(cases: &[Case]) -> Vec<Outcome> {
    cases.iter().map(|case| (case.reached_at, case.took_off)).collect()
}

pub(crate) fn positives(cases: &[Case]) -> usize {
    cases.iter().filter(|case| case.took_off).count()
}
