//! Seeded choices of rows: folds and undersampling.

use std::fmt;
use std::str::FromStr;

use groundswell_core::{Error, Key};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

/// A random generator that gives the same numbers on every platform.
pub fn seeded(seed: u64) -> impl Rng {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// The seed of one of many independent streams under `seed`.
pub fn derive_seed(seed: u64, stream: u64) -> u64 {
    let mix = |number: u64| Key::number(number.wrapping_add(0x9e37_79b9_7f4a_7c15)).stable_hash();
    mix(mix(seed) ^ stream)
}

/// The fold, from 0, of each row. Folds differ by at most one row of each label.
pub fn stratified_folds(labels: &[bool], folds: u32, seed: u64) -> Vec<u32> {
    let mut rows: Vec<usize> = (0..labels.len()).collect();
    rows.shuffle(&mut seeded(seed));
    rows.sort_by_key(|&row| labels[row]);
    let mut fold_of = vec![0; labels.len()];
    for (row, fold) in rows.into_iter().zip((0..folds).cycle()) {
        fold_of[row] = fold;
    }
    fold_of
}

/// How many non-viral training rows to keep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Undersample {
    /// All of them.
    None,
    /// At most this many for each viral row.
    Ratio(f64),
}

impl Default for Undersample {
    fn default() -> Self {
        Self::Ratio(4.5)
    }
}

impl Undersample {
    /// The rows to train on, rising: every viral one, and a random choice of the others.
    pub fn keep(self, labels: &[bool], seed: u64) -> Vec<usize> {
        let (mut kept, mut others): (Vec<usize>, Vec<usize>) =
            (0..labels.len()).partition(|&row| labels[row]);
        if let Self::Ratio(ratio) = self {
            others.shuffle(&mut seeded(seed));
            others.truncate(((ratio * kept.len() as f64).round() as usize).max(1));
        }
        kept.append(&mut others);
        kept.sort_unstable();
        kept
    }
}

impl FromStr for Undersample {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::None);
        }
        match text.strip_prefix("1:").unwrap_or(text).parse::<f64>() {
            Ok(ratio) if ratio.is_finite() && ratio > 0.0 => Ok(Self::Ratio(ratio)),
            _ => Err(Error::BadInput(format!(
                "cannot undersample to {text:?}; give the non-viral rows to keep for each viral one, \
                 such as 4.5, or `none`"
            ))),
        }
    }
}

impl fmt::Display for Undersample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("none"),
            Self::Ratio(ratio) => ratio.fmt(out),
        }
    }
}

impl TryFrom<String> for Undersample {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Undersample> for String {
    fn from(undersample: Undersample) -> Self {
        undersample.to_string()
    }
}
