//! Connects again after each failure, with exponential backoff and jitter.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use groundswell_core::Result;

use crate::event::{Event, Sink};
use crate::network::{Failure, Network};

const LONGEST_DELAY: Duration = Duration::from_secs(30);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_max_delay(LONGEST_DELAY)
    .with_jitter()
    .without_max_times();

/// A client of one kind of server, which keeps its place from one connection to the next.
pub(crate) trait Client {
    /// Connects, and passes on what comes until the connection fails.
    fn connect_and_read(&mut self, sink: Sink) -> Result<Infallible, Failure>;

    /// The server of the latest connection.
    fn host(&self) -> String;

    /// Changes whenever something new has arrived.
    fn cursor(&self) -> String;
}

pub(crate) fn follow(mut client: impl Client, network: &Network, sink: Sink) -> Result<Infallible> {
    let mut delays = BACKOFF.build();
    loop {
        let (began, cursor) = (Instant::now(), client.cursor());
        let Err(failure) = client.connect_and_read(sink);
        let cause = match failure {
            Failure::Fatal(error) => return Err(error),
            Failure::Refused(status @ (401 | 403)) => {
                format!("it refused access (HTTP {status}); check the source's token")
            }
            Failure::Refused(status) => format!("it answered with HTTP {status}"),
            Failure::Lost(cause) => cause,
        };
        sink(Event::Disconnected { cause: format!("{}: {cause}", client.host()) })?;
        if client.cursor() != cursor || began.elapsed() > LONGEST_DELAY {
            delays = BACKOFF.build();
        }
        network.sleep(delays.next().unwrap_or(LONGEST_DELAY))?;
    }
}
