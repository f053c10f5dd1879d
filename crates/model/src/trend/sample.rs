//! The moments that a model learns from: a weighted sample of bounded size, in which near misses and take-offs
//! are likelier to be kept. It is priority sampling, by a hash of the hashtag and the time.

use std::borrow::Borrow;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::snapshot::Snapshot;

const SIZE: usize = 24_000;
/// The latest moment weighs e to this power times as much as the earliest.
const RECENCY: f32 = 3.0;
/// A model needs this many moments.
pub const FEWEST_MOMENTS: usize = 200;
/// It needs this many hashtags that took off, and as many that did not.
pub const FEWEST_HASHTAGS: usize = 5;

/// Moments in time order. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sample<Moment = Snapshot> {
    moments: Vec<Moment>,
    /// How many of them there were when it was last thinned. Only those are learned from.
    settled: usize,
    /// The priority that a moment needs to be kept.
    threshold: f32,
    /// A sample that is stored has the seed 0.
    #[serde(skip)]
    seed: u64,
}

/// A moment to learn from, and how many it stands for.
#[derive(Clone, Copy)]
pub(super) struct Weighted<'a> {
    pub moment: &'a Snapshot,
    pub weight: f32,
}

impl<Moment> Default for Sample<Moment> {
    fn default() -> Self {
        Self { moments: Vec::new(), settled: 0, threshold: 0.0, seed: 0 }
    }
}

impl<'a> Sample<&'a Snapshot> {
    pub fn of(moments: &'a [Snapshot], seed: u64) -> Self {
        let mut sample = Self { moments: moments.iter().collect(), seed, ..Self::default() };
        sample.thin();
        sample
    }
}

impl<Moment: Borrow<Snapshot>> Sample<Moment> {
    pub fn add(&mut self, moment: Moment) {
        if priority(moment.borrow(), self.seed) > self.threshold {
            self.moments.push(moment);
        }
    }

    /// Brings it down to its size, and makes all that remains count.
    pub fn thin(&mut self) {
        if self.moments.len() > SIZE {
            let mut priorities =
                Vec::from_iter(self.moments.iter().map(|moment| priority(moment.borrow(), self.seed)));
            self.threshold = *priorities.select_nth_unstable_by(SIZE, |a, b| b.total_cmp(a)).1;
            self.moments.retain(|moment| priority(moment.borrow(), self.seed) > self.threshold);
        }
        self.settled = self.moments.len();
    }

    /// The moments that are learned from.
    pub fn settled(&self) -> &[Moment] {
        &self.moments[..self.settled]
    }

    /// The same sample with only the first of those.
    pub fn first(&self, count: usize) -> Sample<&Snapshot> {
        let moments = self.settled()[..count].iter().map(Borrow::borrow).collect();
        Sample { moments, settled: count, threshold: self.threshold, seed: self.seed }
    }

    /// How many moments it holds.
    pub fn size(&self) -> usize {
        self.moments.len()
    }

    /// Whether a sample from a file is whole.
    pub fn is_valid(&self, is_valid: impl Fn(&Snapshot) -> bool) -> bool {
        self.settled <= self.moments.len() && self.moments.iter().all(|moment| is_valid(moment.borrow()))
    }

    /// The moments to learn from, with a mean weight of 1, unless they are too few.
    pub(super) fn training(&self, with_graph: bool) -> Option<Vec<Weighted<'_>>> {
        let moments = self.moments[..self.settled].iter().map(Borrow::borrow).enumerate();
        let weighted = |(rank, moment): (usize, _)| {
            let recency = (RECENCY * rank as f32 / self.settled as f32).exp();
            Weighted { moment, weight: recency * (self.threshold / importance(moment)).max(1.0) }
        };
        let mut rows =
            Vec::from_iter(moments.map(weighted).filter(|row| !with_graph || row.moment.has_graph_inputs()));
        let mean = rows.iter().map(|row| row.weight).sum::<f32>() / rows.len() as f32;
        rows.iter_mut().for_each(|row| row.weight /= mean);

        let has_enough = |took_off: bool| {
            let mut hashtags = HashSet::default();
            let mut of_kind = rows.iter().filter(|row| row.moment.took_off() == took_off);
            of_kind.any(|row| hashtags.insert(&row.moment.hashtag) && hashtags.len() >= FEWEST_HASHTAGS)
        };
        (rows.len() >= FEWEST_MOMENTS && has_enough(true) && has_enough(false)).then_some(rows)
    }
}

fn importance(moment: &Snapshot) -> f32 {
    let share_of_target = (moment.outcome as f32 / moment.target as f32).min(1.0);
    if moment.is_early() { 0.1 + 2.0 * share_of_target.powi(2) } else { 0.25 }
}

fn priority(moment: &Snapshot, seed: u64) -> f32 {
    const BITS: u32 = f32::MANTISSA_DIGITS;
    let uniform = ((xxh3_64_with_seed(&moment.hashtag, moment.time as u64 ^ seed) >> (64 - BITS)) + 1) as f32;
    importance(moment) * (1 << BITS) as f32 / uniform
}
