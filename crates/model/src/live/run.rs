//! One run of a live forecast: a feed, and the engine for its model.

use groundswell_cascade::{LogWindow, NamedLog};
use groundswell_core::{Error, Micros, Progress, Result};
use rayon::prelude::*;

use super::checkpoint::Checkpoint;
use super::engine::{Counts, Engine, LiveOptions, Saving};
use super::feed::Feed;
use super::model_file::AnyModel;
use super::prediction::Prediction;
use super::trend::TrendEngine;
use super::virality::ViralityEngine;
use crate::trend::{TrendModel, TrendTraining};

/// The hashtags under way, and their forecasts.
pub struct Live<'a> {
    /// Where posts go in.
    pub feed: Feed<'a>,
    pub(super) engine: Box<dyn Engine + 'a>,
}

impl<'a> Live<'a> {
    /// Starts from a checkpoint, or from nothing. Without a model, it learns a trend model from the posts.
    /// `prepare` may give the feed a graph and excluded hashtags.
    pub fn new(
        model: Option<&'a AnyModel>,
        checkpoint: Option<Checkpoint>,
        options: LiveOptions,
        progress: &Progress,
        prepare: impl FnOnce(&mut Feed<'a>) -> Result<()>,
    ) -> Result<Self> {
        let (mut feed, mut name, mut virality, mut trend) = (Feed::default(), String::new(), None, None);
        if let Some(Checkpoint { name: file, contents: (state, counts) }) = checkpoint {
            feed.resume(state);
            name = file;
            match counts {
                Counts::Virality(state) => virality = Some(state),
                Counts::Trend(state) => trend = Some(state),
            }
        }
        prepare(&mut feed)?;
        let wrong_kind = |kind: &str, way_out: &str| {
            Error::BadInput(format!(
                "{name} was counted for {kind}; {way_out}, or give this run a --state folder of its own"
            ))
        };
        let engine: Box<dyn Engine> = match model {
            Some(AnyModel::Virality(_)) if trend.is_some() => {
                return Err(wrong_kind("a trend model", "go on with a trend model or with none"));
            }
            Some(AnyModel::Virality(model)) => {
                Box::new(ViralityEngine::new(model, virality, options, &mut feed)?)
            }
            _ if virality.is_some() => {
                return Err(wrong_kind("a forecaster or the paper's forest", "go on with that model"));
            }
            Some(AnyModel::Trend(model)) => {
                Box::new(TrendEngine::new(Some(model), trend.flatten(), options, progress)?)
            }
            None => Box::new(TrendEngine::new(None, trend.flatten(), options, progress)?),
        };
        Ok(Self { feed, engine })
    }

    /// Chooses any settings that are still open, from the posts that are ready and those that will follow them.
    /// Tells whether the choice is final. If not, more posts would give a better one, as long as none is counted.
    pub fn choose_settings(&mut self, following: Option<&NamedLog>) -> Result<bool> {
        self.engine.choose_settings(&self.feed, following)
    }

    /// Counts the next posts of a log, which raise no alerts. [`Self::advance`] must follow the last of them.
    pub fn count_logged(&mut self, window: LogWindow) -> Result<()> {
        if self.engine.has_started() && self.feed.intake.waiting() == 0 {
            return self.engine.count_logged(&mut self.feed, window);
        }
        self.feed.intake.add_logged(window);
        self.advance(None)
    }

    /// Counts the posts that are ready, and adds to `alerts`. After a failure, a checkpoint has lost nothing.
    pub fn advance(&mut self, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        self.engine.advance(&mut self.feed, alerts)
    }

    /// The same at the end of the posts.
    pub fn finish(&mut self, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        self.engine.finish(&mut self.feed, alerts)
    }

    /// Gives the moments so far their inputs from the present graph, before another takes its place. Any other kind of
    /// model has had its answers when [`Self::advance`] returns.
    pub fn ask_graph_now(&mut self) -> Result<()> {
        self.engine.trend_step(&mut self.feed).map_or(Ok(()), |mut step| step.ask_graph_now())
    }

    /// The forecasts as of a time that no counted post is after, likeliest first.
    pub fn ranking(&mut self, time: Micros) -> Result<Vec<Prediction>> {
        let forecasts = self.engine.forecasts(&mut self.feed, time)?;
        Ok(self.ranked(forecasts))
    }

    pub(super) fn ranked(&self, mut ranking: Vec<Prediction>) -> Vec<Prediction> {
        ranking.retain(|it| !self.feed.excluded_hashtags.contains(&it.hashtag.as_bytes()[1..]));
        ranking.par_sort_unstable_by(|a, b| {
            b.score().total_cmp(&a.score()).then_with(|| a.hashtag.cmp(&b.hashtag))
        });
        ranking
    }

    /// The time of the latest post that was counted.
    pub fn now(&self) -> Option<Micros> {
        self.engine.now()
    }

    /// How many hashtags are being counted.
    pub fn hashtags(&self) -> usize {
        self.engine.hashtags()
    }

    /// The question that the probabilities answer.
    pub fn question(&self) -> String {
        self.engine.question()
    }

    /// Labelled lines about the settings and the model.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        self.engine.describe()
    }

    /// What a ranking of this length holds.
    pub fn describe_ranking(&self, ranked: usize) -> String {
        self.engine.describe_ranking(ranked)
    }

    /// Trains and backtests a trend model on the posts that were counted for that purpose. There is no model if they
    /// hold too little history.
    pub fn train(&self, seed: u64, progress: &Progress) -> Result<(Option<TrendModel>, TrendTraining)> {
        let (settings, history) =
            self.engine.history().ok_or_else(|| Error::Internal("no moments were kept".into()))?;
        TrendTraining::run(settings, history, seed, progress)
    }

    /// Reasons to doubt the forecasts, in words.
    pub fn warnings(&self) -> Vec<String> {
        let other_users = "No author is in the graph. Posts and follows must name users the same way.";
        let mut warnings = self.engine.warnings(&self.feed);
        warnings.extend(self.feed.is_of_other_users().then(|| other_users.into()));
        warnings
    }

    /// Begins a [`Checkpoint`] of the state as it stands. No other may be unfinished.
    pub fn begin_saving(&mut self) -> Saving {
        self.engine.begin_saving(&self.feed)
    }

    /// The next part of that checkpoint's file, or `None` after the last. Posts may be counted in between.
    pub fn save_more(&mut self, saving: &mut Saving) -> Option<Vec<u8>> {
        saving.next_part(&mut *self.engine)
    }
}
