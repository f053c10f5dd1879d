//! A board's spec, checked, with its defaults and the limits that follow from its memory.

use groundswell_core::{Error, Micros, Result, SECOND};
use groundswell_model::{DEFAULT_ALERT_AT, LiveOptions, Purpose};
use groundswell_proto::v1::{BoardSpec, ForecastSpec};
use groundswell_source::Source;
use url::Url;

use crate::memory::{MIB, MemoryBudget};
use crate::stages::NamedGraph;
use crate::stages::forecast_options::{micros, parse};

pub(crate) const LARGEST_PUSH: usize = 64 * MIB;
const PUSH: &str = "push";
const STALE_AFTER: Micros = 300 * SECOND;
const LONGEST_NAME: usize = 63;
const MAX_WEBHOOKS: usize = 16;
/// The memory that a process, the latest posts' fingerprints, the alerts and a retraining take on any board.
const FIXED_BYTES: usize = 128 * MIB;
/// The hashtags of the Bluesky posts that reposts may name.
const ORIGINALS_BYTES: usize = 256 * MIB;
/// What a user of a graph takes while that is being updated.
const GRAPH_USER_BYTES: usize = 150;
const LEAST_FOR_COUNTS: usize = 32 * MIB;

pub(super) struct Settings {
    pub name: String,
    /// Unless posts are pushed.
    pub source: Option<Source>,
    pub forecast: ForecastSpec,
    pub live: LiveOptions,
    pub alert_at: f64,
    pub lateness: Micros,
    pub stale_after: Micros,
    pub webhooks: Vec<Url>,
    pub keeps_model: bool,
    /// Whether its source's follow events go into its graph.
    pub applies_follows: bool,
    /// The memory that grows with the posts.
    free_bytes: usize,
}

impl Settings {
    pub fn parse(spec: &BoardSpec, budget: &MemoryBudget) -> Result<Self> {
        let refuse = |rule: &str| Err(Error::BadInput(rule.into()));
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        if !(1..=LONGEST_NAME).contains(&spec.name.len()) || !spec.name.bytes().all(is_plain) {
            return refuse("a board's name has up to 63 lower-case letters, digits, hyphens and underscores");
        }
        let token = Some(spec.source_token.trim()).filter(|token| !token.is_empty());
        let source = (spec.source != PUSH).then(|| Source::parse(&spec.source, token)).transpose()?;
        let is_jetstream = source.as_ref().is_some_and(Source::is_jetstream);
        let applies_follows = is_jetstream && !spec.ignore_follows;
        let source = source.map(|source| if applies_follows { source.with_follows() } else { source });

        let mut forecast = spec.forecast.clone().unwrap_or_default();
        forecast.read.get_or_insert_default().skip_bad_rows = true;
        if !forecast.state.is_empty() || forecast.keep_state {
            return refuse("a board keeps its own state; leave out --state");
        }
        if spec.keep_model && forecast.model.is_empty() {
            return refuse("--keep-model needs --model");
        }
        let alert_at = spec.alert_at.unwrap_or(DEFAULT_ALERT_AT);
        if !(0.0..=1.0).contains(&alert_at) {
            return refuse("--alert-at is a probability, from 0 to 1");
        }
        let mut live =
            LiveOptions { alert_at: Some(alert_at), is_served: true, ..parse(&forecast, Purpose::Alerts)? };
        let suited = source.as_ref().and_then(Source::suited_settings).filter(|_| forecast.model.is_empty());
        if let Some((horizon, predict_at, viral_at)) = suited {
            live.settings.horizon.get_or_insert(horizon);
            live.settings.predict_at.get_or_insert(predict_at);
            live.settings.viral_at.get_or_insert(viral_at);
        }

        let webhook =
            |text: &String| Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let Some(mut webhooks) = spec.webhooks.iter().map(webhook).collect::<Option<Vec<_>>>() else {
            return refuse("a webhook is an address that starts with https:// or http://");
        };
        webhooks.sort();
        webhooks.dedup();
        if webhooks.len() > MAX_WEBHOOKS {
            return refuse(&format!("a board has {MAX_WEBHOOKS} webhooks at most"));
        }

        let fixed = FIXED_BYTES + if is_jetstream { ORIGINALS_BYTES } else { 0 };
        let memory = budget.of_board(spec.memory_bytes);
        if memory < fixed + LEAST_FOR_COUNTS {
            return refuse(&format!(
                "this board needs a --memory of {}MiB or more",
                (fixed + LEAST_FOR_COUNTS) / MIB
            ));
        }
        Ok(Self {
            name: spec.name.clone(),
            lateness: micros(spec.lateness, "--lateness", 0)?
                .or(source.as_ref().map(Source::lateness))
                .unwrap_or(0),
            stale_after: micros(spec.stale_after, "--stale-after", SECOND)?.unwrap_or(STALE_AFTER),
            keeps_model: spec.keep_model,
            applies_follows,
            free_bytes: memory - fixed,
            source,
            forecast,
            live,
            alert_at,
            webhooks,
        })
    }

    /// The source, without its secrets.
    pub fn source_name(&self) -> String {
        self.source.as_ref().map_or(PUSH.into(), Source::to_string)
    }

    /// The name of the graph whose versions it moves to.
    pub fn graph_name(&self) -> Option<String> {
        let its_own = || self.applies_follows.then(|| format!("board-{}", self.name));
        NamedGraph::name_in(&self.forecast).map(String::from).or_else(its_own)
    }

    /// What the counts may take. As much again is for its own graph or for pushes, and the rest for tables that are
    /// growing, reading a checkpoint, and what the allocator keeps.
    pub fn counts_bytes(&self) -> usize {
        self.free_bytes / 3
    }

    /// How many users its own graph may grow to. One that it was given by name is the operator's to size.
    pub fn most_graph_users(&self) -> Option<u64> {
        NamedGraph::name_in(&self.forecast).is_none().then(|| (self.counts_bytes() / GRAPH_USER_BYTES) as u64)
    }

    pub fn largest_push(&self) -> usize {
        (self.free_bytes / 24).min(LARGEST_PUSH)
    }

    /// A push may be compressed, so its posts have a limit of their own.
    pub fn most_pushed_posts(&self) -> usize {
        self.free_bytes / 2048
    }
}
