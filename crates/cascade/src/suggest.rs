//! Which thresholds would suit a data set.

/// Enough rows for cross-validation to mean something, and the fewest that are worth suggesting.
const ROWS_WANTED: [usize; 3] = [300, 100, 1];

/// Round values of n, from the paper's down.
const ROUND_THRESHOLDS: [u32; 12] = [1500, 1000, 500, 300, 200, 100, 50, 30, 20, 10, 5, 2];

/// Below this n, features have little to go on, so fewer rows at a larger n are preferred.
const USEFUL_FROM: u32 = 10;

/// An n that gives enough rows, and an M that makes a tenth of them viral, or ten where there are few.
/// Takes each hashtag's post count. Gives nothing if no hashtag has two posts.
pub fn suited_thresholds(mut posts: Vec<u64>) -> Option<(u32, u64)> {
    posts.sort_unstable_by(|a, b| b.cmp(a));
    let rows_at = |n: u32| posts.partition_point(|&posts| posts >= u64::from(n));
    let n = ROWS_WANTED.into_iter().find_map(|rows| {
        ROUND_THRESHOLDS.into_iter().find(|&n| rows_at(n) >= rows && (n >= USEFUL_FROM || rows == 1))
    });
    // With too few hashtags for any study, the most rows are the best that can be had.
    let n = n.map(|n| if rows_at(n) < ROWS_WANTED[1] { n.min(USEFUL_FROM) } else { n })?;
    let viral_rows = (rows_at(n) / 10).max(10).min(rows_at(n).div_ceil(2));
    Some((n, posts[viral_rows - 1].max(u64::from(n) + 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn n_leaves_enough_rows_and_m_makes_a_tenth_viral() {
        let zipf = (1..=2_000).map(|rank| 20_000 / rank).collect();
        assert_eq!(suited_thresholds(zipf), Some((50, 500)));
        assert_eq!(suited_thresholds(vec![7, 6, 1]), Some((5, 7)));
        assert_eq!(suited_thresholds(vec![1, 1]), None);
    }
}
