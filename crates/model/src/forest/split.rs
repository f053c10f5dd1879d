//! The best Gini split of a node on one column.
//!
//! The node's rows are added up in a histogram by rank, which is then read in order.

use std::hint::select_unpredictable;

use std::mem::take;

use super::rank_sorter::RankSorter;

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
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Split(i64);

impl Split {
    const NONE: Self = Self(-1);

    fn new(gain: f32, last_rank_below: u32) -> Self {
        // The bits of floats that are not negative have the same order as the floats.
        Self(i64::from(gain.to_bits()) << 32 | i64::from(last_rank_below))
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

pub(crate) struct SplitFinder {
    /// The histogram, which is all zero between calls.
    by_rank: Vec<Counts>,
    sorter: RankSorter,
    min_leaf: i64,
}

impl SplitFinder {
    pub fn new(training_rows: usize, min_leaf: usize) -> Self {
        let by_rank = vec![Counts::default(); training_rows];
        Self { by_rank, sorter: RankSorter::new(training_rows), min_leaf: min_leaf.max(1) as i64 }
    }

    /// The best split of `rows`, if they have any. `counts` is indexed by row, and `total` is the sum of these
    /// rows' counts.
    pub fn best_split(
        &mut self,
        rows: &[u32],
        rank_of: impl Fn(u32) -> u32,
        counts: &[Counts],
        total: Counts,
    ) -> Option<Split> {
        let by_rank = &mut self.by_rank[..];
        let ranks = rows.iter().map(|&row| {
            let rank = rank_of(row);
            by_rank[rank as usize].add(counts[row as usize]);
            rank
        });
        let (mut below, mut best) = (Counts::default(), Split::NONE);
        for &rank in self.sorter.distinct(ranks) {
            below.add(take(&mut by_rank[rank as usize]));
            let rows_above = total.rows() - below.rows();
            let excess = (below.viral() * total.rows() - total.viral() * below.rows()) as f32;
            let split = Split::new(excess * excess / (below.rows() * rows_above) as f32, rank);
            let is_allowed = below.rows().min(rows_above) >= self.min_leaf;
            best = Split(best.0.max(select_unpredictable(is_allowed, split, Split::NONE).0));
        }
        (best != Split::NONE).then_some(best)
    }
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
            let split = finder.best_split(&rows, |row| ranks[row as usize], &counts, sum_where(&|_| true));
            let found = split.map(|split| impurity(split.last_rank_below()).unwrap());
            assert_eq!(found.is_some(), least.is_some(), "case {case}");
            assert!(found.unwrap_or(0.0) - least.unwrap_or(0.0) < 1e-4, "case {case}");
        }
    }
}
