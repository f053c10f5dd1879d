//! Learning as the posts come, for a forecast that was given no model.
//!
//! The model changes only at ticks that the posts alone decide. So the forecast at any time is the same whether the
//! posts up to it came in one run, in many, or in a stream.

use groundswell_core::{Micros, Progress, Result};
use groundswell_features::TrendSettings;
use serde::{Deserialize, Serialize};

use super::model::TrendModel;
use super::sample::Sample;
use super::served::Served;
use super::snapshot::Snapshot;

/// It learns again when the moments have grown by this share, or by this many, and a horizon has passed.
const GROWTH_SHARE: u64 = 5;
const MOST_NEW_MOMENTS: u64 = 20_000;

/// Its serialised form is part of the format of a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Learner {
    pub sample: Sample,
    /// The moments so far, and those that the model rests on.
    moments: u64,
    pub learned_from: u64,
    learned_at: Option<Micros>,
    /// The model, once it has been needed. The inner one is `None` where there was too little to learn from.
    #[serde(skip)]
    model: Option<Option<TrendModel>>,
    /// On a board, which trains elsewhere: the model in use, and the record of its forecasts.
    #[serde(skip)]
    pub served: Option<Served>,
}

impl Learner {
    pub fn add(&mut self, moment: Snapshot) {
        self.moments += 1;
        if let Some(served) = &mut self.served {
            served.record.score(&moment);
        }
        self.sample.add(moment);
    }

    /// Whether the model is to change at this tick.
    pub fn is_due(&self, now: Micros, horizon: Micros) -> bool {
        let wanted = (self.learned_from / GROWTH_SHARE).clamp(1, MOST_NEW_MOMENTS);
        self.moments - self.learned_from >= wanted && self.learned_at.is_none_or(|time| now - time >= horizon)
    }

    /// Makes the next model that is asked for rest on all moments so far.
    pub fn discard_model(&mut self, now: Micros) {
        self.sample.thin();
        (self.learned_from, self.learned_at, self.model) = (self.moments, Some(now), None);
    }

    /// The `given` model or else its own, which is trained now if it has not been.
    pub fn model_unless<'a>(
        &'a mut self,
        given: Option<&'a TrendModel>,
        settings: TrendSettings,
        uses_graph: bool,
        progress: &Progress,
    ) -> Result<Option<&'a TrendModel>> {
        if given.is_none() && self.model.is_none() && self.served.is_none() {
            self.model = Some(TrendModel::fit(settings, &self.sample, uses_graph, 0, progress)?);
        }
        Ok(given.or(self.trained()))
    }

    /// The model, if it has been trained.
    pub fn trained(&self) -> Option<&TrendModel> {
        match &self.served {
            Some(served) => served.model.as_ref(),
            None => self.model.as_ref()?.as_ref(),
        }
    }

    /// Whether a learner from a file can be used.
    pub fn is_valid(&self) -> bool {
        self.learned_from <= self.moments && self.sample.is_valid(TrendModel::can_read)
    }
}
