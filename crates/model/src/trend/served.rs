//! What a board keeps beside its counts: the model in use, and the record of its forecasts.

use groundswell_core::Micros;
use serde::{Deserialize, Serialize};

use super::model::TrendModel;
use super::retraining::ModelUpdate;
use super::track_record::TrackRecord;

/// Its serialised form is part of the format of a board's checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct Served {
    pub(crate) model: Option<TrendModel>,
    /// The time of the last moment that the model learned from.
    pub(crate) learned_until: Micros,
    /// The present when its training began, or when it was given.
    pub model_time: Option<Micros>,
    /// How many moments there had been at the last retraining.
    pub(crate) retrained_from: u64,
    /// How the forecasts have fared.
    pub record: TrackRecord,
}

impl Served {
    pub(crate) fn update(&mut self, ModelUpdate { model, retraining }: ModelUpdate, now: Option<Micros>) {
        if let Some((model, until)) = model.filter(|(model, _)| model.is_valid()) {
            (self.model, self.learned_until) = (Some(model), until);
            self.model_time = retraining.map(|(retraining, _)| retraining.time).or(now);
        }
        if let Some((retraining, moments)) = retraining {
            self.retrained_from = moments;
            self.record.add_retraining(retraining);
        }
    }

    /// Whether one from a file can be used.
    pub fn is_valid(&self) -> bool {
        self.model.iter().all(TrendModel::is_valid)
    }
}
