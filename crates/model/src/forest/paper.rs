//! The paper's classifier: a random forest on undersampled rows, with a cut-off chosen out of bag.

use groundswell_core::{Progress, Result};
use groundswell_dataset::Dataset;
use serde::{Deserialize, Serialize};

use crate::{Forest, ForestParameters, Matrix, Undersample, best_cut, derive_seed, random_forest};

const MAX_DEPTH: u16 = 20;

/// How the paper's forest is trained. The default is the paper's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Protocol {
    /// The number of trees.
    pub trees: u32,
    /// How many non-viral rows are kept.
    pub undersample: Undersample,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Protocol {
    /// The paper's protocol. Unless `undersample` is given, a dataset that follows Weng et al. is not undersampled.
    pub fn for_dataset(dataset: &Dataset, undersample: Option<Undersample>, seed: u64) -> Self {
        let is_weng = dataset.summary.as_ref().is_some_and(|summary| summary.settings.weng_protocol);
        let default = if is_weng { Undersample::None } else { Undersample::default() };
        Self { undersample: undersample.unwrap_or(default), seed, ..Self::default() }
    }
}

impl Default for Protocol {
    fn default() -> Self {
        Self { trees: 500, undersample: Undersample::default(), seed: 0 }
    }
}

/// The paper's forest, trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperForest {
    /// The trees. Their prediction is a score from 0 to 1, which undersampling lifts above the probability.
    pub forest: Forest,
    /// Scores from here up are called viral: the cut with the best out-of-bag F-measure.
    pub cutoff: f64,
    /// The non-viral training rows that there were for each one kept.
    pub negative_weight: f64,
}

impl PaperForest {
    /// Undersamples the rows and grows the forest. `progress` is only checked for cancellation.
    pub fn fit(features: &Matrix, labels: &[bool], protocol: &Protocol, progress: &Progress) -> Result<Self> {
        let kept = protocol.undersample.keep(labels, derive_seed(protocol.seed, 0));
        let negatives_kept = kept.iter().filter(|&&row| !labels[row]).count();
        let negatives = labels.iter().filter(|&&viral| !viral).count();
        let negative_weight = negatives.max(1) as f64 / negatives_kept.max(1) as f64;

        let parameters = ForestParameters {
            trees: protocol.trees,
            max_depth: MAX_DEPTH,
            min_leaf: 1,
            candidates: (features.columns().next_power_of_two().ilog2() as usize).max(1),
            seed: derive_seed(protocol.seed, 1),
        };
        let kept_labels: Vec<bool> = kept.iter().map(|&row| labels[row]).collect();
        let grown = random_forest(&features.select_rows(&kept), &kept_labels, &parameters, progress)?;

        let (scores, scored_labels): (Vec<f64>, Vec<bool>) = grown
            .out_of_bag
            .iter()
            .zip(kept_labels)
            .filter_map(|(&score, label)| Some((score?, label)))
            .unzip();
        let cutoff = best_cut(&scores, &scored_labels, negative_weight).map_or(0.5, |cut| cut.score);
        Ok(Self { forest: grown.forest, cutoff, negative_weight })
    }

    /// A score of the forest as a probability among all rows, with the undersampling undone.
    pub fn probability(&self, score: f64) -> f64 {
        score / (score + (1.0 - score) * self.negative_weight)
    }
}
