//! What series.bin holds for each row, and the hash that ties it to a row of features.csv.

use std::borrow::Cow;

use groundswell_core::Micros;
use groundswell_features::{PAPER_COLUMNS, column};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Row;

const HASHED_FEATURES: [usize; 3] = [column("adopters"), column("adopter_followers"), column("edges")];

/// What series.bin holds for one row. Version 1 is this type in postcard, so its fields are frozen.
#[derive(Serialize, Deserialize)]
pub(crate) struct Series<'a> {
    pub row_hash: u64,
    /// Its features and times, exactly.
    pub features: Cow<'a, [f64]>,
    pub times: [Option<Micros>; 2],
    pub conductance: Cow<'a, [f32]>,
    pub sweep: Cow<'a, [[f64; PAPER_COLUMNS.len()]]>,
}

impl<'a> Series<'a> {
    pub fn of(row: &'a Row) -> Self {
        Self {
            row_hash: row_hash(row),
            features: (&row.features).into(),
            times: [row.reached_at, row.viral_at],
            conductance: (&row.conductance).into(),
            sweep: (&row.sweep).into(),
        }
    }
}

pub(crate) fn row_hash(row: &Row) -> u64 {
    let labels = [row.posts, row.viral.into(), row.posts_at_horizon.unwrap_or(u64::MAX)];
    let counts = labels.into_iter().chain(HASHED_FEATURES.map(|feature| row.features[feature] as u64));
    counts.fold(xxh3_64_with_seed(row.hashtag.as_bytes(), 0), |hash, count| {
        xxh3_64_with_seed(&count.to_le_bytes(), hash)
    })
}
