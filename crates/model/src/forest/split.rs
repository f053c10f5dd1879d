//! The best Gini split of a node on one column.
//!
//! The node's rows are added up in a histogram by rank, and a bitmap records which ranks occur. Reading the bitmap
//! visits those ranks in order, so nothing has to be sorted.

use std::hint::select_unpredictable;
use std::iter;
use std::mem::take;

/// How many rows of a bootstrap sample, and how many viral ones. They share a word, so one addition adds both.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts(u64);

impl Counts {
    pub fn of_one_row(is_viral: bool) -> Self {
        Self(1 | u64::from(is_viral) << 32)
    }

    pub fn add(&mut self, other: Self) {
        self.0 += other.0;
    }

    pub fn rows(self) -> i64 {
        (self.0 as u32).into()
    }

    pub fn viral(self) -> i64 {
        (self.0 >> 32) as i64
    }

    /// The gain of a split that separates the labels completely. It is 0 if the rows share one label.
    pub fn perfect_gain(self) -> f32 {
        (self.viral() * (self.rows() - self.viral())) as f32
    }
}

/// A split's gain and its rank, in one word that orders splits by gain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Split(i64);

impl Split {
    const NONE: Self = Self(-1);

    fn new(gain: f32, last_rank_below: usize) -> Self {
        // The bits of floats that are not negative have the same order as the floats.
        Self(i64::from(gain.to_bits()) << 32 | last_rank_below as i64)
    }

    /// The decrease in Gini impurity, times a factor that all splits of a node share.
    pub fn gain(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    /// The highest rank that goes to the first child.
    pub fn last_rank_below(self) -> u32 {
        self.0 as u32
    }
}

/// The histogram and its bitmap, which are all zero between calls.
pub(crate) struct SplitFinder {
    by_rank: Vec<Counts>,
    occupied: Vec<u64>,
    /// The bitmap is 64 blocks of two to this power words, so that a small node can skip most of it.
    block_shift: u32,
    min_leaf: i64,
}

impl SplitFinder {
    pub fn new(training_rows: usize, min_leaf: usize) -> Self {
        let words_in_block = training_rows.div_ceil(64 * 64).next_power_of_two();
        Self {
            by_rank: vec![Counts::default(); training_rows],
            occupied: vec![0; 64 * words_in_block],
            block_shift: words_in_block.ilog2(),
            min_leaf: min_leaf.max(1) as i64,
        }
    }

    /// The best split of `rows`, if they have any. `ranks` and `counts` are indexed by row, and `total` is the sum
    /// of these rows' counts.
    pub fn best_split(
        &mut self,
        rows: &[u32],
        ranks: &[u32],
        counts: &[Counts],
        total: Counts,
    ) -> Option<Split> {
        let (by_rank, occupied, shift) = (&mut self.by_rank[..], &mut self.occupied[..], self.block_shift);
        let mut occupied_blocks = 0;
        for &row in rows {
            let rank = ranks[row as usize] as usize;
            by_rank[rank].add(counts[row as usize]);
            occupied[rank / 64] |= 1 << (rank % 64);
            occupied_blocks |= 1 << ((rank / 64) >> shift);
        }

        let (mut below, mut best) = (Counts::default(), Split::NONE);
        for block in set_bits(occupied_blocks) {
            for word in block << shift..(block + 1) << shift {
                for rank in set_bits(take(&mut occupied[word])).map(|bit| 64 * word + bit) {
                    below.add(take(&mut by_rank[rank]));
                    let rows_above = total.rows() - below.rows();
                    let excess = (below.viral() * total.rows() - total.viral() * below.rows()) as f32;
                    let split = Split::new(excess * excess / (below.rows() * rows_above) as f32, rank);
                    let is_allowed = below.rows().min(rows_above) >= self.min_leaf;
                    best = Split(best.0.max(select_unpredictable(is_allowed, split, Split::NONE).0));
                }
            }
        }
        (best != Split::NONE).then_some(best)
    }
}

/// The positions of a word's set bits, in ascending order.
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        (word != 0).then(|| {
            let position = word.trailing_zeros() as usize;
            word &= word - 1;
            position
        })
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::seeded;

    #[test]
    fn no_threshold_leaves_less_impurity_than_the_chosen_one() {
        const ROWS: u32 = 9000;
        let (mut random, mut finder) = (seeded(1), SplitFinder::new(ROWS as usize, 3));
        let counts = Vec::from_iter(
            (0..ROWS)
                .map(|_| Counts(Counts::of_one_row(random.random_bool(0.3)).0 * random.random_range(1..4))),
        );
        for case in 0..300 {
            let distinct = [1, 5, 200, ROWS][case % 4];
            let ranks = Vec::from_iter((0..ROWS).map(|_| random.random_range(0..distinct)));
            let rows = Vec::from_iter((0..2 + case / 5).map(|_| random.random_range(0..ROWS)));
            let sum_where = |wanted: &dyn Fn(u32) -> bool| {
                let chosen = rows.iter().filter(|&&row| wanted(ranks[row as usize]));
                Counts(chosen.map(|&row| counts[row as usize].0).sum())
            };
            let impurity = |threshold: u32| -> Option<f32> {
                let sides = [sum_where(&|rank| rank <= threshold), sum_where(&|rank| rank > threshold)];
                sides
                    .iter()
                    .map(|side| (side.rows() >= 3).then(|| side.perfect_gain() / side.rows() as f32))
                    .sum()
            };
            let least = rows.iter().filter_map(|&row| impurity(ranks[row as usize])).reduce(f32::min);
            let split = finder.best_split(&rows, &ranks, &counts, sum_where(&|_| true));
            let found = split.map(|split| impurity(split.last_rank_below()).unwrap());
            assert_eq!(found.is_some(), least.is_some(), "case {case}");
            assert!(found.unwrap_or(0.0) - least.unwrap_or(0.0) < 1e-4, "case {case}");
        }
    }
}
