//! What time it is, by the posts, some of whose dates are wrong.
//!
//! The present is the latest time so far, but a leap is taken back if the posts soon go on from where they
//! were. What cannot be undone, such as dropping idle hashtags, goes by the median of many posts.

use groundswell_core::{Micros, SECOND};
use serde::{Deserialize, Serialize};

/// The settled time is the median of this many posts in a row.
const SETTLING_POSTS: usize = 2_400;

/// A leap stands once this many posts have followed it.
const CONFIRMING_POSTS: usize = SETTLING_POSTS / 2;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub now: Option<Micros>,
    pub settled: Option<Micros>,
    unsettled: Vec<Micros>,
    /// The time before a leap that may yet be taken back, and for how many more posts.
    doubt: Option<(Micros, usize)>,
}

impl Clock {
    /// Notes the time of the next post. A step longer than `horizon` is a leap.
    #[inline]
    pub fn advance(&mut self, time: Micros, horizon: Micros) {
        let doubt = self.doubt.and_then(|(before, posts)| Some((before, posts.checked_sub(1)?)));
        (self.now, self.doubt) = match (self.now, doubt) {
            (None, _) => (Some(time), Some((Micros::MIN, 1))),
            (Some(now), Some((before, _))) if (before..now - horizon).contains(&time) => (Some(time), doubt),
            (Some(now), None) if time > now + horizon => (Some(time), Some((now, CONFIRMING_POSTS))),
            (now, _) => (now.max(Some(time)), doubt),
        };
        self.unsettled.push(time);
        if self.unsettled.len() >= SETTLING_POSTS {
            self.settled = Some(*self.unsettled.select_nth_unstable(SETTLING_POSTS / 2).1);
            self.unsettled.clear();
        }
    }
}

/// Whether a post would take a stream from the past to over an hour beyond the present.
///
/// Some platforms let authors date their own posts, and some of those write 2099.
pub(crate) fn leaps_into_the_future(last: Option<Micros>, time: Micros) -> bool {
    const HOUR: Micros = 3600 * SECOND;
    last.is_some_and(|last| {
        time.saturating_sub(last) > HOUR
            && (last..time - HOUR).contains(&jiff::Timestamp::now().as_microsecond())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now_after(times: impl IntoIterator<Item = Micros>) -> Option<Micros> {
        let mut clock = Clock::default();
        times.into_iter().for_each(|time| clock.advance(time, 10));
        clock.now
    }

    #[test]
    fn wrong_dates_are_taken_back_and_late_posts_change_nothing() {
        assert_eq!(now_after([900, 1, 2]), Some(2));
        assert_eq!(now_after((0..50).chain([700, 900, 900])), Some(900));
        assert_eq!(now_after((0..50).chain([700, 900, 900, 50, 51])), Some(51));
        assert_eq!(now_after((0..50).chain([5, 6])), Some(49));
        assert_eq!(now_after((0..50).chain(900..2_900).chain([60])), Some(2_899));
    }
}
