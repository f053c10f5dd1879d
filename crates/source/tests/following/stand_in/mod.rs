//! A server on loopback that stands in for both versions of Jetstream and for Mastodon, and fails on request.

#![allow(dead_code, reason = "two test programs share it")]

mod record;

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Message, WebSocket};
use url::Url;

pub use record::{Kind, Record};

pub const TOKEN: &str = "secret-of-the-stand-in";
const VERSION_2_PATH: &str = "/xrpc/network.bsky.jetstream.subscribeEvents";

/// What happens to one connection to a stream.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Refuse,
    DropAfter(usize),
    /// It sends nothing more for this long, and is then dropped.
    StallAfter(usize, Duration),
    /// It starts this many records too early, and is dropped after the second number of them.
    Resend(usize, usize),
}

#[derive(Default)]
pub struct State {
    pub records: Vec<Record>,
    /// How many of the first records the server no longer has.
    pub expired: usize,
    /// Added to Jetstream's times and sequence numbers, which differ between hosts.
    pub offset: i64,
    /// One for each of the next connections.
    pub faults: VecDeque<Fault>,
    /// How many timeline requests are allowed in two seconds.
    pub rate_limit: Option<u32>,
    pub requests_over_limit: u32,
    pub has_no_timeline: bool,
    period: Option<(Timestamp, u32)>,
    is_stopped: bool,
}

pub struct StandIn {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(records: &[Record]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(Mutex::new(State { records: records.to_vec(), ..State::default() }));
        let stand_in = Self { address: listener.local_addr().unwrap(), state: state.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().is_stopped) {
                let state = state.clone();
                std::thread::spawn(move || Connection::accept(stream, state)?.answer());
            }
        });
        stand_in
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn jetstream(&self, version: u8) -> String {
        format!("ws://{}{}", self.address, if version == 2 { VERSION_2_PATH } else { "/subscribe" })
    }

    pub fn mastodon(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.state.lock().iter_mut().for_each(|state| state.is_stopped = true);
        TcpStream::connect(self.address).ok();
    }
}

struct Connection {
    stream: TcpStream,
    state: Arc<Mutex<State>>,
    url: Url,
    headers: HashMap<String, String>,
}

impl Connection {
    fn accept(stream: TcpStream, state: Arc<Mutex<State>>) -> Option<Self> {
        let mut lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty());
        let url =
            format!("ws://{}{}", stream.local_addr().ok()?, lines.next()?.split(' ').nth(1)?).parse().ok()?;
        let header =
            |line: String| line.split_once(": ").map(|(name, it)| (name.to_lowercase(), it.to_owned()));
        let headers = lines.filter_map(header).collect();
        Some(Self { stream, state, url, headers })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.url.query_pairs().find(|(key, _)| key == name)?.1.parse().ok()
    }

    fn answer(self) -> Option<()> {
        match self.url.path() {
            "/subscribe" => self.jetstream(false),
            VERSION_2_PATH => self.jetstream(true),
            _ if self.headers.get("authorization") != Some(&format!("Bearer {TOKEN}")) => {
                self.respond(401, "", json!({"error": "The access token is invalid"}))
            }
            "/api/v2/instance" => {
                let host = self.url.origin().ascii_serialization();
                let instance = json!({"configuration": {"urls": {"streaming": host}}});
                self.respond(200, "x-ratelimit-remaining: 299\r\n", instance)
            }
            "/api/v1/timelines/public" => self.timeline(),
            "/api/v1/streaming" => {
                let next = self.state().records.len();
                let message =
                    |record: &Record| json!({"event": "update", "payload": record.mastodon().to_string()});
                self.stream(next, json!({"event": "delete", "payload": "1"}), &message)
            }
            _ => self.respond(404, "", Value::Null),
        }
    }

    fn respond(&self, status: u16, headers: &str, body: Value) -> Option<()> {
        let body = body.to_string();
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n", body.len());
        (&self.stream).write_all(format!("{head}{headers}\r\n{body}").as_bytes()).ok()
    }

    fn jetstream(&self, is_version_2: bool) -> Option<()> {
        let filter = if is_version_2 { "collections" } else { "wantedCollections" };
        if self.url.query_pairs().any(|(name, _)| name != filter && name != "cursor") {
            return self.respond(400, "", json!({"error": "InvalidRequest"}));
        }
        let state = self.state();
        let (offset, expired) = (state.offset, state.expired);
        let cursor = self.number("cursor").unwrap_or(i64::MAX);
        let is_seq = is_version_2 && cursor < 1_000_000_000_000_000;
        let position = |record: &Record| offset + if is_seq { record.number as i64 } else { record.time };
        let next = state.records.partition_point(|record| position(record) < cursor);
        drop(state);
        if is_seq && next < expired {
            return self.respond(400, "", json!({"error": "CursorTooOld"}));
        }
        let notice = json!({"$type": "message", "payload": {"name": "OutdatedCursor"}});
        let wants_follows = self.url.query_pairs().any(|(_, collection)| collection == record::FOLLOWS);
        self.stream(next.max(expired), notice.clone(), &|record| match record.kind {
            Kind::Follow(_) | Kind::Unfollow(_) if !wants_follows => notice.clone(),
            _ => record.jetstream(is_version_2, offset),
        })
    }

    fn timeline(&self) -> Option<()> {
        let (mut state, now) = (self.state(), Timestamp::now());
        if state.has_no_timeline {
            return self.respond(403, "", Value::Null);
        }
        let fresh = (now + Duration::from_secs(2), state.rate_limit.unwrap_or(u32::MAX));
        let (reset, allowed) = state.period.filter(|&(reset, _)| now < reset).unwrap_or(fresh);
        let remaining = allowed.saturating_sub(1);
        state.period = Some((reset, remaining));
        let headers = format!("x-ratelimit-remaining: {remaining}\r\nx-ratelimit-reset: {reset}\r\n");
        if allowed == 0 {
            state.requests_over_limit += 1;
            return self.respond(429, &headers, Value::Null);
        }
        let kept = &state.records[state.expired..];
        let before = |id: i64| kept.partition_point(|record| (record.number as i64) < id);
        let limit = self.number("limit")?.min(40) as usize;
        let page = match (self.number("min_id"), before(self.number("max_id").unwrap_or(i64::MAX))) {
            (Some(id), end) => before(id + 1)..end.min(before(id + 1) + limit),
            (None, end) => end.saturating_sub(limit)..end,
        };
        self.respond(200, &headers, kept[page].iter().rev().map(Record::mastodon).collect())
    }

    /// Sends a notice, and then the records from `next` on as they appear.
    fn stream(&self, mut next: usize, notice: Value, message: &dyn Fn(&Record) -> Value) -> Option<()> {
        let fault = self.state().faults.pop_front();
        let (mut left, stall) = match fault {
            Some(Fault::Refuse) => return self.respond(503, "", Value::Null),
            Some(Fault::DropAfter(count)) => (count, Duration::ZERO),
            Some(Fault::StallAfter(count, length)) => (count, length),
            Some(Fault::Resend(back, count)) => {
                next = next.saturating_sub(back);
                (count, Duration::ZERO)
            }
            None => (usize::MAX, Duration::ZERO),
        };
        let key = derive_accept_key(self.headers.get("sec-websocket-key")?.as_bytes());
        let upgrade = "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket";
        (&self.stream)
            .write_all(format!("{upgrade}\r\nsec-websocket-accept: {key}\r\n\r\n").as_bytes())
            .ok()?;
        let mut socket = WebSocket::from_raw_socket(&self.stream, Role::Server, None);
        socket.send(Message::text(notice.to_string())).ok()?;
        while left > 0 && !self.state().is_stopped {
            let record = self.state().records.get(next).cloned();
            if let Some(record) = record {
                socket.send(Message::text(message(&record).to_string())).ok()?;
                (next, left) = (next + 1, left - 1);
            } else {
                std::thread::sleep(Duration::from_millis(20));
                socket.send(Message::Ping(Default::default())).ok()?;
            }
        }
        std::thread::sleep(stall);
        // Closing with unread pongs would reset the connection, and could lose what was sent.
        self.stream.shutdown(std::net::Shutdown::Write).ok()?;
        std::io::copy(&mut &self.stream, &mut std::io::sink()).ok().map(drop)
    }
}
