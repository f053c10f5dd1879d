//! A ranking for the time when the posts still wait, because there are too few to choose settings for good.
//!
//! It counts copies of them with the settings that suit them so far, and starts again whenever they have grown by
//! half. It raises no alerts, and is never saved.

use groundswell_core::{Progress, Result};
use groundswell_model::{Feed, Live, LiveOptions, Purpose};

pub(super) struct Preview<'a> {
    pub live: Live<'a>,
    /// How many of the waiting posts it started from, and how many it has now.
    started_from: usize,
    counted: usize,
}

impl Preview<'_> {
    /// Brings a preview up to date with the posts that wait in `feed`.
    pub fn update(
        earlier: Option<Self>,
        feed: &Feed,
        options: LiveOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let waiting = &feed.intake.ready;
        let mut preview = match earlier.filter(|it| waiting.len() <= it.started_from * 3 / 2) {
            Some(preview) => preview,
            None => {
                let options = LiveOptions { purpose: Purpose::Ranking, is_served: false, ..options };
                let exclude = |new: &mut Feed| {
                    new.excluded_hashtags.clone_from(&feed.excluded_hashtags);
                    Ok(())
                };
                let live = Live::new(None, None, options, progress, exclude)?;
                Self { live, started_from: waiting.len(), counted: 0 }
            }
        };
        preview.live.feed.intake.ready.extend(waiting.range(preview.counted..).cloned());
        preview.counted = waiting.len();
        preview.live.advance(None)?;
        preview.live.feed.intake.ready.shrink_to_fit();
        Ok(preview)
    }
}
