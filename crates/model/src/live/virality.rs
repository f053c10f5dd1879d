//! The engine for the forecaster and the paper's forest: a hashtag is forecast once, as of its nth post.
//!
//! Any hashtag may reach n, so each keeps its first posts until it does, or has been idle for too long.

use foldhash::HashSet;
use groundswell_cascade::{
    CompleteCascade, Count, FirstPosts, HashtagTable, LogWindow, Post, PostRef, Rules,
};
use groundswell_core::{DAY, Error, Micros, Result, count, length_in_words, time_in_words};
use groundswell_dataset::Settings;
use groundswell_features::{FEATURES, Group, Replay, TrendSettings, all_features};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::engine::{Counts, Engine, LiveOptions, Purpose, Saving, counted_for_other_settings};
use super::feed::{Feed, LinkedGraph, MIN_SAMPLE_POSTS};
use super::prediction::Prediction;
use crate::virality::{Forecast, Model};

/// By default a hashtag expires after this many idle horizons, which is the length of the training data
/// when the horizon is the default too, and never in less than a month.
const IDLE_HORIZONS: Micros = 10;
const SHORTEST_IDLE: Micros = 30 * DAY;
/// Idle hashtags are removed this many times in the time that they take to expire.
const SWEEPS: Micros = 8;
/// Removing goes by a watermark: the earliest time among this many posts in a row.
const WATERMARK_POSTS: u64 = 1_000;
/// The cascades of a log wait until they have this many posts, which keeps every worker and thread busy.
const POSTS_ASKED_TOGETHER: usize = 1 << 18;

/// The counts. Their serialised form is part of the format of a checkpoint.
#[derive(Serialize, Deserialize)]
pub(super) struct ViralityState {
    pub counted_for: CountedFor,
    /// The checksum of the model of the last run.
    pub model: u64,
    pub now: Option<Micros>,
    pub swept_at: Option<Micros>,
    /// A checkpoint has these after all else.
    #[serde(skip)]
    pub hashtags: HashtagTable<Entry>,
}

/// The settings that counts depend on. The others may change from one model to the next.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct CountedFor {
    predict_at: u32,
    geographies: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub count: Count,
    pub reached: Option<Box<Reached>>,
}

/// What is known of a hashtag since it last reached n.
#[derive(Serialize, Deserialize)]
pub(super) struct Reached {
    pub at: Micros,
    pub posts: u64,
    pub forecast: Option<Forecast>,
    /// Its first posts, until the shards have answered for them.
    pub unasked: Option<FirstPosts>,
}

pub(super) struct ViralityEngine<'a> {
    model: &'a Model,
    settings: &'a Settings,
    options: LiveOptions,
    /// Without `#`.
    persistent: HashSet<&'a [u8]>,
    rules: Rules,
    state: ViralityState,
    model_changed: bool,
    watermark: Micros,
    /// How many hashtags of a log have no count, since they cannot reach n.
    too_rare: Option<usize>,
    /// The cascades that await the shards' answers, and their hashtags.
    complete: Vec<CompleteCascade>,
    complete_hashtags: Vec<Box<[u8]>>,
}

impl Default for Entry {
    fn default() -> Self {
        Self { count: Count::tracked(), reached: None }
    }
}

impl Entry {
    /// An estimate of its memory, with its name, in a table that may be half full.
    fn bytes(&self, hashtag: &[u8]) -> usize {
        let reached = self.reached.as_ref().map_or(0, |_| 2 * size_of::<Reached>());
        2 * size_of::<(Box<[u8]>, Self, u32)>()
            + hashtag.len().next_multiple_of(16)
            + self.count.heap_bytes()
            + reached
    }
}

impl CountedFor {
    fn in_words(&self) -> String {
        match self.geographies.join(", ") {
            everywhere if everywhere.is_empty() => format!("n = {}", self.predict_at),
            geographies => format!("n = {} in {geographies}", self.predict_at),
        }
    }
}

impl<'a> ViralityEngine<'a> {
    pub fn new(
        model: &'a Model,
        state: Option<ViralityState>,
        options: LiveOptions,
        feed: &mut Feed,
    ) -> Result<Self> {
        let settings = model.settings()?;
        options.settings.check("model", question_of(settings))?;
        model.check_inputs(&columns(true))?;
        feed.keeps_clues = model.check_inputs(&columns(false)).is_err();

        let counted_for =
            CountedFor { predict_at: settings.predict_at, geographies: settings.geographies.clone() };
        if let Some(state) = state.as_ref().filter(|state| state.counted_for != counted_for) {
            return Err(counted_for_other_settings(&state.counted_for.in_words(), &counted_for.in_words()));
        }
        let model_changed = state.as_ref().is_some_and(|state| state.model != model.checksum());
        let (now, swept_at, hashtags) =
            state.map(|it| (it.now, it.swept_at, it.hashtags)).unwrap_or_default();
        let state = ViralityState { counted_for, model: model.checksum(), now, swept_at, hashtags };

        let mut unasked = Vec::from_iter(state.hashtags.iter().filter_map(|(hashtag, entry)| {
            let reached = entry.reached.as_ref()?;
            Some((reached.at, hashtag, reached.unasked.as_ref()?))
        }));
        unasked.sort_unstable_by_key(|&(at, hashtag, _)| (at, hashtag));
        let graph = graph_of(feed)?;
        let usual_expiry = settings.horizon_micros.saturating_mul(IDLE_HORIZONS).max(SHORTEST_IDLE);
        Ok(Self {
            complete: unasked
                .iter()
                .map(|(.., first_posts)| graph.users.first_cascade(first_posts))
                .collect(),
            complete_hashtags: unasked.iter().map(|&(_, hashtag, _)| hashtag.into()).collect(),
            model,
            settings,
            options,
            persistent: model.persistent().iter().map(|it| it.trim_start_matches('#').as_bytes()).collect(),
            rules: Rules {
                predict_at: settings.predict_at,
                thresholds: vec![settings.predict_at],
                expire_after: options.expire_after.unwrap_or(usual_expiry),
                ..Rules::default()
            },
            state,
            model_changed,
            watermark: Micros::MAX,
            too_rare: None,
        })
    }

    #[inline(always)]
    fn count(&mut self, feed: &mut Feed, post: PostRef) -> Result<()> {
        let mut reached = Vec::new();
        feed.count(post, self.state.now, |hashtag, platform_posts| {
            if !hashtag.may_reach(self.rules.predict_at) {
                return;
            }
            let name = hashtag.name();
            self.state.hashtags.change(name, |Entry { count, reached: last_reached }| {
                last_reached.iter_mut().for_each(|reached| reached.posts += 1);
                let Some(first_posts) = count.add(post, platform_posts, &self.rules) else { return };
                let unasked = (!self.persistent.contains(name)).then_some(first_posts);
                reached.extend(unasked.clone().map(|first_posts| (name, first_posts)));
                let (at, posts) = (count.outcome().reached_at, count.posts());
                *last_reached = Some(Box::new(Reached { at, posts, forecast: None, unasked }));
            });
        });
        for (name, first_posts) in reached {
            self.complete.push(graph_of(feed)?.users.first_cascade(&first_posts));
            self.complete_hashtags.push(name.into());
        }
        self.state.now = self.state.now.max(Some(post.time()));
        self.watermark = self.watermark.min(post.time());
        if feed.counter.posts.is_multiple_of(WATERMARK_POSTS) {
            self.remove_idle();
        }
        Ok(())
    }

    /// Asks the shards about the cascades that are complete, and forecasts them.
    fn forecast_complete(&mut self, feed: &mut Feed, mut alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        if !self.complete.is_empty() || feed.counts.counted >= MIN_SAMPLE_POSTS {
            self.check_geography(feed)?;
        }
        let (graphs, columns) = ((graph_of(feed)?.ask)(&self.complete)?, columns(true));
        let (model, parameters) = (self.model, self.settings.feature_parameters());
        let forecast = |(CompleteCascade { cascade, .. }, graph): (&CompleteCascade, _)| {
            model.forecast(
                &columns,
                &all_features(&Replay::new(cascade, &cascade.thresholds[0], graph, parameters)),
            )
        };
        let forecasts: Vec<_> = self.complete.par_iter().zip(&graphs).map(forecast).collect::<Result<_>>()?;
        let complete = self.complete.drain(..).zip(self.complete_hashtags.drain(..));
        for ((CompleteCascade { cascade, .. }, hashtag), forecast) in complete.zip(forecasts) {
            if let Some(alerts) = &mut alerts
                && forecast.probability >= self.options.alert_at.unwrap_or(0.0)
            {
                let (posts, reached_at) = (cascade.posts.len(), cascade.posts[cascade.posts.len() - 1].time);
                alerts.push(prediction(&hashtag, reached_at, posts as u64, &forecast));
            }
            self.state.hashtags.change(&hashtag, |entry| {
                if let Some(reached) = &mut entry.reached {
                    (reached.forecast, reached.unasked) = (Some(forecast), None);
                }
            });
        }
        Ok(())
    }

    fn remove_idle(&mut self) {
        let time = std::mem::replace(&mut self.watermark, Micros::MAX);
        if time - *self.state.swept_at.get_or_insert(time) <= self.rules.expire_after / SWEEPS {
            return;
        }
        self.state.swept_at = Some(time);
        let is_wanted =
            |reached: &Reached| self.options.purpose != Purpose::Alerts || reached.unasked.is_some();
        self.state.hashtags.retain(|Entry { count, reached }| {
            !count.has_expired(time, &self.rules) || reached.as_deref().is_some_and(is_wanted)
        });
    }

    /// Fails if the model reads geographies and nothing so far has given one.
    fn check_geography(&self, feed: &mut Feed) -> Result<()> {
        if !feed.keeps_clues || graph_of(feed)?.has_geography {
            return Ok(());
        }
        let way_out = "give the users' geographies with --users, or train a model without them";
        self.model
            .check_inputs(&columns(false))
            .map_err(|missing| Error::BadInput(format!("{missing}; {way_out}")))
    }
}

impl Engine for ViralityEngine<'_> {
    fn count_logged(&mut self, feed: &mut Feed, window: LogWindow) -> Result<()> {
        let predict_at = self.rules.predict_at;
        self.too_rare.get_or_insert_with(|| {
            window.log().hashtags().filter(|&it| !it.may_reach(predict_at) && !feed.excludes(it)).count()
        });
        for run in window.runs() {
            // Looking the counts up together beforehand lets the waits for memory overlap.
            let counted = run.clone().flat_map(Post::hashtags).filter(|it| it.may_reach(predict_at));
            counted
                .filter_map(|it| self.state.hashtags.get(it.name()))
                .for_each(|entry| entry.count.prefetch());
            for post in run {
                if feed.intake.admit(post) {
                    self.count(feed, post)?;
                }
            }
        }
        let has_a_batch = self.complete.len() * predict_at as usize >= POSTS_ASKED_TOGETHER;
        if has_a_batch { self.forecast_complete(feed, None) } else { Ok(()) }
    }

    fn advance(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        while let Some(post) = feed.intake.ready.pop_front() {
            self.count(feed, PostRef::Streamed(&post))?;
        }
        self.forecast_complete(feed, alerts)
    }

    fn finish(&mut self, feed: &mut Feed, alerts: Option<&mut Vec<Prediction>>) -> Result<()> {
        self.advance(feed, alerts)?;
        self.check_geography(feed)
    }

    fn forecasts(&mut self, _: &mut Feed, time: Micros) -> Result<Vec<Prediction>> {
        let since = time.saturating_sub(self.settings.horizon_micros);
        let listed = self.state.hashtags.iter().filter_map(|(hashtag, entry)| {
            let Reached { at, posts, forecast, .. } = entry.reached.as_deref()?;
            let is_open = *at >= since && *posts < self.settings.viral_at;
            let forecast = forecast.as_ref().filter(|_| is_open || self.options.ranks_all)?;
            Some(prediction(hashtag, *at, *posts, forecast))
        });
        Ok(listed.collect())
    }

    fn now(&self) -> Option<Micros> {
        self.state.now
    }

    fn hashtags(&self) -> usize {
        self.state.hashtags.size() + self.too_rare.unwrap_or(0)
    }

    fn bytes(&self) -> usize {
        self.state.hashtags.iter().map(|(hashtag, entry)| entry.bytes(hashtag)).sum()
    }

    /// Those that have been idle longest go, as if `--expire-after` were shorter.
    fn forget_down_to(&mut self, limit: usize) -> usize {
        let (hashtags, mut bytes) = (&mut self.state.hashtags, 0);
        let rank = |entry: &Entry| (entry.count.last_post(), entry.count.posts());
        let mut sizes = Vec::from_iter(hashtags.iter().map(|(name, it)| (rank(it), it.bytes(name))));
        sizes.sort_unstable();
        let first_over = sizes.iter().rev().find(|(_, size)| {
            bytes += size;
            bytes > limit
        });
        if let Some(&(last_forgotten, _)) = first_over {
            hashtags.retain(|entry| rank(entry) > last_forgotten);
        }
        sizes.len() - hashtags.size()
    }

    fn question(&self) -> String {
        self.model.question()
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        vec![("Model", format!("{}: {}", question_of(self.settings).in_words(), self.question()))]
    }

    fn describe_ranking(&self, ranked: usize) -> String {
        let (horizon, m) = (length_in_words(self.settings.horizon_micros), count(self.settings.viral_at));
        let which = match self.state.now.filter(|_| !self.options.ranks_all) {
            Some(now) => format!(" in the {horizon} up to {}, and are still below {m}", time_in_words(now)),
            None => String::new(),
        };
        format!("{} that reached {} posts{which}", count(ranked), count(self.settings.predict_at))
    }

    fn warnings(&self, feed: &Feed) -> Vec<String> {
        let seen = [("reposts", feed.counts.has_reposts), ("mentions", feed.counts.has_mentions)];
        let absent = seen.into_iter().filter(|&(what, is_seen)| {
            !is_seen && feed.counts.counted >= MIN_SAMPLE_POSTS && self.model.learned_from(what)
        });
        let changed = "The model has changed. Hashtags that reached n in earlier runs keep their forecasts.";
        absent
            .map(|(what, _)| format!("The model learned from {what}, and these posts have none."))
            .chain(self.model_changed.then(|| changed.into()))
            .collect()
    }

    fn begin_saving(&mut self, feed: &Feed) -> Saving {
        self.state.hashtags.begin_saving();
        Saving::begin(feed, Counts::<_, ()>::Virality(&self.state))
    }

    fn save_more(&mut self) -> Option<Vec<u8>> {
        self.state.hashtags.save_more()
    }
}

fn question_of(settings: &Settings) -> TrendSettings {
    TrendSettings {
        horizon: settings.horizon_micros,
        predict_at: settings.predict_at,
        viral_at: settings.viral_at,
    }
}

fn graph_of<'f, 'a>(feed: &'f mut Feed<'a>) -> Result<&'f mut LinkedGraph<'a>> {
    let way_out = "give --follows or --graph, or leave out --model to forecast trends from the posts alone";
    feed.graph.as_mut().ok_or_else(|| Error::BadInput(format!("this model needs a graph; {way_out}")))
}

/// The forecast was made at the nth post, so the posts since then are a floor under its sizes.
fn prediction(hashtag: &[u8], reached_at: Micros, posts: u64, forecast: &Forecast) -> Prediction {
    let sizes = [forecast.expected_low, forecast.expected_posts, forecast.expected_high];
    Prediction {
        hashtag: format!("#{}", String::from_utf8_lossy(hashtag)),
        probability: Some(forecast.probability),
        expected: Some(sizes.map(|size| size.max(posts))),
        posts,
        reached_at,
        drivers: forecast.drivers.clone(),
        trend: None,
    }
}

/// The names of the features, with or without group G.
fn columns(with_geography: bool) -> Vec<&'static str> {
    let features =
        FEATURES.iter().filter(|feature| with_geography || feature.group != Some(Group::Geography));
    features.map(|feature| feature.name).collect()
}
