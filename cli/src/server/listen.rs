//! From an address in an argument to a listening socket.

use std::net::SocketAddr;

use tokio::net::TcpListener;

use crate::{Failure, Outcome};

pub(super) async fn resolve(address: &str) -> Outcome<Vec<SocketAddr>> {
    let found = tokio::net::lookup_host(address).await;
    Ok(found
        .map_err(|error| {
            Failure::wrong_call(format!("cannot listen on {address}: {error}; write HOST:PORT"))
        })?
        .collect())
}

pub(super) async fn bind(addresses: &[SocketAddr]) -> Outcome<(TcpListener, SocketAddr)> {
    let cannot = |error| Failure::other(format!("cannot listen on {addresses:?}: {error}"));
    let listener = TcpListener::bind(addresses).await.map_err(cannot)?;
    let address = listener.local_addr().map_err(cannot)?;
    Ok((listener, address))
}
