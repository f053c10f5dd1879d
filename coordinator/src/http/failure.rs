//! The one place where gRPC statuses become HTTP ones.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use groundswell_core::Error;
use serde_json::json;
use tonic::{Code, Status};

use crate::status_of;

pub(super) struct Failure(Status);

pub(super) type Answer = Result<Response, Failure>;

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(status_of(error))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let retry = Some([(RETRY_AFTER, "1")]);
        let (status, code, header) = match self.0.code() {
            Code::InvalidArgument => (StatusCode::BAD_REQUEST, "invalid_argument", None),
            Code::Unauthenticated => {
                (StatusCode::UNAUTHORIZED, "unauthenticated", Some([(WWW_AUTHENTICATE, "Bearer")]))
            }
            Code::PermissionDenied => (StatusCode::FORBIDDEN, "permission_denied", None),
            Code::NotFound => (StatusCode::NOT_FOUND, "not_found", None),
            Code::DeadlineExceeded => (StatusCode::REQUEST_TIMEOUT, "deadline_exceeded", None),
            Code::FailedPrecondition => (StatusCode::CONFLICT, "failed_precondition", None),
            Code::OutOfRange => (StatusCode::PAYLOAD_TOO_LARGE, "out_of_range", None),
            Code::ResourceExhausted => (StatusCode::TOO_MANY_REQUESTS, "resource_exhausted", retry),
            Code::Unavailable | Code::Cancelled => (StatusCode::SERVICE_UNAVAILABLE, "unavailable", retry),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "internal", None),
        };
        (status, header, json_response(json!({ "code": code, "message": self.0.message() }).to_string()))
            .into_response()
    }
}

pub(super) fn json_response(json: String) -> Response {
    ([(CONTENT_TYPE, "application/json")], json).into_response()
}
