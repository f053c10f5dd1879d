//! Training a model on all of a dataset.

use std::fmt;
use std::str::FromStr;

use groundswell_core::{Error, Progress, Result, Unit};
use groundswell_dataset::Dataset;
use serde::{Deserialize, Serialize};

use crate::virality::Model;
use crate::virality::forecaster::{Forecaster, mean};
use crate::virality::history::{History, positives};
use crate::virality::inputs::{Inputs, column};
use crate::virality::model::Learner;
use crate::virality::paper::Paper;
use crate::{Matrix, Protocol, Undersample};

/// The kinds of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ModelKind {
    /// Pace and a learned correction, for the chance of reaching M within the horizon.
    Forecaster,
    /// The paper's random forest, for the chance of ever reaching M.
    Paper,
}

impl FromStr for ModelKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Forecaster, Self::Paper].into_iter().find(|kind| kind.to_string() == text).ok_or_else(|| {
            Error::BadInput(format!("there is no model called {text:?}; choose `forecaster` or `paper`"))
        })
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Forecaster => "forecaster",
            Self::Paper => "paper",
        })
    }
}

/// How to train.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrainOptions {
    /// The kind of model. By default the forecaster, or the paper's forest where the data cannot train one.
    pub model: Option<ModelKind>,
    /// For the paper's forest. By default the paper's ratio, or none under Weng et al.'s protocol.
    pub undersample: Option<Undersample>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Trains a model.
pub fn train(dataset: &Dataset, options: &TrainOptions, progress: &Progress) -> Result<Model> {
    progress.begin("training the model", Unit::Items, None);
    match options.model {
        Some(ModelKind::Forecaster) => forecaster(dataset, options.seed, progress),
        Some(ModelKind::Paper) => paper(dataset, options, progress),
        None => match forecaster(dataset, options.seed, progress) {
            Err(Error::BadInput(why)) => {
                Ok(Model { fallback: Some(why), ..paper(dataset, options, progress)? })
            }
            trained => trained,
        },
    }
}

fn forecaster(dataset: &Dataset, seed: u64, progress: &Progress) -> Result<Model> {
    let history = History::of(dataset)?;
    let (cases, inputs) = (history.training()?, Inputs::of_forecaster(history.settings));
    let matrix = inputs.matrix(dataset, cases.iter().map(|case| case.row))?;
    let forecaster = Forecaster::fit(&matrix, cases, history.settings.predict_at, seed, progress)?;
    Ok(assemble(dataset, inputs, &matrix, positives(cases), Learner::Forecaster(forecaster)))
}

fn paper(dataset: &Dataset, options: &TrainOptions, progress: &Progress) -> Result<Model> {
    let inputs = Inputs::of_paper(dataset);
    let matrix = inputs.matrix(dataset, dataset.rows.iter())?;
    let protocol = protocol(dataset, options.undersample, options.seed);
    let paper = Paper::fit(&matrix, &dataset.rows, &protocol, progress)?;
    let viral = dataset.rows.iter().filter(|row| row.viral).count();
    Ok(assemble(dataset, inputs, &matrix, viral, Learner::Paper(Box::new(paper))))
}

pub(crate) fn protocol(dataset: &Dataset, undersample: Option<Undersample>, seed: u64) -> Protocol {
    let is_weng = dataset.summary.as_ref().is_some_and(|summary| summary.settings.weng_protocol);
    let default = if is_weng { Undersample::None } else { Undersample::default() };
    Protocol { undersample: undersample.unwrap_or(default), seed, ..Protocol::default() }
}

fn assemble(dataset: &Dataset, inputs: Inputs, matrix: &Matrix, positives: usize, learner: Learner) -> Model {
    let summary = dataset.summary.as_ref();
    Model {
        settings: summary.map(|summary| summary.settings.clone()),
        persistent: summary.map(|summary| summary.hashtags.persistent.clone()).unwrap_or_default(),
        inputs,
        usual: (0..matrix.columns()).map(|input| mean(&column(matrix, input))).collect(),
        learner,
        rows: matrix.rows(),
        positives,
        fallback: None,
        checksum: 0,
    }
}
