//! The signals that ask a process to stop.

use tokio::signal::unix::{self, SignalKind};

use crate::{Failure, Outcome};

/// Catches Ctrl-C and SIGTERM from the moment that it is made.
pub(crate) struct Signals([(u8, unix::Signal); 2]);

pub(crate) const INTERRUPT: u8 = SignalKind::interrupt().as_raw_value() as u8;

impl Signals {
    pub(crate) fn catch() -> Outcome<Self> {
        let catch = |kind: SignalKind| {
            Outcome::Ok((kind.as_raw_value() as u8, unix::signal(kind).map_err(Failure::other)?))
        };
        Ok(Self([catch(SignalKind::interrupt())?, catch(SignalKind::terminate())?]))
    }

    /// Waits for one, and returns its number.
    pub(crate) async fn next(&mut self) -> u8 {
        let [(first_number, first), (second_number, second)] = &mut self.0;
        tokio::select! {
            _ = first.recv() => *first_number,
            _ = second.recv() => *second_number,
        }
    }
}
