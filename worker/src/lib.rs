//! The worker: holds copies of shards, and answers for the users in them.
//!
//! A worker decides nothing. Its one coordinator tells it which shards to hold, and names the shards in
//! every query. Asked about one that it lacks, or whose file has changed, it says so: a zero would look
//! like an answer.

mod boundary;
mod owner;
mod service;
mod storage;
mod store;
mod votes;

use std::error::Error;

use futures::future::BoxFuture;
use groundswell_proto::worker::LARGEST_REQUEST;
use groundswell_proto::worker::worker_service_server::{SERVICE_NAME, WorkerServiceServer};
use groundswell_rpc::{Actor, Server};
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;

pub use storage::Storage;

use service::Service;
use store::Store;

/// A worker that has checked its shards and is ready to serve.
pub struct Worker(Service);

impl Worker {
    /// Checks what is stored, and removes what is damaged.
    pub async fn open(storage: Storage) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let opened = storage.clone();
        let store = tokio::task::spawn_blocking(|| Store::open(opened)).await??;
        Ok(Self(Service { store: Actor::spawn(store), storage }))
    }

    /// Serves until told to drain, and then until the calls under way have ended.
    ///
    /// The future is boxed so that the server is compiled with this crate, and not with its caller.
    pub fn serve(self, server: Server) -> BoxFuture<'static, Result<(), Box<dyn Error + Send + Sync>>> {
        let service = WorkerServiceServer::new(self.0).max_decoding_message_size(LARGEST_REQUEST);
        let routes = Routes::new(InterceptedService::new(service, server.gate.clone()));
        let stop = server.draining.clone().cancelled_owned();
        Box::pin(server.serve(routes, &[SERVICE_NAME], None, stop))
    }
}
