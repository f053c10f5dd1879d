//! Keeps the counts of an endless stream within a limit of memory.

use groundswell_cascade::StreamPost;
use groundswell_core::Result;

use super::prediction::Prediction;
use super::run::Live;

/// A post adds about this much to [`Live::bytes`] at most, which tells how often to measure.
pub const MOST_BYTES_OF_A_POST: usize = 600;

/// A post that waits, in a queue that may be half full, and in a board's preview of the ranking.
const WAITING_POST_BYTES: usize = 4 * size_of::<StreamPost>();
/// Forgetting leaves the counts at this percentage of their limit, so that it is not needed again at once.
const PERCENT_KEPT: usize = 80;

impl Live<'_> {
    /// An estimate of the memory that it takes. It looks at every hashtag.
    pub fn bytes(&self) -> usize {
        self.engine.bytes() + self.feed.counter.repeats.bytes() + self.clue_bytes() + self.waiting_bytes()
    }

    /// Gets well below `limit`. It counts the posts that wait if they are many, which may add to `alerts`, and forgets
    /// the oldest ids of posts and the quietest hashtags and authors. Returns how many hashtags those were.
    pub fn shrink_to(&mut self, limit: usize, alerts: &mut Vec<Prediction>) -> Result<usize> {
        if self.waiting_bytes() > limit / 2 {
            self.feed.intake.flush();
            match self.choose_settings(None)? {
                true => self.advance(Some(alerts))?,
                false => self.finish(Some(alerts))?,
            }
            self.feed.intake.ready.shrink_to_fit();
        }
        let kept = (limit / 100 * PERCENT_KEPT).saturating_sub(self.waiting_bytes());
        if self.feed.counter.repeats.bytes() > kept / 4 {
            self.feed.counter.repeats.forget_older();
        }
        let clues = self.clue_bytes();
        if let Some(graph) = self.feed.graph.as_mut().filter(|_| clues > kept / 3) {
            graph.users.forget_clues(kept as f64 / 4.0 / clues as f64);
        }
        let others = self.feed.counter.repeats.bytes() + self.clue_bytes();
        Ok(self.engine.forget_down_to(kept.saturating_sub(others).max(kept / 2)))
    }

    fn clue_bytes(&self) -> usize {
        self.feed.graph.as_ref().map_or(0, |graph| graph.users.bytes())
    }

    fn waiting_bytes(&self) -> usize {
        self.feed.intake.waiting() * WAITING_POST_BYTES
    }
}
