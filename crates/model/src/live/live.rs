//! The state machine: counts, a model, and the hashtags that wait for the shards' answers.

use foldhash::HashSet;
use groundswell_cascade::{Arrival, CompleteCascade, GeographyResolver, Whereabouts};
use groundswell_core::{Error, Micros, Result, SECOND, UserSet};
use groundswell_dataset::Settings;
use groundswell_features::{AdopterGraph, EXTRA_COLUMNS, Group, PAPER_COLUMNS, Replay, all_features};
use groundswell_graph::Users;
use groundswell_input::RecentPosts;

use crate::Model;
use crate::live::checkpoint::CountedFor;
use crate::live::counts::{Counts, Rules};
use crate::live::{Alert, Checkpoint, Intake, Saving};

/// By default a hashtag expires after this many idle horizons, which is the length of the training data
/// when the horizon is the default too, and never in less than a month.
const IDLE_HORIZONS: Micros = 10;
const SHORTEST_IDLE: Micros = 30 * 86_400 * SECOND;

/// After this many posts without a geography, a repost or a mention, the input is taken to have none.
const MIN_SAMPLE_POSTS: u64 = 1000;

/// What is kept of idle hashtags.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// A hashtag with no post for this long starts again from nothing.
    pub expire_after: Option<Micros>,
    /// Whether its forecast is kept even then. An endless stream cannot afford that.
    pub keep_forecasts: bool,
}

/// The hashtags under way, and their forecasts.
pub struct Live<'a> {
    model: &'a Model,
    settings: &'a Settings,
    persistent: HashSet<&'a str>,
    rules: Rules,
    counts: Counts,
    originals: RecentPosts,
    whereabouts: Whereabouts<'a>,
    needs_geography: bool,
    has_geography: bool,
    model_changed: bool,
    users: &'a Users,
    in_follows: UserSet,
    has_known_author: bool,
    has_reposts: bool,
    has_mentions: bool,
    intake: Intake,
    /// The cascades that await a forecast, and their hashtags with `#`.
    ripe: Vec<CompleteCascade>,
    ripe_hashtags: Vec<String>,
}

impl<'a> Live<'a> {
    /// Starts from a checkpoint, or from nothing. `geographies` is of `users`.
    pub fn new(
        model: &'a Model,
        users: &'a Users,
        geographies: GeographyResolver,
        checkpoint: Option<Checkpoint>,
        retention: Retention,
    ) -> Result<Self> {
        let settings = model.settings()?;
        model.check_inputs(&columns(true))?;
        checkpoint.iter().try_for_each(|checkpoint| checkpoint.counted_for.check(settings))?;
        let model_changed =
            checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.model != model.checksum());
        let (counts, clues, originals) =
            checkpoint.map(|it| (it.counts, it.clues, it.originals)).unwrap_or_default();
        let usual_expiry = settings.horizon_micros.saturating_mul(IDLE_HORIZONS).max(SHORTEST_IDLE);
        let mut live = Self {
            model,
            settings,
            persistent: model.persistent().iter().map(String::as_str).collect(),
            rules: Rules {
                predict_at: settings.predict_at,
                horizon: settings.horizon_micros,
                expire_after: retention.expire_after.unwrap_or(usual_expiry),
                keep_forecasts: retention.keep_forecasts,
            },
            counts,
            originals,
            needs_geography: model.check_inputs(&columns(false)).is_err(),
            has_geography: !users.geography_names.is_empty() || !clues.is_empty(),
            whereabouts: Whereabouts::new(users, geographies, clues),
            model_changed,
            users,
            in_follows: users.in_follows(),
            has_known_author: false,
            has_reposts: false,
            has_mentions: false,
            intake: Intake::default(),
            ripe: Vec::new(),
            ripe_hashtags: Vec::new(),
        };
        live.carry_on();
        Ok(live)
    }

    /// Marks the start of an input that may overlap the posts so far.
    pub fn carry_on(&mut self) {
        self.counts.overlap.carry_on();
    }

    /// Takes in the next post.
    pub fn apply(&mut self, post: Arrival) {
        let mut reached = Vec::new();
        let is_new = self.counts.apply(&post, &self.rules, &mut self.intake, |hashtag, early| {
            reached.push((format!("#{}", String::from_utf8_lossy(hashtag)), early));
        });
        if is_new && !self.has_known_author {
            self.has_known_author =
                self.users.find(post.voice.author).is_some_and(|user| self.in_follows.contains(user));
        }
        self.has_reposts |= post.voice.is_repost();
        self.has_mentions |= post.voice.has_mentions();
        // Clues take memory for every user, so they are kept only for a model that reads them.
        if is_new && self.needs_geography {
            self.has_geography |= !post.clues.is_empty();
            post.clues
                .into_iter()
                .for_each(|(kind, text)| self.whereabouts.learn(post.voice.author, kind, text));
        }
        for (hashtag, early) in reached {
            if !self.persistent.contains(hashtag.as_str()) {
                self.ripe.push(self.whereabouts.ripen(early.into_iter()));
                self.ripe_hashtags.push(hashtag);
            }
        }
    }

    /// The cascades that await [`Self::forecast`].
    pub fn ripe(&self) -> &[CompleteCascade] {
        &self.ripe
    }

    /// Forecasts the hashtags of [`Self::ripe`], given what the shards say of each.
    pub fn forecast(&mut self, graphs: &[AdopterGraph]) -> Result<Vec<Alert>> {
        if !self.ripe.is_empty() || self.intake.counted >= MIN_SAMPLE_POSTS {
            self.check_geography()?;
        }
        let (columns, mut alerts) = (columns(true), Vec::new());
        for ((CompleteCascade { cascade, .. }, hashtag), graph) in
            self.ripe.drain(..).zip(self.ripe_hashtags.drain(..)).zip(graphs)
        {
            let replay =
                Replay::new(&cascade, &cascade.thresholds[0], graph, self.settings.feature_parameters());
            let features = all_features(&replay);
            let forecast = self.model.forecast(&columns, &features)?;

            self.counts.hashtags.change(&hashtag.as_bytes()[1..], |count| {
                count.reached.iter_mut().for_each(|reached| reached.forecast = Some(forecast.clone()));
            });
            let reached_at = cascade.posts[cascade.posts.len() - 1].time;
            alerts.push(Alert { hashtag, reached_at, posts: cascade.posts.len() as u64, forecast });
        }
        Ok(alerts)
    }

    /// Fails if the model reads geographies and nothing so far has given one.
    pub fn check_geography(&self) -> Result<()> {
        if self.has_geography || !self.needs_geography {
            return Ok(());
        }
        let way_out = "give the users' geographies with --users, or train a model without them";
        self.model
            .check_inputs(&columns(false))
            .map_err(|missing| Error::BadInput(format!("{missing}; {way_out}")))
    }

    /// The hashtags with a forecast, likeliest first: all, or those whose horizon is open and that are below M.
    pub fn ranking(&self, all: bool) -> Vec<Alert> {
        let since = self.now().unwrap_or(0).saturating_sub(self.settings.horizon_micros);
        let mut ranking = Vec::new();
        for (hashtag, count) in self.counts.hashtags.iter() {
            if let Some(reached) = &count.reached
                && let Some(forecast) = &reached.forecast
                && (all || reached.at >= since && reached.posts < self.settings.viral_at)
            {
                let hashtag = format!("#{}", String::from_utf8_lossy(hashtag));
                ranking.push(Alert {
                    hashtag,
                    reached_at: reached.at,
                    posts: reached.posts,
                    forecast: forecast.clone(),
                });
            }
        }
        ranking.sort_by(|left, right| {
            let by_probability = right.forecast.probability.total_cmp(&left.forecast.probability);
            by_probability.then_with(|| left.hashtag.cmp(&right.hashtag))
        });
        ranking
    }

    /// The present, by the posts.
    pub fn now(&self) -> Option<Micros> {
        self.counts.clock.now
    }

    /// What became of this run's posts.
    pub fn intake(&self) -> Intake {
        self.intake
    }

    /// How many hashtags are being counted.
    pub fn hashtags(&self) -> usize {
        self.counts.hashtags.len()
    }

    /// Whether this run has had posts, and none by a user whom a follow names.
    pub fn knows_no_author(&self) -> bool {
        self.intake.counted > 0 && !self.has_known_author
    }

    /// Whether it has had so many of those that they cannot all be newcomers.
    pub fn is_of_other_users(&self) -> bool {
        self.knows_no_author() && self.intake.counted >= MIN_SAMPLE_POSTS
    }

    /// The Bluesky posts that later reposts may name. Whatever reads the posts keeps them up to date.
    pub fn originals(&self) -> &RecentPosts {
        &self.originals
    }

    /// Reasons to doubt the forecasts, in words.
    pub fn doubts(&self) -> Vec<String> {
        let absent = [("reposts", self.has_reposts), ("mentions", self.has_mentions)].into_iter();
        let absent = absent.filter(|&(what, seen)| {
            !seen && self.intake.counted >= MIN_SAMPLE_POSTS && self.model.learned_from(what)
        });
        let mut doubts: Vec<String> = absent
            .map(|(what, _)| format!("The model learned from {what}, and these posts have none."))
            .collect();
        if self.is_of_other_users() {
            doubts.push("No author is in the graph. Posts and follows must name users the same way.".into());
        }
        if self.model_changed {
            doubts.push(
                "The model has changed. Hashtags that reached n in earlier runs keep their forecasts.".into(),
            );
        }
        doubts
    }

    /// Begins a [`Checkpoint`] of the state as it stands. No hashtag may be awaiting its forecast, and no
    /// other checkpoint may be unfinished.
    pub fn begin_saving(&mut self) -> Saving {
        debug_assert!(self.ripe.is_empty());
        self.counts.hashtags.begin_saving();
        let (counted_for, clues) = (CountedFor::of(self.settings), self.whereabouts.clues());
        Saving::begin((counted_for, self.model.checksum(), &self.counts, clues, &self.originals))
    }

    /// The next part of that checkpoint's file, or `None` after the last. Posts may be applied in between.
    pub fn save_more(&mut self, saving: &mut Saving) -> Option<Vec<u8>> {
        saving.next_part(&mut self.counts.hashtags)
    }
}

/// The names of the features, with or without group G.
fn columns(with_geography: bool) -> Vec<&'static str> {
    let geography = &PAPER_COLUMNS[Group::Geography.columns()];
    PAPER_COLUMNS
        .into_iter()
        .chain(EXTRA_COLUMNS)
        .filter(|name| with_geography || !geography.contains(name))
        .collect()
}
