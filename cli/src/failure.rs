//! A command's failure: a message, and an exit status that tells bad input from other causes.

use std::fmt::Display;
use std::process::ExitCode;

use groundswell_rpc::explain;
use tonic::{Code, Status};

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

const OTHER: u8 = 1;
const WRONG_CALL: u8 = 2;
/// A shell adds a signal's number to this for a process that the signal ended.
const SIGNALLED: u8 = 128;

#[derive(Debug)]
pub(crate) struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    /// A wrong call or bad input, which trying again will not mend.
    pub(crate) fn wrong_call(message: impl Display) -> Self {
        Self { message: message.to_string(), status: WRONG_CALL }
    }

    pub(crate) fn other(message: impl Display) -> Self {
        Self { message: message.to_string(), status: OTHER }
    }

    /// The command stopped because of a signal.
    pub(crate) fn signalled(signal: u8, message: impl Display) -> Self {
        Self { message: message.to_string(), status: SIGNALLED + signal }
    }

    /// The same failure, as the result of a signal that told the command to stop.
    pub(crate) fn caused_by(self, signal: u8) -> Self {
        Self::signalled(signal, format!("interrupted: {}", self.message))
    }

    pub(crate) fn report(self) -> ExitCode {
        crate::logs::fatal(&self.message);
        ExitCode::from(self.status)
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        match status.code() {
            Code::Unauthenticated => Self::wrong_call(format!(
                "{}; give it with --token-file or GROUNDSWELL_TOKEN",
                status.message()
            )),
            Code::InvalidArgument
            | Code::NotFound
            | Code::AlreadyExists
            | Code::FailedPrecondition
            | Code::PermissionDenied => Self::wrong_call(status.message()),
            _ => Self::other(explain(&status)),
        }
    }
}

impl From<groundswell_core::Error> for Failure {
    fn from(error: groundswell_core::Error) -> Self {
        groundswell_coordinator::status_of(error).into()
    }
}
