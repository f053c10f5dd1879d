//! Waits for the network from blocking code, with a timeout, until the work is cancelled.

use std::pin::pin;
use std::time::{Duration, Instant};

use groundswell_core::{Error, Progress, Result};
use tokio::runtime::{Builder, Runtime};
use url::Url;

const BETWEEN_CANCELLATION_CHECKS: Duration = Duration::from_millis(100);

/// Why a connection ended.
pub(crate) enum Failure {
    /// The server answered with this HTTP status.
    Refused(u16),
    /// The server or the network failed.
    Lost(String),
    /// The follower failed or was cancelled, so nothing is tried again.
    Fatal(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl Failure {
    /// A failure of the network, named by its innermost cause. The outer ones may quote the address.
    pub fn lost(error: &(dyn std::error::Error + 'static)) -> Self {
        Self::Lost(groundswell_core::root_cause(error))
    }
}

pub(crate) struct Network {
    runtime: Runtime,
    progress: Progress,
    /// How long a server may be silent.
    pub timeout: Duration,
}

impl Network {
    pub fn new(progress: &Progress, timeout: Duration) -> Result<Self> {
        groundswell_rpc::install_tls_provider();
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Internal(format!("cannot start a source: {error}")))?;
        Ok(Self { runtime, progress: progress.clone(), timeout })
    }

    /// The result of some work, or `None` if the deadline passes first.
    pub fn until<T>(&self, deadline: Instant, work: impl Future<Output = T>) -> Result<Option<T>> {
        self.runtime.block_on(async {
            let mut work = pin!(work);
            loop {
                self.progress.check()?;
                let next_check = deadline.min(Instant::now() + BETWEEN_CANCELLATION_CHECKS);
                let result = tokio::time::timeout_at(next_check.into(), &mut work).await.ok();
                if result.is_some() || next_check == deadline {
                    return Ok(result);
                }
            }
        })
    }

    /// The result of a request, which fails if it takes longer than the timeout.
    pub fn request<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        self.until(Instant::now() + self.timeout, work)?.ok_or_else(|| self.timed_out())
    }

    pub fn timed_out(&self) -> Failure {
        Failure::Lost(format!("it sent nothing for {} s", self.timeout.as_secs_f64()))
    }

    pub fn sleep(&self, length: Duration) -> Result<()> {
        self.until(Instant::now() + length, std::future::pending::<()>()).map(drop)
    }
}

/// An address as it may be shown: its user, password and query can hold secrets.
pub(crate) fn public_name(address: &Url) -> String {
    address.origin().ascii_serialization()
}
