//! What the services share: their state, the types of their replies, and the checks of a caller's role.

use std::sync::Arc;

use futures::stream::BoxStream;
use groundswell_core::Result;
use groundswell_rpc::Role;
use tonic::{Request, Response, Status};

use crate::{Core, status_of};

const DEFAULT_PAGE_SIZE: u32 = 50;

pub(crate) type Reply<T> = Result<Response<T>, Status>;
pub(super) type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub(crate) struct Api(pub(crate) Arc<Core>);

pub(super) fn reply<T>(result: Result<T>) -> Reply<T> {
    result.map(Response::new).map_err(status_of)
}

/// How many items a request's `limit` asks for, where 0 means the default.
pub(super) fn items_on_page(limit: u32, max: u32) -> usize {
    (if limit == 0 { DEFAULT_PAGE_SIZE } else { limit.min(max) }) as usize
}

pub(super) fn require_admin<T>(request: &Request<T>) -> Result<(), Status> {
    require(
        request,
        Role::Admin,
        "changing graphs, starting or stopping a board, and backing up take the admin token",
    )
}

pub(super) fn require_client<T>(request: &Request<T>) -> Result<(), Status> {
    require(request, Role::Client, "the viewer token can only read boards")
}

fn require<T>(request: &Request<T>, least: Role, rule: &str) -> Result<(), Status> {
    if request.extensions().get() >= Some(&least) { Ok(()) } else { Err(Status::permission_denied(rule)) }
}
