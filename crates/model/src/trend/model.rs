//! A trained trend model.

use std::borrow::Borrow;

use groundswell_core::{Progress, Result};
use groundswell_features::{TREND_FEATURES, TrendSettings};
use serde::{Deserialize, Serialize};

use super::graph_inputs::GRAPH_INPUTS;
use super::predictor::Predictor;
use super::sample::Sample;
use super::snapshot::Snapshot;

const INPUTS: usize = TREND_FEATURES.len();
const INPUTS_WITH_GRAPH: usize = INPUTS + GRAPH_INPUTS.len();

/// A trend model. Its serialised form is version 2 of the format of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrendModel {
    /// What it answers.
    pub settings: TrendSettings,
    pub(super) posts_alone: Predictor,
    pub(super) with_graph: Option<Predictor>,
}

impl TrendModel {
    /// Learns from a sample, unless that is too small. Where the moments have inputs from a graph and it
    /// `uses_graph`, it learns both with those and without.
    pub(crate) fn fit(
        settings: TrendSettings,
        sample: &Sample<impl Borrow<Snapshot> + Sync>,
        uses_graph: bool,
        seed: u64,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let fit = |with_graph: bool, inputs: usize| {
            let rows = sample.training(with_graph).filter(|_| uses_graph || !with_graph);
            rows.map(|rows| Predictor::fit(&rows, inputs, seed, progress)).transpose()
        };
        let with_graph = fit(true, INPUTS_WITH_GRAPH)?;
        Ok(fit(false, INPUTS)?.map(|posts_alone| Self { settings, posts_alone, with_graph }))
    }

    /// Whether it reads a follower graph when it is given one.
    pub fn reads_graph(&self) -> bool {
        self.with_graph.is_some()
    }

    /// The probability of taking off, and the low end, the median and the high end of the outcome.
    pub(crate) fn forecast(&self, snapshot: &Snapshot) -> (f64, [u64; 3]) {
        self.predictor(snapshot).forecast(snapshot)
    }

    pub(crate) fn drivers(&self, snapshot: &Snapshot) -> String {
        self.predictor(snapshot).drivers(snapshot)
    }

    /// Whether a model from a file can be used.
    pub(crate) fn is_valid(&self) -> bool {
        let TrendSettings { horizon, predict_at, viral_at } = self.settings;
        let takes_inputs =
            self.posts_alone.takes(INPUTS) && self.with_graph.iter().all(|it| it.takes(INPUTS_WITH_GRAPH));
        takes_inputs && horizon > 0 && predict_at > 0 && viral_at > 0
    }

    /// Whether a snapshot from a file has inputs that a model can read.
    pub(crate) fn can_read(snapshot: &Snapshot) -> bool {
        [INPUTS, INPUTS_WITH_GRAPH].contains(&snapshot.inputs.len()) && snapshot.target > 0
    }

    fn predictor(&self, snapshot: &Snapshot) -> &Predictor {
        self.with_graph.as_ref().filter(|_| snapshot.has_graph_inputs()).unwrap_or(&self.posts_alone)
    }
}
