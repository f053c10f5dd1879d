//! Failures, sorted by who can fix them.

use std::io;
use std::path::Path;

/// The result of anything that can fail in the coordinator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its message names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The call or its input is wrong, and trying again will not help.
    #[error("{0}")]
    BadInput(String),
    /// No job, graph or upload has that name.
    #[error("{0}")]
    NotFound(String),
    /// The name or request id is taken.
    #[error("{0}")]
    Taken(String),
    /// The thing is not in a state that allows the call.
    #[error("{0}")]
    NotReady(String),
    /// The caller may not do that.
    #[error("{0}")]
    Denied(String),
    /// A queue or a disk is full.
    #[error("{0}")]
    Full(String),
    /// Something that the work needs is down; trying again may help.
    #[error("{0}")]
    Unavailable(String),
    /// The work was told to stop.
    #[error("cancelled")]
    Cancelled,
    /// Anything else: a failing disk, damaged storage or a bug.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    /// The failure that a reader of our own wrapped in an I/O error: an outage must not pass for bad input.
    pub fn wrapped_in(error: &io::Error) -> Option<Error> {
        error.get_ref()?.downcast_ref().cloned()
    }
}

/// Names the file in an I/O failure.
pub trait IoContext<T> {
    /// For a file of our own: the failure is not the user's doing.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
    /// For a file that the user named: the failure is bad input.
    fn reading(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| {
            let path = path.as_ref().display();
            Error::wrapped_in(&error).unwrap_or_else(|| match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    Error::Full(format!("the disk is full at {path}; free some space and try again"))
                }
                _ => Error::Internal(format!("{path}: {error}")),
            })
        })
    }

    fn reading(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| {
            Error::wrapped_in(&error).unwrap_or_else(|| {
                Error::BadInput(format!("cannot read {}: {error}", path.as_ref().display()))
            })
        })
    }
}

/// The innermost cause of an error, which for a network call is the one that tells what went wrong.
pub fn root_cause(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
