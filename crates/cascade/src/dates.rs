//! The one rule that tells wrong dates, such as 1970 or 2099, from right ones.
//!
//! The right dates are one range, which starts at the median post and grows outwards from post to post. It does
//! not cross a gap that is longer than the range itself and than 90 days, nor a gap that ends over an hour
//! beyond the clock, unless the posts on the far side are too many to be mistakes.

use groundswell_core::{DAY, HOUR, Micros};
use serde::{Deserialize, Serialize};

const LONGEST_USUAL_GAP: Micros = 90 * DAY;
/// This many posts are never mistakes.
const MOST_WRONG: u64 = 1_000_000;

/// Some posts, and the times of the first and the last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Period {
    pub first: Micros,
    pub last: Micros,
    pub posts: u64,
}

impl Period {
    pub fn of_post(time: Micros) -> Self {
        Self { first: time, last: time, posts: 1 }
    }

    /// Joins each period to the next unless there is over an hour between them. They come sorted by `first`.
    pub fn join_close(periods: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut joined: Vec<Self> = Vec::new();
        for period in periods {
            match joined.last_mut() {
                Some(last) if period.first.saturating_sub(last.last) <= HOUR => last.join(period),
                _ => joined.push(period),
            }
        }
        joined
    }

    #[inline]
    fn join(&mut self, other: Self) {
        (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        self.posts += other.posts;
    }

    /// Whether the gap to some other posts is one that real data has.
    #[inline]
    fn is_near(&self, other: Self) -> bool {
        let gap = other.first.saturating_sub(self.last).max(self.first.saturating_sub(other.last));
        // Made-up data that lies wholly in the future is not held to the clock.
        let is_future =
            || (self.first..other.first - HOUR).contains(&jiff::Timestamp::now().as_microsecond());
        gap <= HOUR || gap <= (self.last - self.first).max(LONGEST_USUAL_GAP) && !is_future()
    }

    /// Whether so few posts beside these can be mistakes: 1 beside 4, 9 beside 100, or a hundredth of many.
    fn outnumbers(&self, posts: u64) -> bool {
        posts < MOST_WRONG && (posts < self.posts.isqrt() || posts <= self.posts / 100)
    }
}

/// The range of right dates so far. Its serialised form is part of the format of a checkpoint.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Dates(Option<Period>);

impl Dates {
    /// The range that some posts give, in any order.
    pub fn of(times: impl Iterator<Item = Micros>) -> Self {
        let mut dates = Self::default();
        dates.extend(times.map(Period::of_post).collect());
        dates
    }

    /// The first and the last right date.
    pub fn span(&self) -> Option<(Micros, Micros)> {
        self.0.map(|range| (range.first, range.last))
    }

    /// Whether a date is right.
    #[inline]
    pub fn contains(&self, time: Micros) -> bool {
        self.0.is_some_and(|range| (range.first..=range.last).contains(&time))
    }

    /// Takes in one post if it is near the range, and tells whether it did.
    #[inline]
    pub(crate) fn extend_if_near(&mut self, time: Micros) -> bool {
        let post = Period::of_post(time);
        self.0.as_mut().filter(|range| range.is_near(post)).map(|range| range.join(post)).is_some()
    }

    /// Whether so many posts, none of them near the range, are still too few to be judged right.
    pub(crate) fn doubts(&self, posts: usize) -> bool {
        /// Among this many, one wrong date is outnumbered.
        const FEWEST_TO_START: usize = 5;
        self.0.map_or(posts < FEWEST_TO_START, |range| range.outnumbers(posts as u64))
    }

    /// Takes in those of some periods, in any order, whose dates are right. Returns how many posts the others have.
    pub(crate) fn extend(&mut self, mut periods: Vec<Period>) -> u64 {
        periods.sort_unstable_by_key(|period| period.first);
        let mut earlier = Period::join_close(periods.into_iter());
        let posts_in = |periods: &[Period]| periods.iter().map(|period| period.posts).sum::<u64>();
        let (half, mut before) = (posts_in(&earlier) / 2, 0);
        let median = earlier.iter().find(|period| {
            before += period.posts;
            before > half
        });
        let Some(median) = median else { return 0 };
        let range = self.0.get_or_insert(Period { posts: 0, ..*median });

        // On each side the nearest period comes last.
        let mut later = earlier.split_off(earlier.partition_point(|period| period.first < range.first));
        later.reverse();
        let mut sides = [earlier, later].map(|periods| (posts_in(&periods), periods));
        loop {
            let near =
                sides.iter().position(|(_, periods)| periods.last().is_some_and(|&it| range.is_near(it)));
            let numerous = || sides.iter().position(|&(posts, _)| posts > 0 && !range.outnumbers(posts));
            let Some(side) = near.or_else(numerous) else { return sides[0].0 + sides[1].0 };
            let (posts, periods) = &mut sides[side];
            if let Some(period) = periods.pop() {
                *posts -= period.posts;
                range.join(period);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use groundswell_core::SECOND;

    use super::*;

    /// The span that is accepted of a month of hourly posts that ends at `end`, and some others.
    fn span(end: Micros, others: &[Micros]) -> (Micros, Micros) {
        let month = (0..=30 * 24).map(|hours| end - hours * HOUR);
        let (first, last) = Dates::of(month.chain(others.iter().copied())).span().unwrap();
        (first - end, last - end)
    }

    #[test]
    fn a_few_distant_posts_are_wrong_and_many_are_not() {
        let end = 20_000 * DAY;
        assert_eq!(span(end, &[0, 0, end + 365 * DAY, 47_000 * DAY]), (-30 * DAY, 0));
        assert_eq!(span(end, &[end - 100 * DAY, end + 80 * DAY]), (-100 * DAY, 80 * DAY));
        assert_eq!(span(end, &[end + 365 * DAY; 30]), (-30 * DAY, 365 * DAY));
    }

    #[test]
    fn a_post_just_ahead_of_the_clock_lets_no_later_one_in() {
        let now = jiff::Timestamp::now().as_microsecond();
        let end = now - DAY;
        assert_eq!(span(end, &[now + 2 * SECOND, now + DAY]), (-30 * DAY, DAY + 2 * SECOND));
    }

    #[test]
    fn a_handful_of_posts_is_taken_as_it_is() {
        assert_eq!(Dates::of([0, 400 * DAY, 4_000 * DAY].into_iter()).span(), Some((0, 4_000 * DAY)));
    }
}
