//! Reads a request's body, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use futures::TryStreamExt;
use groundswell_core::count;
use serde_json::{Map, Value};
use tonic::Status;

const LARGEST_JSON: usize = 16 << 10;
const TIMEOUT: Duration = Duration::from_secs(120);

/// The length that a body declares, unless that is over `largest`.
pub(super) fn declared_length(body: &Body, largest: usize) -> Result<Option<usize>, Status> {
    let length = body.size_hint().exact().map(|length| length as usize);
    if length > Some(largest) { Err(too_large(largest)) } else { Ok(length) }
}

pub(super) async fn bytes(body: Body, largest: usize) -> Result<Bytes, Status> {
    let mut bytes = Vec::with_capacity(declared_length(&body, largest)?.unwrap_or(0));
    let mut pieces = body.into_data_stream().map_err(|_| Status::invalid_argument("the body was cut short"));
    let read = async {
        while let Some(piece) = pieces.try_next().await? {
            if bytes.len() + piece.len() > largest {
                return Err(too_large(largest));
            }
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes.into())
    };
    tokio::time::timeout(TIMEOUT, read)
        .await
        .map_err(|_| Status::deadline_exceeded("the body came too slowly"))?
}

/// The fields of a JSON object. An empty body has none.
pub(super) async fn fields(body: Body) -> Result<Map<String, Value>, Status> {
    match &*bytes(body, LARGEST_JSON).await? {
        [] => Ok(Map::new()),
        json => serde_json::from_slice(json)
            .map_err(|_| Status::invalid_argument("the body is not a JSON object")),
    }
}

fn too_large(largest: usize) -> Status {
    Status::out_of_range(format!("this call takes a body of {} bytes at most", count(largest)))
}
