//! What each feature, taken alone, tells about the label.

use groundswell_core::{Error, Result};
use groundswell_dataset::{Dataset, FeatureGroup};
use groundswell_model::{derive_seed, information_gain, quantile_bins, quantiles, seeded, spearman};
use indexmap::IndexMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::columns::{features_of, values};
use crate::validation::Stream;

const MAX_BINS: usize = 10;
/// Smaller bins would credit every feature with the noise in them.
const MIN_ROWS_IN_A_BIN: usize = 20;
const SHUFFLES: u64 = 200;

/// Information gain about the label, in bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InformationGain {
    /// The number of bins, of about equal size, that a feature's values are put in.
    pub bins: usize,
    /// The label's entropy: the most that a feature could gain.
    pub label_bits: f64,
    /// What the best feature stays under in 95% of shuffles of the labels.
    pub chance_bits: f64,
    /// By the feature's column name, the most informative first.
    pub features: IndexMap<String, FeatureGain>,
}

/// What one feature tells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureGain {
    /// The letter of its group.
    pub group: char,
    /// Its information gain.
    pub bits: f64,
    /// Its Spearman correlation with the label: above 0 if viral hashtags have more of it. None if constant.
    pub direction: Option<f64>,
}

pub(crate) fn run(dataset: &Dataset, seed: u64) -> Result<InformationGain> {
    let labels = dataset.labels();
    if !labels.contains(&true) || !labels.contains(&false) {
        return Err(Error::BadInput("it needs both viral and other hashtags; change --viral-at".into()));
    }
    let bins = (labels.len() / MIN_ROWS_IN_A_BIN).clamp(2, MAX_BINS);
    let rows = features_of(dataset);
    let outcomes: Vec<f64> = labels.iter().map(|&viral| viral.into()).collect();
    let mut features = IndexMap::new();
    let mut binned = Vec::new();
    let names = Vec::from_iter(dataset.column_names());
    let members = |group| dataset.columns_of(group).into_iter().map(move |column| (group, column));
    for (group, column) in FeatureGroup::ALL.into_iter().flat_map(members) {
        let values = values(&rows, column);
        let bin_of = quantile_bins(&values, bins);
        let (bits, direction) = (information_gain(&bin_of, &labels), spearman(&values, &outcomes));
        features.insert(names[column].to_owned(), FeatureGain { group: group.letter(), bits, direction });
        binned.push(bin_of);
    }
    features.sort_by(|_, left, _, right| right.bits.total_cmp(&left.bits));

    let label_bits = information_gain(&labels.iter().map(|&viral| viral.into()).collect::<Vec<_>>(), &labels);
    Ok(InformationGain { bins, label_bits, chance_bits: chance_bits(&binned, &labels, seed), features })
}

/// The 95th percentile of the best feature's gain on shuffled labels. The best of all features is used because,
/// among so many, one or two would pass a level set for a single feature by chance.
fn chance_bits(binned: &[Vec<usize>], labels: &[bool], seed: u64) -> f64 {
    let best_gain = |shuffle: u64| {
        let mut labels = labels.to_vec();
        labels.shuffle(&mut seeded(derive_seed(Stream::Shuffles.under(seed), shuffle)));
        binned.iter().map(|bin_of| information_gain(bin_of, &labels)).fold(0.0, f64::max)
    };
    quantiles((0..SHUFFLES).into_par_iter().map(best_gain).collect(), [0.95])[0]
}
