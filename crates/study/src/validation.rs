//! Cross-validation of the paper's forest.
//!
//! Folds, undersampling and bootstrap resamples depend on the labels and the seed alone. Two sets of
//! features for the same rows therefore get the same random choices, so their difference can be paired.
//!
//! With few hashtags of one label, much depends on which fold each falls in. Cross-validation is then repeated on new
//! folds: a figure is the mean over the repeats, and its interval includes their spread.

use groundswell_core::{Error, Progress, Result};
use groundswell_dataset::{Dataset, Row};
use groundswell_model::{
    Interval, Matrix, PaperForest, Protocol, Undersample, average_precision, derive_seed, mean,
    resampled_over_repeats, stratified_folds,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Options;

/// The folds of cross-validation, unless others are asked for.
pub const PAPER_FOLDS: u32 = 10;

/// With fewer rows of either label than this, cross-validation is repeated by default, this many times in all.
const FEW_ROWS: usize = 300;
const DEFAULT_REPEATS: u32 = 3;

/// The trees in the forests that the paper's protocol does not prescribe, unless `--repeats` is given.
const SMALL_FOREST: u32 = 100;

/// The independent streams of randomness under the study's seed.
pub(crate) enum Stream {
    Folds,
    Forests,
    Bootstrap,
    Shuffles,
    Repeats,
}

impl Stream {
    pub fn under(self, seed: u64) -> u64 {
        derive_seed(seed, self as u64)
    }
}

/// How forests are trained and tested, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// The number of stratified folds.
    pub folds: u32,
    /// The trees in a forest.
    pub trees: u32,
    /// How many times cross-validation is run, on new folds each time.
    pub repeats: u32,
    /// The trees in a forest in the repeats after the first.
    pub repeat_trees: u32,
    /// How many non-viral rows a training fold keeps.
    pub undersample: Undersample,
    /// The seed of every random choice.
    pub seed: u64,
}

/// A figure and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure, on the data as it is.
    pub value: f64,
    /// Its interval.
    pub interval: Interval,
}

/// For each row, the score and the predicted label from the forest that did not see it.
pub(crate) struct OutOfFold {
    pub scores: Vec<f64>,
    pub called_viral: Vec<bool>,
}

/// An AUC, as the mean over the repeats, and its value on each bootstrap resample.
pub(crate) struct Resampled {
    auc: f64,
    draws: Vec<f64>,
}

impl Validation {
    pub(crate) fn new(dataset: &Dataset, options: &Options) -> Self {
        let paper = Protocol::for_dataset(dataset, options.undersample, options.seed);
        let viral = dataset.viral_rows();
        let has_few = viral.min(dataset.rows.len() - viral) < FEW_ROWS;
        let trees = options.trees.unwrap_or(paper.trees);
        Self {
            folds: options.folds.unwrap_or(PAPER_FOLDS),
            trees,
            repeats: options.repeats.unwrap_or(if has_few { DEFAULT_REPEATS } else { 1 }),
            repeat_trees: if options.repeats.is_some() { trees } else { trees.min(SMALL_FOREST) },
            undersample: paper.undersample,
            seed: options.seed,
        }
    }

    /// Whether every fold can have a row of each label.
    pub(crate) fn suits(&self, viral: usize, rows: usize) -> bool {
        viral.min(rows - viral) >= self.folds as usize
    }

    /// The dataset's labels, or what to change so that they suit the folds.
    pub(crate) fn labels(&self, dataset: &Dataset) -> Result<Vec<bool>> {
        let (rows, viral) = (dataset.rows.len(), dataset.viral_rows());
        if self.suits(viral, rows) {
            return Ok(dataset.labels());
        }
        let suggestion = dataset.summary.as_ref().and_then(|summary| summary.suggestion.clone());
        let advice = match (suggestion, self.suitable_viral_at(&dataset.rows)) {
            (Some(suggestion), _) => suggestion,
            (None, Some((viral_at, viral))) => {
                format!("extract with --viral-at {viral_at}, which makes {viral} viral")
            }
            (None, None) => {
                "no --viral-at would do, so extract with a lower --predict-at to get more hashtags".into()
            }
        };
        let scarcer = viral.min(rows - viral);
        let fewer_folds = if scarcer >= 2 { format!(", or give --folds {scarcer}") } else { String::new() };
        let (folds, kind) = (self.folds, if scarcer == viral { "viral" } else { "non-viral" });
        Err(Error::BadInput(format!(
            "too few {kind} hashtags for {folds} folds: {scarcer} of {rows}, where each fold needs one; \
             {advice}{fewer_folds}"
        )))
    }

    /// The M that suits the folds and comes nearest to making a tenth of the rows viral, and how many it does.
    fn suitable_viral_at(&self, rows: &[Row]) -> Option<(u64, usize)> {
        let mut posts: Vec<u64> = rows.iter().map(|row| row.posts).collect();
        posts.sort_unstable_by(|left, right| right.cmp(left));
        let choices = (1..posts.len()).filter(|&viral| posts[viral - 1] > posts[viral]);
        let viral = choices
            .filter(|&viral| self.suits(viral, rows.len()))
            .min_by_key(|viral| viral.abs_diff(rows.len() / 10))?;
        Some((posts[viral - 1], viral))
    }

    /// The trees that one call of [`Self::run`] grows, and so advances its progress by.
    pub(crate) fn trees_in_a_run(&self) -> u64 {
        u64::from(self.folds) * u64::from(self.trees + (self.repeats - 1) * self.repeat_trees)
    }

    /// Scores every row in each repeat.
    pub(crate) fn run(
        &self,
        features: &Matrix,
        labels: &[bool],
        progress: &Progress,
    ) -> Result<Vec<OutOfFold>> {
        let run_once = |repeat| self.repeat(repeat).run_once(features, labels, progress);
        (0..self.repeats).into_par_iter().map(run_once).collect()
    }

    /// Each row's fold in one repeat.
    pub(crate) fn folds_of(&self, labels: &[bool], repeat: u32) -> Vec<u32> {
        stratified_folds(labels, self.folds, Stream::Folds.under(self.repeat(repeat).seed))
    }

    /// The protocol of one repeat.
    fn repeat(&self, repeat: u32) -> Self {
        let seed = derive_seed(Stream::Repeats.under(self.seed), repeat.into());
        if repeat == 0 { *self } else { Self { seed, trees: self.repeat_trees, ..*self } }
    }

    fn run_once(&self, features: &Matrix, labels: &[bool], progress: &Progress) -> Result<OutOfFold> {
        let fold_of = self.folds_of(labels, 0);
        let test_fold = |fold: u32| {
            let (test, train): (Vec<usize>, Vec<usize>) =
                (0..labels.len()).partition(|&row| fold_of[row] == fold);
            let train_labels: Vec<bool> = train.iter().map(|&row| labels[row]).collect();
            let seed = derive_seed(Stream::Forests.under(self.seed), fold.into());
            let protocol = Protocol { trees: self.trees, undersample: self.undersample, seed };
            let model = PaperForest::fit(&features.select_rows(&train), &train_labels, &protocol, progress)?;
            let scores = model.forest.predict_all(&features.select_rows(&test));
            progress.advance(self.trees.into())?;
            Ok((test, scores, model.cutoff))
        };
        let folds: Vec<_> = (0..self.folds).into_par_iter().map(test_fold).collect::<Result<_>>()?;

        let mut pooled =
            OutOfFold { scores: vec![0.0; labels.len()], called_viral: vec![false; labels.len()] };
        for (test, scores, cutoff) in folds {
            for (row, score) in test.into_iter().zip(scores) {
                (pooled.scores[row], pooled.called_viral[row]) = (score, score >= cutoff);
            }
        }
        Ok(pooled)
    }

    pub(crate) fn resample(&self, repeats: &[OutOfFold], labels: &[bool]) -> Resampled {
        let scores = Vec::from_iter(repeats.iter().map(|repeat| &repeat.scores[..]));
        let draws = resampled_over_repeats(&scores, labels, Stream::Bootstrap.under(self.seed));
        Resampled { auc: mean_auc(repeats, labels), draws }
    }
}

pub(crate) fn mean_auc(repeats: &[OutOfFold], labels: &[bool]) -> f64 {
    mean(repeats.iter().map(|repeat| repeat.auc(labels)))
}

impl OutOfFold {
    pub fn auc(&self, labels: &[bool]) -> f64 {
        average_precision(&self.scores, labels)
    }

    /// The precision and recall of the predicted labels.
    pub fn precision_and_recall(&self, labels: &[bool]) -> (f64, f64) {
        let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count().max(1) as f64;
        let hits =
            self.called_viral.iter().zip(labels).filter(|&(&called, &viral)| called && viral).count() as f64;
        (hits / count(&self.called_viral), hits / count(labels))
    }
}

impl Resampled {
    pub fn estimate(&self) -> Estimate {
        Estimate { value: self.auc, interval: Interval::of(&self.draws) }
    }

    pub fn gain_over(&self, other: &Self) -> Estimate {
        Estimate { value: self.auc - other.auc, interval: Interval::of_difference(&self.draws, &other.draws) }
    }
}
