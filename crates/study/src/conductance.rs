//! Conductance against post number: the paper's picture of a hashtag breaking out of its community.

use groundswell_core::{Error, Result};
use groundswell_dataset::{Dataset, Row};
use groundswell_model::quantiles;
use serde::{Deserialize, Serialize};

use crate::data::largest;
use crate::sweep::missing_side_files;

const LARGEST_SHOWN: usize = 6;

/// Conductance after each of a series of posts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConductanceCurves {
    /// The post numbers, from 1 to n.
    pub posts: Vec<u32>,
    /// At each, the spread among viral hashtags.
    pub viral: Vec<Quartiles>,
    /// At each, the spread among the others.
    pub others: Vec<Quartiles>,
    /// The hashtags with the most posts, largest first.
    pub largest: Vec<HashtagCurve>,
}

/// The middle half of some values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quartiles {
    /// A quarter of them are below this.
    pub lower: f64,
    /// Half of them are.
    pub median: f64,
    /// Three quarters are.
    pub upper: f64,
}

/// One hashtag's conductance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashtagCurve {
    /// The hashtag, with its `#`.
    pub hashtag: String,
    /// Its posts in all of the data.
    pub posts: u64,
    /// Its conductance at each post number.
    pub conductance: Vec<f32>,
}

pub(crate) fn run(dataset: &Dataset) -> Result<ConductanceCurves> {
    let posts = dataset.summary.as_ref().ok_or_else(missing_side_files)?.curve_posts.clone();
    if posts.is_empty() || dataset.rows.iter().any(|row| row.conductance.len() != posts.len()) {
        return Err(missing_side_files());
    }
    let (viral, others): (Vec<&Row>, Vec<&Row>) = dataset.rows.iter().partition(|row| row.viral);
    if posts.len() < 2 || viral.is_empty() || others.is_empty() {
        let needs =
            "it needs a --predict-at above 1, and a --viral-at that leaves both viral and other hashtags";
        return Err(Error::BadInput(needs.into()));
    }
    let spread =
        |rows: &[&Row]| (0..posts.len()).map(|point| Quartiles::of_conductance(rows, point)).collect();
    let curve = |row: &Row| HashtagCurve {
        hashtag: row.hashtag.clone(),
        posts: row.posts,
        conductance: row.conductance.clone(),
    };
    let largest = largest(dataset, LARGEST_SHOWN).into_iter().map(curve).collect();
    Ok(ConductanceCurves { viral: spread(&viral), others: spread(&others), largest, posts })
}

impl Quartiles {
    /// The quartiles of some rows' conductance, at one of the points where it is kept.
    pub fn of_conductance(rows: &[&Row], point: usize) -> Self {
        let values = rows.iter().map(|row| row.conductance[point].into()).collect();
        let [lower, median, upper] = quantiles(values, [0.25, 0.5, 0.75]);
        Self { lower, median, upper }
    }
}
