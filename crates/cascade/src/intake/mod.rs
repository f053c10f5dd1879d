//! The way in for the posts of a live forecast: wrong dates and posts that an earlier run counted are left out,
//! and the others wait until they are in time order. A checkpoint holds the posts that wait, so none is lost.

mod lateness;
mod overlap;

use std::collections::VecDeque;

use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use crate::dates::{Dates, Period};
use crate::named_log::LogWindow;
use crate::post::Post;
use crate::post_ref::PostRef;
use crate::stream_post::StreamPost;
use lateness::ReorderBuffer;
pub use overlap::Overlap;
use overlap::Verdict;

/// The posts between reading and counting. Its serialised form is part of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Intake {
    /// The range of right dates.
    pub dates: Dates,
    /// The latest posts of a stream, if they all lie far from that range.
    #[serde(skip)]
    doubtful: Vec<StreamPost>,
    overlap: Overlap,
    buffer: ReorderBuffer,
    /// The posts to be counted next, in order.
    pub ready: VecDeque<StreamPost>,
    /// What this run has left out.
    #[serde(skip)]
    pub left_out: LeftOut,
}

/// Rows that were left out, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LeftOut {
    /// They were counted before.
    pub repeats: u64,
    /// They are older than every post that is remembered from earlier runs.
    pub too_old: u64,
    /// Their dates are wrong.
    pub wrong_dates: u64,
}

impl Intake {
    /// An intake that knows only the latest posts that were counted.
    pub fn after(mut overlap: Overlap) -> Self {
        let dates = Dates::of(overlap.times());
        overlap.forget_outside(&dates);
        Self { dates, overlap, ..Self::default() }
    }

    /// Marks the start of an input that may overlap the posts so far.
    pub fn begin_input(&mut self) {
        self.overlap.begin_input();
    }

    /// Marks that the next posts follow those so far in one input, so that none is taken for an overlap.
    pub fn continue_input(&mut self) {
        self.overlap.continue_input();
    }

    /// Takes the next posts of a log, whose dates have been judged.
    pub fn add_logged(&mut self, window: LogWindow) {
        for post in window.runs().flatten() {
            if self.is_new(post) {
                self.buffer.add_in_order(post.into(), &mut self.ready);
            }
        }
    }

    /// The same for one post that the caller counts itself, which it may while none is waiting. Tells whether the post
    /// is new.
    #[inline]
    pub fn admit(&mut self, post: PostRef) -> bool {
        if matches!(post, PostRef::Logged(_, log) if log.is_only_input) {
            return true;
        }
        let is_new = self.is_new(post);
        if is_new {
            self.buffer.note_arrival(post.time());
        }
        is_new
    }

    /// Takes the next post of a stream, and holds it until one has come that is `lateness` later.
    #[inline]
    pub fn add_streamed(&mut self, post: StreamPost, lateness: Micros) {
        if self.dates.extend_if_near(post.time) {
            // The stream goes on where it was, so no more posts will bear out the doubtful ones.
            self.left_out.wrong_dates += self.doubtful.drain(..).len() as u64;
            return self.hold(post, lateness);
        }
        self.doubtful.push(post);
        if !self.dates.doubts(self.doubtful.len()) {
            self.judge_doubtful(lateness);
        }
    }

    /// How many posts it holds.
    pub fn waiting(&self) -> usize {
        self.doubtful.len() + self.buffer.held() + self.ready.len()
    }

    /// Whether a checkpoint would hold every post that may yet count.
    pub fn can_be_saved(&self) -> bool {
        self.doubtful.is_empty()
    }

    /// Ends the input, and makes every post that waits ready.
    pub fn flush(&mut self) {
        self.judge_doubtful(Micros::MAX);
        self.buffer.release(Micros::MAX, &mut self.ready);
    }

    fn judge_doubtful(&mut self, lateness: Micros) {
        let posts = std::mem::take(&mut self.doubtful);
        self.left_out.wrong_dates +=
            self.dates.extend(posts.iter().map(|it| Period::of_post(it.time)).collect());
        let dates = self.dates;
        posts.into_iter().filter(|post| dates.contains(post.time)).for_each(|post| self.hold(post, lateness));
    }

    #[inline]
    fn hold(&mut self, post: StreamPost, lateness: Micros) {
        if self.is_new(PostRef::Streamed(&post)) {
            self.buffer.add(post, lateness, &mut self.ready);
        }
    }

    #[inline]
    fn is_new(&mut self, post: PostRef) -> bool {
        let verdict = self.overlap.note(post);
        self.left_out.repeats += u64::from(verdict == Verdict::Counted);
        self.left_out.too_old += u64::from(verdict == Verdict::TooOld);
        verdict == Verdict::New
    }
}
