//! The one place where failures become gRPC statuses.

use groundswell_core::Error;
use tonic::{Code, Status};

/// The gRPC code of a failure.
pub fn code_of(error: &Error) -> Code {
    match error {
        Error::BadInput(_) => Code::InvalidArgument,
        Error::NotFound(_) => Code::NotFound,
        Error::Taken(_) => Code::AlreadyExists,
        Error::NotReady(_) => Code::FailedPrecondition,
        Error::Denied(_) => Code::PermissionDenied,
        Error::Full(_) => Code::ResourceExhausted,
        Error::Unavailable(_) => Code::Unavailable,
        Error::Cancelled => Code::Cancelled,
        Error::Internal(_) => Code::Internal,
    }
}

/// A failure as a gRPC status.
pub fn status_of(error: Error) -> Status {
    Status::new(code_of(&error), error.to_string())
}
