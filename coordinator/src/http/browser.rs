//! Keeps other web sites, open in the same browser, from reading or changing a board.
//!
//! No answer has a CORS header, so none can be read from another origin. A request from one is refused before it has
//! any effect. A server that asks for no token also refuses any name but a local one, since a site can point its own
//! name at 127.0.0.1 and so become the same origin.

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use groundswell_rpc::is_loopback;
use tonic::Status;

use super::failure::{Answer, Failure};

/// An answer gets each of these, unless it has its own.
const HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(super) async fn protect(State(needs_local_host): State<bool>, request: Request, next: Next) -> Response {
    let mut response = if needs_local_host && !host_of(&request).is_some_and(|it| is_loopback(it.host())) {
        let rule = "without a token, this server answers only as localhost or a loopback address; give it --token-file";
        Failure::from(Status::permission_denied(rule)).into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn refuse_other_sites(request: Request, next: Next) -> Answer {
    let headers = request.headers();
    // Browsers send the first header only to secure and local addresses, and programs send neither.
    let is_own = match (headers.get("sec-fetch-site"), headers.get(header::ORIGIN)) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => {
            let origin =
                origin.to_str().ok().and_then(|origin| origin.split_once("://")?.1.parse::<Authority>().ok());
            origin.is_some() && origin == host_of(&request)
        }
        (None, None) => true,
    };
    if !is_own {
        return Err(Status::permission_denied("another web site may not call this server").into());
    }
    Ok(next.run(request).await)
}

fn host_of(request: &Request) -> Option<Authority> {
    let named = || request.headers().get(header::HOST)?.to_str().ok()?.parse().ok();
    request.uri().authority().cloned().or_else(named)
}
