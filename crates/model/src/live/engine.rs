//! What a live forecast needs from each kind of model.

use groundswell_cascade::{LogWindow, NamedLog};
use groundswell_core::envelope::{EnvelopeWriter, Format};
use groundswell_core::{Error, Micros, Result};
use groundswell_features::TrendSettings;
use serde::{Deserialize, Serialize};

use super::feed::Feed;
use super::prediction::Prediction;
use super::trend_step::{Step, TrendCounts};
use crate::trend::{History, WantedSettings};

pub(super) const CHECKPOINT: Format = Format { name: "checkpoint", magic: *b"GSWSTATE", version: 2 };
const IN_MEMORY: &str = "plain data can always be written to a vector";

/// What posts are counted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// A ranking, at the end of some files.
    #[default]
    Ranking,
    /// Alerts from an endless stream, which cannot afford to keep every forecast.
    Alerts,
    /// Training a trend model, for which every moment is kept.
    Training,
}

/// How to forecast.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveOptions {
    /// The settings that were given. Those of a model or a state must agree with them.
    pub settings: WantedSettings,
    /// A hashtag with no post for this long starts again from nothing.
    pub expire_after: Option<Micros>,
    /// What the posts are counted for.
    pub purpose: Purpose,
    /// The probability from which a stream's forecast is an alert. The default depends on the kind of model.
    pub alert_at: Option<f64>,
    /// Whether a ranking has every hashtag with a forecast, and not only those whose outcome is open.
    pub ranks_all: bool,
    /// Whether it is a board's, whose models are trained elsewhere and whose forecasts are scored.
    pub is_served: bool,
}

/// The counts of one kind of model.
#[derive(Serialize, Deserialize)]
pub(super) enum Counts<Virality, Trend> {
    Virality(Virality),
    Trend(Trend),
}

pub(super) trait Engine {
    /// Chooses any settings that are still open, and tells whether the choice is final.
    fn choose_settings(&mut self, _feed: &Feed, _following: Option<&NamedLog>) -> Result<bool> {
        Ok(true)
    }

    /// Whether it has its settings, and so counts posts as they come.
    fn has_started(&self) -> bool {
        true
    }

    /// Counts the next posts of a log, once it has started and while no others wait. They raise no alerts.
    fn count_logged(&mut self, feed: &mut Feed, window: LogWindow) -> Result<()>;

    /// Counts the posts that are ready, and adds to `alerts`. After a failure, a checkpoint has lost nothing.
    fn advance(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()>;

    /// The same at the end of the posts.
    fn finish(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()>;

    /// The forecasts as of a time that no counted post is after, in any order.
    fn forecasts(&mut self, feed: &mut Feed, time: Micros) -> Result<Vec<Prediction>>;

    /// The time of the latest post.
    fn now(&self) -> Option<Micros>;

    /// How many hashtags are being counted.
    fn hashtags(&self) -> usize;

    /// An estimate of the memory that the counts take.
    fn bytes(&self) -> usize;

    /// Forgets the quietest hashtags until the counts take about `limit`, and returns how many those were.
    fn forget_down_to(&mut self, limit: usize) -> usize;

    /// The question that the probabilities answer.
    fn question(&self) -> String;

    /// Labelled lines about the settings and the model.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// What a ranking of this length holds.
    fn describe_ranking(&self, ranked: usize) -> String;

    /// The moments that were kept for training.
    fn history(&self) -> Option<(TrendSettings, &History)> {
        None
    }

    /// The counts of a trend forecast, once it has its settings.
    fn trend_counts(&self) -> Option<&TrendCounts> {
        None
    }

    /// The same, at work.
    fn trend_step<'s, 'f>(&'s mut self, _feed: &'s mut Feed<'f>) -> Option<Step<'s, 'f>> {
        None
    }

    /// Reasons to doubt the forecasts, in words.
    fn warnings(&self, feed: &Feed) -> Vec<String>;

    /// Begins a checkpoint.
    fn begin_saving(&mut self, feed: &Feed) -> Saving;

    /// More of it, if it did not all go into the beginning.
    fn save_more(&mut self) -> Option<Vec<u8>> {
        None
    }
}

/// A checkpoint that is being made, while counting goes on.
pub struct Saving {
    /// Its beginning, until that has been given.
    head: Vec<u8>,
    file: Option<EnvelopeWriter>,
}

impl Saving {
    pub(super) fn begin(feed: &Feed, counts: Counts<impl Serialize, impl Serialize>) -> Self {
        let (mut head, fields) = (Vec::new(), postcard::to_stdvec(&(feed.state(), counts)).expect(IN_MEMORY));
        let mut file = CHECKPOINT.begin(&mut head).expect(IN_MEMORY);
        file.append(&mut head, &fields).expect(IN_MEMORY);
        Self { head, file: Some(file) }
    }

    pub(super) fn next_part(&mut self, engine: &mut dyn Engine) -> Option<Vec<u8>> {
        let mut part = std::mem::take(&mut self.head);
        match engine.save_more() {
            Some(saved) => self.file.as_mut()?.append(&mut part, &saved).expect(IN_MEMORY),
            None => _ = self.file.take()?.finish(&mut part).expect(IN_MEMORY),
        }
        Some(part)
    }
}

/// The refusal of a state whose counts were made for other settings than a model's. Both are given in words.
pub(super) fn counted_for_other_settings(of_state: &str, of_model: &str) -> Error {
    Error::BadInput(format!(
        "the state was counted for {of_state}, and this model has {of_model}; give it a --state folder of its own"
    ))
}
