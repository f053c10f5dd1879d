//! The kinds of source, and their names.

use std::convert::Infallible;
use std::fmt;
use std::time::Duration;

use groundswell_core::{Error, Micros, Progress, Result, SECOND};
use groundswell_input::Options;
use url::Url;

use crate::event::Event;
use crate::jetstream::{self, Jetstream};
use crate::mastodon::{Mastodon, Server};
use crate::network::{Network, public_name};
use crate::{demo, retry};

/// Both platforms ping every 30 s, so this allows one ping to be lost.
const TIMEOUT: Duration = Duration::from_secs(75);

/// Where posts come from. It is displayed without its secrets.
#[derive(Clone)]
pub struct Source {
    name: String,
    kind: Kind,
    timeout: Duration,
    with_follows: bool,
}

#[derive(Clone)]
enum Kind {
    Jetstream(Vec<Url>),
    Mastodon(Server),
    Demo,
}

impl Source {
    /// Reads `bluesky`, `demo`, Jetstream addresses with commas between them, or a Mastodon server's address,
    /// which needs a token. It makes no connection.
    pub fn parse(text: &str, token: Option<&str>) -> Result<Self> {
        let (name, kind) = match text.split_once("://").map_or(text, |(scheme, _)| scheme) {
            "demo" => ("demo".into(), Kind::Demo),
            "bluesky" => ("bluesky".into(), Kind::Jetstream(jetstream::parse_addresses(jetstream::BLUESKY)?)),
            "ws" | "wss" => {
                let addresses = jetstream::parse_addresses(text)?;
                (Vec::from_iter(addresses.iter().map(public_name)).join(", "), Kind::Jetstream(addresses))
            }
            "http" | "https" => {
                let server = Server::new(text, token)?;
                (server.name(), Kind::Mastodon(server))
            }
            _ => {
                return Err(Error::BadInput(
                    "a source is bluesky, demo, push, a Jetstream address (wss://HOST/subscribe) or a Mastodon \
                     server (https://HOST)"
                        .into(),
                ));
            }
        };
        Ok(Self { name, kind, timeout: TIMEOUT, with_follows: false })
    }

    /// The same source, with another limit on how long a server may be silent before it is left.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The same source, which also gives the events that change the follower graph if it is a Jetstream.
    pub fn with_follows(self) -> Self {
        Self { with_follows: true, ..self }
    }

    /// Whether it is Bluesky's, or another Jetstream.
    pub fn is_jetstream(&self) -> bool {
        matches!(self.kind, Kind::Jetstream(_))
    }

    /// Whether its posts' times have nothing to do with the clock.
    pub fn is_made_up(&self) -> bool {
        matches!(self.kind, Kind::Demo)
    }

    /// How long its posts should be held to put them in time order.
    pub fn lateness(&self) -> Micros {
        // Jetstream dates each event on arrival, while statuses take a while to come from other servers.
        if matches!(self.kind, Kind::Mastodon(_)) { 30 * SECOND } else { 0 }
    }

    /// The horizon, n and M that suit it, if they are known beforehand.
    pub fn suited_settings(&self) -> Option<(Micros, u32, u64)> {
        self.is_made_up().then_some(demo::SETTINGS)
    }

    /// Gives `sink` what comes after `cursor`, or all that the source still has if that is empty. It ends only
    /// when it is cancelled or `sink` fails. Of the options it uses `recent_posts`.
    ///
    /// It blocks, and must not be called from async code.
    pub fn follow(
        &self,
        cursor: &str,
        options: &Options,
        progress: &Progress,
        sink: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<Infallible> {
        let network = Network::new(progress, self.timeout)?;
        match &self.kind {
            Kind::Jetstream(addresses) => {
                let recent_posts = Some(options.recent_posts.clone().unwrap_or_default());
                let options = Options { recent_posts, ..Options::default() };
                retry::follow(
                    Jetstream::new(addresses, cursor, &network, &options, self.with_follows)?,
                    &network,
                    sink,
                )
            }
            Kind::Mastodon(server) => retry::follow(Mastodon::new(server, cursor, &network)?, &network, sink),
            Kind::Demo => demo::follow(cursor, &network, progress, sink),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.name)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
