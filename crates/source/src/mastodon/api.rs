//! Requests to a Mastodon server, within its rate limit.

use std::time::{Duration, Instant};

use groundswell_core::{Error, Result};
use jiff::Timestamp;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::redirect::Policy;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use url::{Host, Url};

use crate::network::{Failure, Network, public_name};
use crate::socket::Socket;

const STATUSES_IN_A_PAGE: &str = "40";
const MOST_RESPONSE_BYTES: usize = 16 << 20;

/// A server allows 300 requests in this time, unless its headers say otherwise.
const RATE_LIMIT_PERIOD: Duration = Duration::from_secs(300);
const USUAL_INTERVAL: Duration = Duration::from_secs(1);

/// A server and the token for it.
#[derive(Clone)]
pub(crate) struct Server {
    address: Url,
    authorization: HeaderValue,
}

impl Server {
    pub fn new(address: &str, token: Option<&str>) -> Result<Self> {
        let refusal = |message: &str| Error::BadInput(message.into());
        let address = Url::parse(address).ok().filter(is_private).ok_or_else(|| {
            refusal("a Mastodon server's address is https:// and a host, so that its token travels encrypted")
        })?;
        let token = token.map(str::trim).filter(|token| !token.is_empty()).ok_or_else(|| {
            refusal(
                "a Mastodon server needs a user's token with the scope read:statuses; make one under \
                 Preferences, Development, and put it in GROUNDSWELL_SOURCE_TOKEN",
            )
        })?;
        let mut authorization = HeaderValue::try_from(format!("Bearer {token}"))
            .map_err(|_| refusal("the source's token has characters that no token has"))?;
        authorization.set_sensitive(true);
        Ok(Self { address, authorization })
    }

    pub fn name(&self) -> String {
        public_name(&self.address)
    }
}

/// Whether a token that is sent to an address is hidden from the network.
fn is_private(address: &Url) -> bool {
    let is_loopback = match address.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    };
    is_loopback || matches!(address.scheme(), "https" | "wss")
}

pub(super) struct Api<'a> {
    pub server: &'a Server,
    network: &'a Network,
    client: reqwest::Client,
    next_request_at: Instant,
}

impl<'a> Api<'a> {
    pub fn new(server: &'a Server, network: &'a Network) -> Result<Self> {
        let client = reqwest::Client::builder()
            .user_agent(concat!("groundswell/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::limited(3))
            .build()
            .map_err(|error| Error::Internal(format!("cannot make an HTTP client: {error}")))?;
        Ok(Self { server, network, client, next_request_at: Instant::now() })
    }

    /// Opens the public stream, on the host that the server names for it.
    pub fn open_stream(&mut self) -> Result<Socket<'a>, Failure> {
        let instance = match self.get::<Value>("/api/v2/instance", &[]) {
            Err(Failure::Refused(404)) => Value::Null,
            instance => instance?,
        };
        let named =
            instance["configuration"]["urls"]["streaming"].as_str().and_then(|it| Url::parse(it).ok());
        let mut address = named.unwrap_or_else(|| self.server.address.clone());
        let scheme = if matches!(address.scheme(), "https" | "wss") { "wss" } else { "ws" };
        if !is_private(&address) || address.set_scheme(scheme).is_err() {
            return Err(Failure::Lost(
                "its streaming host has no TLS, so the token is not sent there".into(),
            ));
        }
        address.set_path("/api/v1/streaming");
        address.set_query(Some("stream=public"));
        Socket::open(self.network, &address, Some(&self.server.authorization))
    }

    /// A page of the public timeline, oldest first. `bound` is `min_id` or `max_id`, and an id.
    pub fn timeline(&mut self, bound: Option<(&str, &str)>) -> Result<Vec<Box<RawValue>>, Failure> {
        let query = Vec::from_iter([("limit", STATUSES_IN_A_PAGE)].into_iter().chain(bound));
        let mut page: Vec<_> = self.get("/api/v1/timelines/public", &query)?;
        page.reverse();
        Ok(page)
    }

    fn get<T: DeserializeOwned>(&mut self, path: &str, query: &[(&str, &str)]) -> Result<T, Failure> {
        let mut address = self.server.address.clone();
        address.set_path(path);
        address.query_pairs_mut().clear().extend_pairs(query);
        let lost = |error: reqwest::Error| Failure::lost(&error.without_url());
        let mut response = loop {
            self.network.sleep(self.next_request_at.saturating_duration_since(Instant::now()))?;
            let request = self.client.get(address.clone()).header(AUTHORIZATION, &self.server.authorization);
            let response = self.network.request(async { request.send().await })?.map_err(lost)?;
            let status = response.status().as_u16();
            self.next_request_at = Instant::now() + pause(status, response.headers());
            match status {
                200..300 => break response,
                429 => {}
                _ => return Err(Failure::Refused(status)),
            }
        };
        let mut body = Vec::new();
        while let Some(chunk) = self.network.request(response.chunk())?.map_err(lost)? {
            body.extend_from_slice(&chunk);
            if body.len() > MOST_RESPONSE_BYTES {
                return Err(Failure::Lost("its answer is longer than the limit of 16 MiB".into()));
            }
        }
        serde_json::from_slice(&body).map_err(|_| Failure::Lost("it does not answer as Mastodon does".into()))
    }
}

/// How long to wait after a response before the next request.
fn pause(status: u16, headers: &HeaderMap) -> Duration {
    let header = |name| headers.get(name)?.to_str().ok();
    let remaining = header("x-ratelimit-remaining").and_then(|it| it.parse::<u32>().ok());
    match remaining.filter(|_| status != 429).or((status == 429).then_some(0)) {
        None => USUAL_INTERVAL,
        Some(1..) => Duration::ZERO,
        Some(0) => {
            let reset = header("x-ratelimit-reset").and_then(|it| it.parse::<Timestamp>().ok());
            let left = reset.map(|it| it.duration_since(Timestamp::now()).try_into().unwrap_or_default());
            left.unwrap_or(RATE_LIMIT_PERIOD).clamp(USUAL_INTERVAL, RATE_LIMIT_PERIOD)
        }
    }
}
