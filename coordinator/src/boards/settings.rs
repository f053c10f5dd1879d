//! A board's spec, checked, with its defaults and the limits that follow from its memory.

use std::collections::BTreeSet;

use groundswell_core::{Error, Micros, Result, SECOND};
use groundswell_model::{DEFAULT_ALERT_AT, LiveOptions, Purpose};
use groundswell_proto::v1::{BoardSpec, ForecastSpec};
use groundswell_source::Source;
use url::Url;

use crate::memory::{MIB, MemoryBudget};
use crate::spec::forecast_graph_name;
use crate::stages::forecast_options::{check_alert_at, micros, parse};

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
/// How many follows a board's own graph may have, for each user that it may have. This is what bounds its disk.
const FOLLOWS_FOR_A_USER: u64 = 20;
const LEAST_FOR_COUNTS: usize = 32 * MIB;

pub(super) struct Settings {
    pub name: String,
    /// `None` if posts are pushed.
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

/// How large a board's own graph may grow.
#[derive(Clone, Copy)]
pub(super) struct GraphLimits {
    pub users: u64,
    pub follows: u64,
}

/// The memory that a board asks for, or else its default.
pub(crate) fn memory_of(spec: &BoardSpec, budget: &MemoryBudget) -> usize {
    let is_jetstream = Source::parse(&spec.source, None).is_ok_and(|source| source.is_jetstream());
    let default = || budget.default_for_board(fixed_bytes(is_jetstream), LEAST_FOR_COUNTS);
    spec.memory_bytes.map_or_else(default, |bytes| bytes as usize)
}

impl Settings {
    pub fn parse(spec: &BoardSpec, memory: usize) -> Result<Self> {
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
        check_alert_at(spec.alert_at)?;
        let alert_at = spec.alert_at.unwrap_or(DEFAULT_ALERT_AT);
        let mut live =
            LiveOptions { alert_at: Some(alert_at), is_served: true, ..parse(&forecast, Purpose::Alerts)? };
        let suited = source.as_ref().and_then(Source::suited_settings).filter(|_| forecast.model.is_empty());
        if let Some((horizon, predict_at, viral_at)) = suited {
            live.settings.horizon.get_or_insert(horizon);
            live.settings.predict_at.get_or_insert(predict_at);
            live.settings.viral_at.get_or_insert(viral_at);
        }

        let webhooks = parse_webhooks(&spec.webhooks)?;
        let fixed = fixed_bytes(is_jetstream);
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
        forecast_graph_name(&self.forecast).map(String::from).or_else(its_own)
    }

    /// What the counts may take. Another third is for its own graph or for pushes, and the last for tables that are
    /// growing, reading a checkpoint, and what the allocator keeps.
    pub fn counts_bytes(&self) -> usize {
        self.free_bytes / 3
    }

    /// A graph that it was given by name has no limits: its size is the operator's choice.
    pub fn graph_limits(&self) -> Option<GraphLimits> {
        let users = (self.counts_bytes() / GRAPH_USER_BYTES) as u64;
        let limits = GraphLimits { users, follows: users * FOLLOWS_FOR_A_USER };
        forecast_graph_name(&self.forecast).is_none().then_some(limits)
    }

    pub fn largest_push(&self) -> usize {
        (self.free_bytes / 24).min(LARGEST_PUSH)
    }

    /// A push may be compressed, so its posts have a limit of their own.
    pub fn most_pushed_posts(&self) -> usize {
        self.free_bytes / 2048
    }
}

/// The memory that a board takes whatever its posts.
fn fixed_bytes(is_jetstream: bool) -> usize {
    FIXED_BYTES + if is_jetstream { ORIGINALS_BYTES } else { 0 }
}

/// The addresses, each once.
fn parse_webhooks(addresses: &[String]) -> Result<Vec<Url>> {
    let parse = |text: &String| Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let Some(webhooks) = addresses.iter().map(parse).collect::<Option<BTreeSet<_>>>() else {
        return Err(Error::BadInput("a webhook is an address that starts with https:// or http://".into()));
    };
    if webhooks.len() > MAX_WEBHOOKS {
        return Err(Error::BadInput(format!("a board has {MAX_WEBHOOKS} webhooks at most")));
    }
    Ok(webhooks.into_iter().collect())
}
