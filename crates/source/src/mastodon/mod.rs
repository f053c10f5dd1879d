//! A Mastodon server's public timeline.
//!
//! Its stream cannot be resumed, so what came between two connections is read from the REST API. That is done
//! before connecting, since it can take minutes, and again afterwards, so that no status falls between the two.

mod api;

use std::convert::Infallible;

use groundswell_core::{Micros, Result, SECOND};
use groundswell_input::{Format, Options};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::event::{Event, Sink, decode_cursor, encode_cursor};
use crate::network::{Failure, Network};
use crate::records::Records;
use crate::retry::Client;
use api::Api;
pub(crate) use api::Server;

/// A new follower starts this many pages back, which is within one period of the rate limit.
const FIRST_PAGES: usize = 250;

/// Past this many pages, or about an hour of requests, the rest of a gap is given up.
const MOST_GAP_PAGES: usize = 3_600;

/// Other servers date their own statuses. One that is farther ahead of the clock than this is skipped.
const CLOCK_SKEW: Micros = 300 * SECOND;

/// The highest id and the latest time that were passed on.
#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    id: String,
    time: Micros,
}

#[derive(Deserialize)]
struct StreamMessage {
    #[serde(default)]
    event: String,
    #[serde(default)]
    payload: serde_json::Value,
}

pub(crate) struct Mastodon<'a> {
    api: Api<'a>,
    cursor: Cursor,
    /// Whether statuses were lost since the cursor. The gap is reported once its end is known.
    has_gap: bool,
}

impl<'a> Mastodon<'a> {
    pub fn new(server: &'a Server, cursor: &str, network: &'a Network) -> Result<Self> {
        let cursor = decode_cursor(cursor)?.unwrap_or_default();
        Ok(Self { api: Api::new(server, network)?, cursor, has_gap: false })
    }

    /// Passes on what the timeline has after the cursor, or notes a gap if the server will not give it.
    fn catch_up(&mut self, sink: Sink) -> Result<(), Failure> {
        let read = match self.cursor.id.as_str() {
            _ if self.has_gap => return Ok(()),
            "" => self.read_latest(sink).map(|()| true),
            _ => self.read_after_cursor(sink),
        };
        let is_complete = match read {
            // An admin can turn the public timeline off.
            Err(Failure::Refused(403 | 404 | 422)) => false,
            read => read?,
        };
        self.has_gap = !is_complete && !self.cursor.id.is_empty();
        Ok(())
    }

    fn read_latest(&mut self, sink: Sink) -> Result<(), Failure> {
        let (mut pages, mut oldest) = (Vec::new(), None::<String>);
        while pages.len() < FIRST_PAGES {
            let page = self.api.timeline(oldest.as_deref().map(|id| ("max_id", id)))?;
            let first = page.iter().find_map(|status| id_of(status.get()));
            if first.is_none() || first == oldest {
                break;
            }
            oldest = first;
            pages.push(page);
        }
        pages.iter().rev().try_for_each(|page| Ok(self.pass_on_page(page, sink)?))
    }

    /// Tells whether it reached the end of the timeline.
    fn read_after_cursor(&mut self, sink: Sink) -> Result<bool, Failure> {
        for _ in 0..MOST_GAP_PAGES {
            let after = self.cursor.id.clone();
            let page = self.api.timeline(Some(("min_id", &after)))?;
            if page.is_empty() {
                return Ok(true);
            }
            self.pass_on_page(&page, sink)?;
            if self.cursor.id == after {
                break;
            }
        }
        Ok(false)
    }

    fn pass_on_page(&mut self, page: &[Box<RawValue>], sink: Sink) -> Result<()> {
        let mut records = Records::default();
        page.iter().for_each(|status| self.add(status.get(), &mut records));
        self.pass_on(records, sink)
    }

    fn add(&mut self, status: &str, records: &mut Records) {
        let Some(id) = id_of(status) else { return records.tally.bad_rows += 1 };
        records.push(status.as_bytes());
        // Ids are strings, which sort by length first.
        if (id.len(), &id) > (self.cursor.id.len(), &self.cursor.id) {
            self.cursor.id = id;
        }
    }

    fn pass_on(&mut self, records: Records, sink: Sink) -> Result<()> {
        let mut batch = records.parse(Format::Mastodon, &Options::default(), String::new());
        let latest_allowed = Timestamp::now().as_microsecond() + CLOCK_SKEW;
        let misdated = batch.posts.extract_if(.., |post| post.time > latest_allowed).count() as u64;
        batch.tally.rows -= misdated;
        batch.tally.bad_rows += misdated;
        if let Some(first) = batch.posts.first()
            && std::mem::take(&mut self.has_gap)
        {
            sink(Event::Gap { from: self.cursor.time, to: first.time.max(self.cursor.time) })?;
        }
        self.cursor.time = batch.posts.iter().map(|post| post.time).fold(self.cursor.time, Micros::max);
        batch.cursor = self.cursor();
        sink(Event::Posts(batch))
    }
}

impl Client for Mastodon<'_> {
    fn connect_and_read(&mut self, sink: Sink) -> Result<Infallible, Failure> {
        self.catch_up(sink)?;
        let mut socket = self.api.open_stream()?;
        self.catch_up(sink)?;
        sink(Event::Connected { host: self.host() })?;
        loop {
            let mut records = Records::default();
            for message in socket.next_batch()? {
                match serde_json::from_slice::<StreamMessage>(&message) {
                    Ok(message) if message.event == "update" => {
                        self.add(message.payload.as_str().unwrap_or_default(), &mut records);
                    }
                    Ok(_) => records.tally.notices += 1,
                    Err(_) => records.tally.bad_rows += 1,
                }
            }
            self.pass_on(records, sink)?;
        }
    }

    fn host(&self) -> String {
        self.api.server.name()
    }

    fn cursor(&self) -> String {
        encode_cursor(&self.cursor)
    }
}

fn id_of(status: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Status {
        id: String,
    }
    serde_json::from_str::<Status>(status).ok().map(|status| status.id)
}
