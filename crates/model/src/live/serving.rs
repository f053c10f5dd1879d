//! What a board needs of a [`Live`] that a run with an end does not: to be read between any two posts, and to have
//! its models trained elsewhere.

use std::io::{self, Write};

use groundswell_cascade::Tracker;
use groundswell_core::Result;

use super::engine::{CHECKPOINT, Counts};
use super::prediction::Prediction;
use super::run::Live;
use super::trend_step::TrendCounts;
use crate::trend::{ModelUpdate, PastForecast, Retrainer, Served, TrendModel, WantedSettings};

impl Live<'_> {
    /// The counts of a trend forecast, once it has its settings.
    pub fn tracker(&self) -> Option<&Tracker> {
        Some(&self.engine.trend_counts()?.tracker)
    }

    /// The forecasts at the latest post, likeliest first. Unlike [`Self::ranking`], it changes no later alert.
    pub fn present_ranking(&mut self) -> Result<Vec<Prediction>> {
        let step = self.engine.trend_step(&mut self.feed);
        let forecasts = step.map_or(Ok(Vec::new()), |mut step| step.present_forecasts())?;
        Ok(self.ranked(forecasts))
    }

    /// A board's model and track record, once it has its settings.
    pub fn served(&self) -> Option<&Served> {
        self.engine.trend_counts()?.learner.served.as_ref()
    }

    /// Gives a board back what it had beside the checkpoint that it starts from.
    pub fn restore_served(&mut self, served: Option<Served>) {
        if let Some(counts) = self.trend_counts_mut() {
            counts.learner.served = Some(served.unwrap_or_default());
        }
        self.feed.intake.continue_input();
    }

    /// What the next retraining needs, if there are more moments to learn from than at the last one and than `tried`,
    /// which it then becomes.
    pub fn retrainer(&mut self, tried: &mut u64) -> Option<Retrainer> {
        let step = self.engine.trend_step(&mut self.feed)?;
        let (learner, time) = (&step.state.learner, step.state.tracker.now()?);
        let served =
            learner.served.as_ref().filter(|it| learner.learned_from > it.retrained_from.max(*tried))?;
        *tried = learner.learned_from;
        Some(Retrainer {
            settings: step.settings,
            time,
            sample: learner.sample.clone(),
            moments: learner.learned_from,
            uses_graph: step.with_graph,
            current: served.model.clone().map(|model| (model, served.learned_until)),
        })
    }

    /// Changes a board's model from the next post on.
    pub fn update_model(&mut self, update: ModelUpdate) {
        if let Some(TrendCounts { tracker, learner, .. }) = self.trend_counts_mut() {
            learner.served.get_or_insert_default().update(update, tracker.now());
        }
    }

    /// Adds alerts to a board's track record, and scores the earlier ones. Call it at least once in a horizon.
    pub fn record_alerts(&mut self, alerts: &[Prediction]) {
        let Some(TrendCounts { tracker, learner, .. }) = self.trend_counts_mut() else { return };
        let past = |alert: &Prediction| {
            let (trend, probability, expected) = (alert.trend?, alert.probability?, alert.expected?);
            let (time, posts, target) = (trend.time, alert.posts, trend.target);
            Some((
                alert.hashtag.clone(),
                PastForecast { time, probability, expected, posts, target, outcome: None },
            ))
        };
        let served = learner.served.get_or_insert_default();
        served.record.add_alerts(alerts.iter().filter_map(past), tracker);
        // A model that was given before the first post is as old as that post.
        served.model_time = served.model_time.or(tracker.now().filter(|_| served.model.is_some()));
    }

    /// Writes a trend forecast's checkpoint without holding it in memory.
    pub fn write_checkpoint(&self, out: impl Write) -> io::Result<()> {
        let contents = (self.feed.state(), Counts::<(), _>::Trend(self.engine.trend_counts()));
        CHECKPOINT
            .write_with(out, |body| postcard::to_io(&contents, body).map(drop).map_err(io::Error::other))
    }

    fn trend_counts_mut(&mut self) -> Option<&mut TrendCounts> {
        Some(self.engine.trend_step(&mut self.feed)?.state)
    }
}

impl WantedSettings {
    /// The settings of a model, provided that none that was given differs from them.
    pub fn of_model(self, model: &TrendModel) -> Result<Self> {
        self.check("model", model.settings)?;
        let groundswell_features::TrendSettings { horizon, predict_at, viral_at } = model.settings;
        Ok(Self { horizon: Some(horizon), predict_at: Some(predict_at), viral_at: Some(viral_at) })
    }
}
