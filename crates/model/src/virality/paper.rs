//! The paper's forest as a forecast: the chance of ever reaching M, and the sizes that go with it.

use groundswell_core::{Error, Progress, Result};
use groundswell_dataset::Row;
use serde::{Deserialize, Serialize};

use crate::virality::QUANTILES;
use crate::{Matrix, PaperForest, Protocol, quantile, quantiles};

/// Sizes are kept at every 5th percentile.
const SIZES: usize = 21;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Paper {
    pub classifier: PaperForest,
    viral_sizes: [f64; SIZES],
    other_sizes: [f64; SIZES],
}

impl Paper {
    pub fn fit(inputs: &Matrix, rows: &[Row], protocol: &Protocol, progress: &Progress) -> Result<Self> {
        let labels: Vec<bool> = rows.iter().map(|row| row.viral).collect();
        let sizes = |viral: bool| {
            let sizes: Vec<f64> =
                rows.iter().filter(|row| row.viral == viral).map(|row| row.posts as f64).collect();
            if sizes.is_empty() {
                let (amount, change) = if viral { ("none", "lower") } else { ("all", "higher") };
                return Err(Error::BadInput(format!(
                    "{amount} of the {} hashtags are viral, so there is nothing to learn; extract again with a \
                     {change} --viral-at, or with --viral-top 10%",
                    rows.len()
                )));
            }
            Ok(quantiles(sizes, std::array::from_fn(|step| step as f64 / (SIZES - 1) as f64)))
        };
        let (viral_sizes, other_sizes) = (sizes(true)?, sizes(false)?);
        Ok(Self {
            classifier: PaperForest::fit(inputs, &labels, protocol, progress)?,
            viral_sizes,
            other_sizes,
        })
    }

    /// The probability of being viral, and the quantiles of the final size.
    pub fn predict(&self, inputs: &[f64]) -> (f64, [f64; 3]) {
        let viral = self.classifier.probability(self.classifier.forest.predict(inputs));
        // Every viral hashtag is larger than every other, so the lower quantiles of the mixture come from the
        // other sizes, and the upper ones from the viral sizes.
        let size = |share: f64| match share - (1.0 - viral) {
            beyond if beyond > 0.0 => quantile(&self.viral_sizes, (beyond / viral).min(1.0)),
            _ => quantile(&self.other_sizes, (share / (1.0 - viral)).min(1.0)),
        };
        (viral, QUANTILES.map(size))
    }
}
