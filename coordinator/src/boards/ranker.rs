//! Keeps the ranking that a board's readers see close behind its counts, within a share of the board's time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_core::{Progress, Result};
use groundswell_model::{Live, LiveOptions};

use super::counts::Counts;
use super::preview::Preview;
use super::queries;
use super::view::Rankings;

/// Ranking is rate-limited to one part in this many of the board's time, with bursts of up to `BURST`.
const TIME_DIVISOR: u32 = 10;
const BURST: Duration = Duration::from_secs(3);
/// Whatever ranking costs, it falls no further behind the counts than this.
const MAX_DELAY: Duration = Duration::from_secs(30);

pub(super) struct Ranker<'a> {
    pub rankings: Arc<Rankings>,
    /// What is ranked while the board's own posts wait for settings.
    preview: Option<Preview<'a>>,
    /// When the counts first changed after the last ranking.
    outdated_since: Option<Instant>,
    /// When the time spent on ranking so far will be back within its share.
    within_share_at: Instant,
}

impl<'a> Ranker<'a> {
    pub fn new() -> Self {
        Self {
            rankings: Arc::default(),
            preview: None,
            outdated_since: None,
            within_share_at: Instant::now(),
        }
    }

    pub fn mark_outdated(&mut self) {
        self.outdated_since.get_or_insert_with(Instant::now);
    }

    pub fn is_due(&self) -> bool {
        let is_within_share = self.within_share_at < Instant::now() + BURST;
        self.outdated_since.is_some_and(|since| is_within_share || since.elapsed() > MAX_DELAY)
    }

    pub fn rank(&mut self, counts: &mut Counts<'a>, options: LiveOptions, stop: &Progress) -> Result<()> {
        let (began, earlier) = (Instant::now(), self.preview.take());
        let live = &mut counts.forecasting.live;
        if live.tracker().is_none() && !live.feed.intake.ready.is_empty() {
            self.preview = Some(Preview::update(earlier, &live.feed, options, stop)?);
        }
        let shown = self.preview.as_mut().map_or(live, |preview| &mut preview.live);
        self.rankings = Arc::new(queries::rankings(shown, &counts.state)?);
        self.within_share_at = self.within_share_at.max(began) + began.elapsed() * TIME_DIVISOR;
        self.outdated_since = None;
        Ok(())
    }

    /// The counts that readers are shown: the preview if there is one, and else the board's own.
    pub fn shown<'s>(&'s self, counts: &'s Counts<'a>) -> &'s Live<'a> {
        self.preview.as_ref().map_or(&counts.forecasting.live, |preview| &preview.live)
    }

    /// Frees the memory of the preview, which the next ranking makes again if it is still needed.
    pub fn drop_preview(&mut self) {
        self.preview = None;
    }
}
