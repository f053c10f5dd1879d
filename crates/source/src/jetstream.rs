//! Bluesky's Jetstream, in both versions of its protocol.
//!
//! Version 1 resumes from a time. Version 2 resumes from a sequence number, or from a time if the number is
//! another host's or has expired. A cursor is inclusive, so a first event that is much later than the last one
//! before it shows a gap, whether or not the server says so.

use std::convert::Infallible;

use groundswell_core::{Error, Micros, Result, SECOND};
use groundswell_input::{Format, Options};
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::event::{Event, Sink, decode_cursor, encode_cursor};
use crate::network::{Failure, Network, public_name};
use crate::records::{Records, as_line};
use crate::retry::Client;
use crate::socket::Socket;

/// Bluesky's own servers, in the order in which they are tried.
pub(crate) const BLUESKY: &str = "\
    wss://jetstream.us-east.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents,\
    wss://jetstream.us-west.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents,\
    wss://jetstream1.us-east.bsky.network/subscribe,wss://jetstream1.us-west.bsky.network/subscribe,\
    wss://jetstream2.us-east.bsky.network/subscribe,wss://jetstream2.us-west.bsky.network/subscribe";

const COLLECTIONS: [&str; 2] = ["app.bsky.feed.post", "app.bsky.feed.repost"];
const FOLLOWS: &str = "app.bsky.graph.follow";

/// The least cursor that version 2 takes for a time. Both versions move it up to their oldest event.
const EARLIEST_TIME: Micros = 1_000_000_000_000_000;

/// How far apart two hosts' times for one event may be.
const HOST_SKEW: Micros = 60 * SECOND;

/// The last event that was passed on.
#[derive(Serialize, Deserialize)]
struct Cursor {
    host: String,
    time: Micros,
    seq: Option<u64>,
}

/// What the server wraps a record in. The first three fields are version 1's, and the others are version 2's.
#[derive(Deserialize)]
struct Envelope {
    time_us: Option<Micros>,
    commit: Option<Commit>,
    account: Option<IgnoredAny>,
    payload: Option<Payload>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Payload {
    seq: Option<u64>,
    time: Option<String>,
    collection: Option<String>,
    operation: Option<String>,
    account: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Commit {
    collection: Option<String>,
    operation: Option<String>,
}

impl Envelope {
    fn time(&self) -> Option<Micros> {
        let of_payload = || self.payload.as_ref()?.time.as_ref()?.parse().ok().map(Timestamp::as_microsecond);
        self.time_us.or_else(of_payload)
    }

    /// Whether it is a follow, an unfollow, or news of an account, which may have been deleted.
    fn concerns_graph(&self) -> bool {
        let is_follow = |collection: &Option<String>| collection.as_deref() == Some(FOLLOWS);
        self.account.is_some()
            || self.commit.as_ref().is_some_and(|commit| is_follow(&commit.collection))
            || self.payload.as_ref().is_some_and(|it| is_follow(&it.collection) || it.account.is_some())
    }
}

/// Whether a line of [`Event::Follows`] would add a follow. The others are unfollows and news of accounts.
pub fn is_new_follow(line: &[u8]) -> bool {
    let Ok(Envelope { commit, payload, .. }) = serde_json::from_slice(line) else { return false };
    let operation = commit.and_then(|it| it.operation).or_else(|| payload?.operation);
    operation.is_some_and(|operation| operation != "delete")
}

/// The addresses of a list that has commas between them.
pub(crate) fn parse_addresses(list: &str) -> Result<Vec<Url>> {
    let parse = |text: &str| {
        let mut address = Url::parse(text.trim()).ok().filter(|it| matches!(it.scheme(), "ws" | "wss"))?;
        if address.path() == "/" {
            address.set_path("/subscribe");
        }
        Some(address)
    };
    list.split(',').map(parse).collect::<Option<_>>().ok_or_else(|| {
        Error::BadInput(
            "a Jetstream address is ws:// or wss:// and a host; put commas between several".into(),
        )
    })
}

pub(crate) struct Jetstream<'a> {
    addresses: &'a [Url],
    network: &'a Network,
    options: &'a Options,
    with_follows: bool,
    /// The index of the address in use.
    current: usize,
    /// Whether that address has been tried and gave nothing new.
    is_failing: bool,
    cursor: Option<Cursor>,
}

impl<'a> Jetstream<'a> {
    pub fn new(
        addresses: &'a [Url],
        cursor: &str,
        network: &'a Network,
        options: &'a Options,
        with_follows: bool,
    ) -> Result<Self> {
        let cursor: Option<Cursor> = decode_cursor(cursor)?;
        let last_used = |address| cursor.as_ref().is_some_and(|it| it.host == public_name(address));
        let current = addresses.iter().position(last_used).unwrap_or(0);
        Ok(Self { addresses, network, options, with_follows, current, is_failing: false, cursor })
    }

    fn open(&self) -> Result<Socket<'a>, Failure> {
        let address = &self.addresses[self.current];
        let is_version_2 = address.path().ends_with(".subscribeEvents");
        let open_at = |cursor: String| {
            let mut request = address.clone();
            let filter = if is_version_2 { "collections" } else { "wantedCollections" };
            request
                .query_pairs_mut()
                .clear()
                .extend_pairs(address.query_pairs().filter(|(name, _)| name != "cursor" && name != filter))
                .extend_pairs(COLLECTIONS.map(|collection| (filter, collection)))
                .extend_pairs(self.with_follows.then_some((filter, FOLLOWS)))
                .append_pair("cursor", &cursor);
            Socket::open(self.network, &request, None)
        };
        let Some(cursor) = &self.cursor else { return open_at(EARLIEST_TIME.to_string()) };
        if cursor.host != self.host() {
            return open_at((cursor.time - HOST_SKEW).to_string());
        }
        match cursor.seq.filter(|_| is_version_2).map(|seq| open_at(seq.to_string())) {
            None | Some(Err(Failure::Refused(400))) => open_at(cursor.time.to_string()),
            Some(opened) => opened,
        }
    }

    /// Moves the cursor to an event, and tells whether this host has not sent it before.
    fn advance(&mut self, host: &str, time: Micros, seq: Option<u64>) -> bool {
        // The time is compared too, since a server that is rebuilt numbers its events afresh.
        let is_repeat =
            |last: &Cursor| last.host == host && seq.is_some() && seq <= last.seq && time <= last.time;
        if self.cursor.as_ref().is_some_and(is_repeat) {
            return false;
        }
        self.is_failing &= self.cursor.as_ref().is_some_and(|last| time <= last.time);
        self.cursor = Some(Cursor { host: host.to_owned(), time, seq });
        true
    }
}

impl Client for Jetstream<'_> {
    fn connect_and_read(&mut self, sink: Sink) -> Result<Infallible, Failure> {
        if std::mem::replace(&mut self.is_failing, true) {
            self.current = (self.current + 1) % self.addresses.len();
        }
        let (mut socket, host) = (self.open()?, self.host());
        socket.accepts_idle = self.addresses.len() == 1;
        sink(Event::Connected { host: host.clone() })?;
        let mut resumed_from = self.cursor.as_ref().map(|cursor| cursor.time);
        loop {
            let (mut records, mut follows, mut server_error) = (Records::default(), Vec::new(), None);
            for message in socket.next_batch()? {
                let Ok(envelope) = serde_json::from_slice::<Envelope>(&message) else {
                    records.tally.bad_rows += 1;
                    continue;
                };
                let Some(time) = envelope.time() else {
                    records.tally.notices += 1;
                    server_error = envelope.error.or(server_error);
                    continue;
                };
                if let Some(from) = resumed_from.take().filter(|&from| time.saturating_sub(from) > HOST_SKEW)
                {
                    sink(Event::Gap { from, to: time })?;
                }
                if !self.advance(&host, time, envelope.payload.as_ref().and_then(|payload| payload.seq)) {
                    continue;
                }
                if self.with_follows && envelope.concerns_graph() {
                    follows.push((time, as_line(&message).collect()));
                } else {
                    records.push(&message);
                }
            }
            if !follows.is_empty() {
                sink(Event::Follows(follows))?;
            }
            sink(Event::Posts(records.parse(Format::Bluesky, self.options, self.cursor())))?;
            if let Some(name) = server_error {
                return Err(Failure::Lost(format!("it ended the stream with the error {name:.80}")));
            }
        }
    }

    fn host(&self) -> String {
        public_name(&self.addresses[self.current])
    }

    fn cursor(&self) -> String {
        self.cursor.as_ref().map(encode_cursor).unwrap_or_default()
    }
}
