//! Training a model on all of a dataset.

use groundswell_core::{Progress, Result, Unit};
use groundswell_dataset::Dataset;
use serde::{Deserialize, Serialize};

use crate::virality::forecaster::Forecaster;
use crate::virality::history::{History, TrainingError, positives};
use crate::virality::inputs::Inputs;
use crate::virality::model::Learner;
use crate::virality::paper::Paper;
use crate::virality::{Model, ModelKind};
use crate::{Matrix, Protocol, Undersample, mean};

/// How to train.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrainOptions {
    /// The kind of model. By default the forecaster, or the paper's forest for a lone CSV or too few outcomes.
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
        Some(ModelKind::Forecaster) => {
            forecaster(dataset, options.seed, progress).map_err(TrainingError::into_error)
        }
        Some(ModelKind::Paper) => paper(dataset, options, progress),
        None => match forecaster(dataset, options.seed, progress) {
            Err(TrainingError::TooLittleData(why)) => {
                Ok(Model { fallback: Some(why), ..paper(dataset, options, progress)? })
            }
            trained => trained.map_err(TrainingError::into_error),
        },
    }
}

fn forecaster(dataset: &Dataset, seed: u64, progress: &Progress) -> Result<Model, TrainingError> {
    let history = History::of(dataset)?;
    let (cases, inputs) = (history.training(), Inputs::of_forecaster(history.settings));
    // The inputs are checked first, so that too few outcomes do not hide a bad column.
    let matrix = inputs.matrix(dataset, cases.iter().map(|case| case.row))?;
    history.check_trainable()?;
    let forecaster = Forecaster::fit(&matrix, cases, history.settings.predict_at, seed, progress)?;
    Ok(assemble(dataset, inputs, &matrix, positives(cases), Learner::Forecaster(forecaster)))
}

fn paper(dataset: &Dataset, options: &TrainOptions, progress: &Progress) -> Result<Model> {
    let inputs = Inputs::of_paper(dataset);
    let matrix = inputs.matrix(dataset, dataset.rows.iter())?;
    let protocol = Protocol::for_dataset(dataset, options.undersample, options.seed);
    let paper = Paper::fit(&matrix, &dataset.rows, &protocol, progress)?;

    Ok(assemble(dataset, inputs, &matrix, dataset.viral_rows(), Learner::Paper(Box::new(paper))))
}

fn assemble(dataset: &Dataset, inputs: Inputs, matrix: &Matrix, positives: usize, learner: Learner) -> Model {
    let summary = dataset.summary.as_ref();
    Model {
        settings: summary.map(|summary| summary.settings.clone()),
        persistent: summary.map(|summary| summary.hashtags.persistent.clone()).unwrap_or_default(),
        inputs,
        input_means: (0..matrix.columns()).map(|input| mean(matrix.column(input))).collect(),
        learner,
        rows: matrix.rows(),
        positives,
        fallback: None,
        checksum: 0,
    }
}
