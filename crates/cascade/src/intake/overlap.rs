//! Tells the posts that an earlier run counted from those that it did not, even where they have no ids.
//!
//! The latest posts are remembered by fingerprint. When a run carries on, a post later than all of them
//! is new, and one older than all of them is taken as counted. One in between is looked up, and each
//! fingerprint answers for one post only, since a user may well post the same twice in a second.
//! Two posts that both have ids are the same only if those are.

use foldhash::HashMap;
use groundswell_core::Micros;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::dates::Dates;
use crate::post::Post;
use crate::post_ref::PostRef;

const REMEMBERED: usize = 250_000;

/// While time stands still, as in data dated by the day, up to this many are remembered.
const REMEMBERED_AT_ONE_TIME: usize = 16_000_000;

/// Part of a hash of a post's id, which is odd, or one of the two below.
type ShortId = u32;
const NO_ID: ShortId = 0;
const ANY_ID: ShortId = 2;

/// The latest posts. Its serialised form is part of every version of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Overlap {
    /// The time, fingerprint and id of the latest posts.
    latest: Vec<(Micros, u64, ShortId)>,
    /// The latest time among the posts that have left `latest`.
    forgotten_until: Option<Micros>,
    #[serde(skip)]
    earlier: Earlier,
    /// How many were left when the earliest were last forgotten.
    #[serde(skip)]
    kept: usize,
}

/// What a post is, beside those of earlier inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    New,
    Counted,
    /// Older than all that are remembered, and so taken as counted.
    TooOld,
}

/// What had been counted when this input began.
#[derive(Default)]
struct Earlier {
    until: Option<Micros>,
    forgotten_until: Option<Micros>,
    unmatched: HashMap<(u64, ShortId), u32>,
}

impl Overlap {
    /// Marks the start of an input that may repeat the posts so far.
    pub(super) fn begin_input(&mut self) {
        let mut unmatched = HashMap::default();
        for &(_, fingerprint, id) in &self.latest {
            for id in [id].into_iter().chain((id != NO_ID).then_some(ANY_ID)) {
                *unmatched.entry((fingerprint, id)).or_default() += 1;
            }
        }
        let until = self.times().max().max(self.forgotten_until);
        self.earlier = Earlier { until, forgotten_until: self.forgotten_until, unmatched };
    }

    pub(super) fn continue_input(&mut self) {
        self.earlier = Earlier::default();
    }

    /// Judges a post, and remembers it if it is new.
    pub(super) fn note(&mut self, post: PostRef) -> Verdict {
        let (fingerprint, id) = (fingerprint(post), post.id().map_or(NO_ID, |id| id as ShortId | 1));
        let verdict = self.earlier.judge(post.time(), fingerprint, id);
        if verdict != Verdict::New {
            return verdict;
        }
        self.latest.push((post.time(), fingerprint, id));
        if self.latest.len() > self.kept.max(REMEMBERED) * 5 / 4 {
            self.forget_earliest();
        }
        Verdict::New
    }

    pub(super) fn times(&self) -> impl Iterator<Item = Micros> {
        self.latest.iter().map(|&(time, ..)| time)
    }

    pub(super) fn forget_outside(&mut self, dates: &Dates) {
        self.latest.retain(|&(time, ..)| dates.contains(time));
    }

    fn forget_earliest(&mut self) {
        let mut times = Vec::from_iter(self.times());
        let oldest_kept = *times.select_nth_unstable(self.latest.len() - REMEMBERED).1;
        let keeps_ties = self.latest.len() <= REMEMBERED_AT_ONE_TIME;
        let is_forgotten = |time: Micros| time < oldest_kept || time == oldest_kept && !keeps_ties;
        self.forgotten_until =
            self.forgotten_until.max(self.times().filter(|&time| is_forgotten(time)).max());
        self.latest.retain(|&(time, ..)| !is_forgotten(time));
        self.kept = self.latest.len();
    }
}

impl Earlier {
    fn judge(&mut self, time: Micros, fingerprint: u64, id: ShortId) -> Verdict {
        if Some(time) > self.until {
            return Verdict::New;
        }
        for id in [id, if id == NO_ID { ANY_ID } else { NO_ID }] {
            if let Some(count @ 1..) = self.unmatched.get_mut(&(fingerprint, id)) {
                *count -= 1;
                return Verdict::Counted;
            }
        }
        if Some(time) <= self.forgotten_until { Verdict::TooOld } else { Verdict::New }
    }
}

fn fingerprint(post: PostRef) -> u64 {
    let seed = post.author_hash() ^ post.time() as u64;
    post.hashtags().fold(seed, |sum, hashtag| sum.wrapping_add(xxh3_64_with_seed(hashtag.name(), seed)))
}

#[cfg(test)]
mod tests {
    use groundswell_core::Key;

    use super::*;
    use crate::StreamPost;

    fn new_among(overlap: &mut Overlap, posts: impl IntoIterator<Item = (Micros, u64)>) -> usize {
        overlap.begin_input();
        posts
            .into_iter()
            .filter(|&(time, author)| {
                overlap.note(PostRef::Streamed(&StreamPost::new(time, Key::number(author)))) == Verdict::New
            })
            .count()
    }

    #[test]
    fn twins_ties_and_latecomers_count_but_repeats_do_not() {
        let mut overlap = Overlap::default();
        assert_eq!(new_among(&mut overlap, [(1, 7), (5, 7), (5, 7)]), 3);
        assert_eq!(new_among(&mut overlap, [(1, 7), (5, 7), (5, 7)]), 0);
        assert_eq!(new_among(&mut overlap, [(3, 9), (5, 7), (5, 7), (5, 7), (5, 8), (6, 7)]), 4);
    }

    #[test]
    fn a_post_dated_too_late_hides_no_other() {
        let (mut overlap, many) = (Overlap::default(), REMEMBERED as Micros * 2);
        new_among(&mut overlap, [Micros::MAX].into_iter().chain(0..many).map(|time| (time, 7)));
        assert_eq!(new_among(&mut overlap, [(0, 7), (many - 1, 7), (many, 7)]), 1);
    }

    #[test]
    fn an_overlap_longer_than_the_memory_counts_once() {
        let (mut overlap, many) = (Overlap::default(), 2 * REMEMBERED as u64);
        // Three fifths of the posts share the last time, which is more than are usually remembered.
        let posts = |count: u64| (0..count).map(move |number| (number.min(many * 2 / 5) as Micros, number));
        assert_eq!(new_among(&mut overlap, posts(many)) as u64, many);
        assert!((overlap.latest.len() as u64) < many);
        assert_eq!(new_among(&mut overlap, posts(many + 10)), 10);
    }
}
