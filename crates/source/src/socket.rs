//! A WebSocket that is only read, a batch of messages at a time.

use std::time::{Duration, Instant};

use futures::StreamExt;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Bytes, Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};
use url::Url;

use crate::network::{Failure, Network};

/// A batch ends this long after its first message, or at this size.
const BATCH_TIME: Duration = Duration::from_millis(200);
const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Socket<'a> {
    network: &'a Network,
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    /// Whether a server that sends only pings is taken to be working.
    pub accepts_idle: bool,
    /// What ended the last batch, to be reported after it.
    failure: Option<Failure>,
}

impl<'a> Socket<'a> {
    pub fn open(
        network: &'a Network,
        address: &Url,
        authorization: Option<&HeaderValue>,
    ) -> Result<Self, Failure> {
        let mut request = address.as_str().into_client_request().map_err(failure)?;
        request.headers_mut().extend(authorization.map(|value| (AUTHORIZATION, value.clone())));
        let (stream, _) = network.request(connect_async(request))?.map_err(failure)?;
        Ok(Self { network, stream, accepts_idle: true, failure: None })
    }

    /// Waits for one message or more.
    pub fn next_batch(&mut self) -> Result<Vec<Bytes>, Failure> {
        let (mut messages, mut bytes) = (Vec::new(), 0);
        let mut deadline = Instant::now() + self.network.timeout;
        while self.failure.is_none() && bytes < BATCH_BYTES {
            match self.network.until(deadline, self.stream.next())? {
                None => break,
                Some(Some(Ok(message @ (Message::Text(_) | Message::Binary(_))))) => {
                    if messages.is_empty() {
                        deadline = Instant::now() + BATCH_TIME;
                    }
                    bytes += message.len().max(1);
                    messages.push(message.into_data());
                }
                Some(None | Some(Ok(Message::Close(_)))) => {
                    self.failure = Some(Failure::Lost("it closed the connection".into()));
                }
                Some(Some(Err(error))) => self.failure = Some(failure(error)),
                Some(Some(Ok(_))) if self.accepts_idle && messages.is_empty() => {
                    deadline = Instant::now() + self.network.timeout;
                }
                Some(Some(Ok(_))) => {}
            }
        }
        if messages.is_empty() {
            return Err(self.failure.take().unwrap_or_else(|| self.network.timed_out()));
        }
        Ok(messages)
    }
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Http(response) => Failure::Refused(response.status().as_u16()),
        error => Failure::lost(&error),
    }
}
