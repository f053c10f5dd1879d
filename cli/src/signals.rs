//! The signals that ask a process to stop.

use tokio::signal::unix::{self, SignalKind};

use crate::{Failure, Outcome};

/// Catches Ctrl-C and SIGTERM from the moment that it is made.
pub(crate) struct Signals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
}

pub(crate) const INTERRUPT: u8 = SignalKind::interrupt().as_raw_value() as u8;
const TERMINATE: u8 = SignalKind::terminate().as_raw_value() as u8;

impl Signals {
    pub(crate) fn catch() -> Outcome<Self> {
        let catch = |kind| unix::signal(kind).map_err(Failure::other);
        Ok(Self { interrupt: catch(SignalKind::interrupt())?, terminate: catch(SignalKind::terminate())? })
    }

    /// Waits for one, and returns its number.
    pub(crate) async fn next(&mut self) -> u8 {
        tokio::select! {
            _ = self.interrupt.recv() => INTERRUPT,
            _ = self.terminate.recv() => TERMINATE,
        }
    }
}
