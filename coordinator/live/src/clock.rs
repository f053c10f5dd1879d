//! What time it is, by the posts, some of whose dates are wrong.
//!
//! Whatever cannot be undone, such as dropping idle hashtags, goes by the median of many posts. The present
//! goes by the last post, so one that is dated too late is forgotten with the next.

use groundswell_core::{Micros, SECOND};
use serde::{Deserialize, Serialize};

/// The settled time is the median of this many posts in a row.
const SETTLING_POSTS: usize = 255;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// The time of the post that was counted last.
    pub last: Option<Micros>,
    pub settled: Option<Micros>,
    unsettled: Vec<Micros>,
}

impl Clock {
    /// Notes the time of the next post.
    #[inline]
    pub fn advance(&mut self, time: Micros) {
        self.last = Some(time);
        self.unsettled.push(time);
        if self.unsettled.len() >= SETTLING_POSTS {
            self.settled = Some(*self.unsettled.select_nth_unstable(SETTLING_POSTS / 2).1);
            self.unsettled.clear();
        }
    }

    pub fn now(&self) -> Option<Micros> {
        self.last.max(self.settled)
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
