//! What the services share: their state, the types of their replies, and the check for the admin token.

use std::sync::Arc;

use futures::stream::BoxStream;
use groundswell_core::Result;
use groundswell_rpc::Role;
use tonic::{Request, Response, Status};

use crate::{Core, status_of};

pub(super) type Reply<T> = Result<Response<T>, Status>;
pub(super) type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub(super) struct Api(pub(super) Arc<Core>);

pub(super) fn reply<T>(result: Result<T>) -> Reply<T> {
    result.map(Response::new).map_err(status_of)
}

pub(super) fn require_admin<T>(request: &Request<T>) -> Result<(), Status> {
    match request.extensions().get() {
        Some(Role::Admin) => Ok(()),
        _ => Err(Status::permission_denied("changing graphs takes the admin token")),
    }
}
