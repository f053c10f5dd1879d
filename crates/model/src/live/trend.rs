//! The engine for trend forecasts: it settles on its settings, from a model, a state or the posts, and says in words
//! what it is doing.

use groundswell_cascade::{LogWindow, NamedLog, Tracker};
use groundswell_core::{Micros, Progress, Result, count, length_in_words, time_in_words};
use groundswell_features::TrendSettings;

use super::engine::{Counts, Engine, LiveOptions, Purpose, Saving, counted_for_other_settings};
use super::feed::Feed;
use super::prediction::Prediction;
use super::trend_step::{Step, TrendCounts};
use crate::trend::{DEFAULT_ALERT_AT, History, TrendModel, UncountedPosts};

/// Nothing, while the posts wait for their settings. Its serialised form is part of the format of a checkpoint.
pub(super) type TrendState = Option<Box<TrendCounts>>;

pub(super) struct TrendEngine<'a> {
    model: Option<&'a TrendModel>,
    options: LiveOptions,
    progress: Progress,
    state: TrendState,
    /// The settings that this run chose, and how many posts had been waiting when it last tried to.
    chosen: Option<TrendSettings>,
    waiting_at_choice: usize,
    history: History,
}

impl<'a> TrendEngine<'a> {
    pub fn new(
        model: Option<&'a TrendModel>,
        state: TrendState,
        options: LiveOptions,
        progress: &Progress,
    ) -> Result<Self> {
        model.iter().try_for_each(|model| options.settings.check("model", model.settings))?;
        let (progress, history) = (progress.clone(), History::default());
        let mut engine =
            Self { model, options, progress, state, chosen: None, waiting_at_choice: 0, history };
        let Some(state) = &mut engine.state else {
            engine.start(model.map(|model| model.settings).or(options.settings.complete()));
            return Ok(engine);
        };
        let counted_for = *state.tracker.settings();
        let settings = model.map_or(counted_for, |model| model.settings);
        options.settings.check("state", settings)?;
        if (settings.horizon, settings.predict_at) != (counted_for.horizon, counted_for.predict_at) {
            return Err(counted_for_other_settings(&counted_for.in_words(), &settings.in_words()));
        }
        state.tracker.configure(settings.viral_at, options.expire_after);
        Ok(engine)
    }

    fn start(&mut self, settings: Option<TrendSettings>) {
        self.state = settings
            .map(|settings| TrendCounts::new(Tracker::new(settings, self.options.expire_after)).into());
    }

    fn settings(&self) -> Option<TrendSettings> {
        self.state.as_ref().map(|state| *state.tracker.settings())
    }

    /// The counts at work, if they have their settings.
    fn step<'s, 'f>(
        &'s mut self,
        feed: &'s mut Feed<'f>,
        alerts: Option<&'s mut Vec<Prediction>>,
    ) -> Option<Step<'s, 'f>> {
        let Self { model, options, progress, state, history, .. } = self;
        let state = state.as_deref_mut()?;
        if options.is_served {
            state.learner.served.get_or_insert_default();
        }
        Some(Step {
            settings: *state.tracker.settings(),
            with_graph: feed.graph.is_some() && model.is_none_or(TrendModel::reads_graph),
            history: (options.purpose == Purpose::Training).then_some(history),
            alert_at: options.alert_at.unwrap_or(DEFAULT_ALERT_AT),
            model: *model,
            state,
            feed,
            alerts,
            progress,
        })
    }

    /// Chooses the settings from the posts that wait, now and then, and starts counting once they are good enough.
    fn start_if_possible(&mut self, feed: &Feed, must_start: bool) -> Result<()> {
        let waiting = feed.intake.ready.len();
        let is_due = if must_start {
            self.chosen.is_none() || self.options.purpose == Purpose::Alerts
        } else {
            waiting > self.waiting_at_choice * 5 / 4
        };
        if self.state.is_none() && is_due {
            self.waiting_at_choice = waiting;
            self.choose_settings(feed, None)?;
        }
        if self.state.is_none() && must_start {
            self.start(self.chosen);
        }
        Ok(())
    }
}

impl Engine for TrendEngine<'_> {
    fn choose_settings(&mut self, feed: &Feed, following: Option<&NamedLog>) -> Result<bool> {
        if self.state.is_none() {
            let posts = UncountedPosts { feed, following, progress: &self.progress };
            let (settings, is_final) = self.options.settings.choose(&posts)?;
            self.chosen = Some(settings);
            self.start(self.chosen.filter(|_| is_final));
        }
        Ok(self.has_started())
    }

    fn has_started(&self) -> bool {
        self.state.is_some()
    }

    fn count_logged(&mut self, feed: &mut Feed, window: LogWindow) -> Result<()> {
        self.step(feed, None).map_or(Ok(()), |mut step| step.count_logged(window))
    }

    fn advance(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        self.start_if_possible(feed, self.options.purpose != Purpose::Alerts)?;
        self.step(feed, alerts).map_or(Ok(()), |mut step| step.count_ready())
    }

    fn finish(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        self.start_if_possible(feed, true)?;
        let Some(mut step) = self.step(feed, alerts) else { return Ok(()) };
        step.count_ready()?;
        step.state.tracker.now().into_iter().try_for_each(|now| step.pass_time_up_to(now))?;
        step.judge_candidates()
    }

    fn forecasts(&mut self, feed: &mut Feed, time: Micros) -> Result<Vec<Prediction>> {
        self.step(feed, None).map_or(Ok(Vec::new()), |mut step| step.forecasts(time))
    }

    fn history(&self) -> Option<(TrendSettings, &History)> {
        Some((self.settings()?, &self.history))
    }

    fn trend_counts(&self) -> Option<&TrendCounts> {
        self.state.as_deref()
    }

    fn trend_step<'s, 'f>(&'s mut self, feed: &'s mut Feed<'f>) -> Option<Step<'s, 'f>> {
        self.step(feed, None)
    }

    fn now(&self) -> Option<Micros> {
        self.state.as_ref()?.tracker.now()
    }

    fn hashtags(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.tracker.size())
    }

    fn bytes(&self) -> usize {
        self.state.as_ref().map_or(0, |state| state.bytes())
    }

    fn forget_down_to(&mut self, limit: usize) -> usize {
        self.state.as_mut().map_or(0, |state| state.forget_down_to(limit))
    }

    fn question(&self) -> String {
        match self.settings() {
            Some(TrendSettings { horizon, viral_at, .. }) => format!(
                "the chance of {} authors in the next {}, and of three times the usual number",
                count(viral_at),
                length_in_words(horizon).trim_start_matches("1 ")
            ),
            None => "trends".into(),
        }
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        let Some(state) = &self.state else {
            let waiting = "none yet: the posts wait until there are enough to choose from. To start at once, give \
                           --history, or --horizon, --predict-at and --viral-at";
            return vec![("Settings", waiting.into())];
        };
        let wanted = self.options.settings;
        let open = [
            (wanted.predict_at.is_none(), "n"),
            (wanted.viral_at.is_none(), "M"),
            (wanted.horizon.is_none(), "horizon"),
        ];
        let chosen =
            Vec::from_iter(open.into_iter().filter(|(is_open, _)| *is_open).map(|(_, name)| name)).join(", ");
        let origin =
            if self.chosen.is_some() { format!(" ({chosen} chosen from the data)") } else { String::new() };
        let model = match (self.model, state.learner.trained()) {
            (Some(_), _) => format!("trends: {}", self.question()),
            (None, Some(_)) => format!("learned from these posts' own past: {}", self.question()),
            (None, None) if self.options.purpose == Purpose::Alerts => "none yet: alerts begin once there is enough history to learn from".into(),
            (None, None) => "none: there is too little history to learn from, so hashtags are ranked by pace and have no probability".into(),
        };
        let model = (self.options.purpose != Purpose::Training).then_some(("Model", model));
        // `run` prints the settings of its study too.
        let label = if model.is_some() { "Settings" } else { "Trends" };
        [(label, state.tracker.settings().in_words() + &origin)].into_iter().chain(model).collect()
    }

    fn describe_ranking(&self, ranked: usize) -> String {
        let (Some(settings), Some(now)) = (self.settings(), self.now()) else { return "0 hashtags".into() };
        let horizon = length_in_words(settings.horizon);
        let (ranked, n, horizon) =
            (count(ranked), count(settings.predict_at), horizon.trim_start_matches("1 "));
        format!("{ranked} with {n} authors or more in the {horizon} up to {}", time_in_words(now))
    }

    fn warnings(&self, feed: &Feed) -> Vec<String> {
        let warning = match self.model.map(|model| (model.reads_graph(), feed.graph.is_some())) {
            Some((true, false)) => {
                "The model can read a graph, and was given none, so it reads the posts alone."
            }
            Some((false, true)) => "The model was trained without a graph, so it reads the posts alone.",
            _ => return Vec::new(),
        };
        vec![warning.into()]
    }

    fn begin_saving(&mut self, feed: &Feed) -> Saving {
        Saving::begin(feed, Counts::<(), _>::Trend(&self.state))
    }
}
