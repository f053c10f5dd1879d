//! Trains a board's next model on another thread, and backtests it against the one in use.
//!
//! The latest moments are held out. The new model learns from the outcomes that were known before them, and both
//! models forecast them. So the model that is adopted is the very one that was tested.

use groundswell_core::{Micros, Progress, Result};
use groundswell_features::TrendSettings;
use serde::{Deserialize, Serialize};

use super::backtest::FEWEST_TAKE_OFFS;
use super::model::TrendModel;
use super::sample::Sample;
use super::snapshot::Snapshot;
use super::track_record::Retraining;
use crate::statistics::average_precision;

/// The held-out moments have this many early take-offs, unless they would be over one in so many of the sample.
const HELD_OUT_TAKE_OFFS: usize = 30;
const HELD_OUT_ONE_IN: usize = 5;

/// All that a retraining needs, apart from the counts.
pub struct Retrainer {
    pub(crate) settings: TrendSettings,
    pub(crate) time: Micros,
    pub(crate) sample: Sample,
    pub(crate) moments: u64,
    pub(crate) uses_graph: bool,
    /// The model in use, and the time of the last moment that it learned from.
    pub(crate) current: Option<(TrendModel, Micros)>,
}

/// A change of a board's model, or the decision to keep it. Its serialised form is part of a board's log.
#[derive(Serialize, Deserialize)]
pub struct ModelUpdate {
    /// The new model, and the time of the last moment that it learned from.
    pub(super) model: Option<(TrendModel, Micros)>,
    /// What came of a retraining, and how many moments there had been.
    pub(super) retraining: Option<(Retraining, u64)>,
}

impl ModelUpdate {
    /// A change to a model that was trained on other posts.
    pub fn given(model: TrendModel) -> Self {
        Self { model: Some((model, Micros::MIN)), retraining: None }
    }

    /// What came of the retraining, if this is one.
    pub fn retraining(&self) -> Option<Retraining> {
        self.retraining.map(|(retraining, _)| retraining)
    }
}

impl Retrainer {
    /// Trains and compares. There is no update while there is too little that is new to learn from.
    pub fn run(self, progress: &Progress) -> Result<Option<ModelUpdate>> {
        let moments = self.sample.settled();
        let up_to = |time: Micros| moments.partition_point(|moment| moment.time <= time);
        let cut = self.current.as_ref().and_then(|_| cut(moments));
        let learned = cut.map_or(moments.len(), |cut| up_to(cut - self.settings.horizon));
        let Some(until) = moments[..learned].last().map(|last| last.time) else { return Ok(None) };
        if self.current.as_ref().is_some_and(|(_, current_until)| until <= *current_until) {
            return Ok(None);
        }
        let fitted =
            TrendModel::fit(self.settings, &self.sample.first(learned), self.uses_graph, 0, progress)?;
        let Some(mut model) = fitted else { return Ok(None) };
        // A graph that is partial, or still growing, can mislead.
        if let Some(held_out) = cut.map(|cut| &moments[up_to(cut)..]).filter(|_| model.reads_graph()) {
            let without_graph = TrendModel { with_graph: None, ..model.clone() };
            if skill(&without_graph, held_out) > skill(&model, held_out) {
                model = without_graph;
            }
        }

        let compared = self.current.as_ref().zip(cut);
        let skills =
            compared.map(|((current, _), cut)| [&model, current].map(|it| skill(it, &moments[up_to(cut)..])));
        let is_adopted = skills.is_none_or(|[new, old]| new >= old);
        let retraining = Retraining { time: self.time, is_adopted, moments: learned as u64, skills };
        let model = is_adopted.then_some((model, until));
        Ok(Some(ModelUpdate { model, retraining: Some((retraining, self.moments)) }))
    }
}

/// The time after which moments are held out, unless they would have too few take-offs to tell two models apart.
fn cut(moments: &[Snapshot]) -> Option<Micros> {
    let latest = moments.iter().rev().take(moments.len() / HELD_OUT_ONE_IN);
    let take_offs = latest.filter(|it| it.is_early() && it.took_off()).take(HELD_OUT_TAKE_OFFS);
    let (last_index, earliest) = take_offs.enumerate().last()?;
    (last_index + 1 >= FEWEST_TAKE_OFFS).then_some(earliest.time - 1)
}

fn skill(model: &TrendModel, moments: &[Snapshot]) -> f64 {
    let early = moments.iter().filter(|moment| moment.is_early());
    let (probabilities, labels): (Vec<_>, Vec<_>) =
        early.map(|it| (model.forecast(it).0, it.took_off())).unzip();
    average_precision(&probabilities, &labels)
}
