//! What both kinds of server need to speak gRPC: connections with their limits and keepalives, tokens, the
//! actor that owns a piece of changing state, and threads for each job.

mod actor;
mod connect;
mod liveness;
pub mod micros;
mod reflection;
mod serve;
mod threads;
mod token;

pub use actor::Actor;
pub use connect::{Connection, Dial, Tls, install_tls_provider, is_loopback, tls_provider};
pub use liveness::{is_live, supervise};
pub use serve::{Listener, Server};
pub use threads::on_threads_of;
pub use token::{Gate, Role, Token};

/// Files and answers travel in pieces of about this size, well under gRPC's usual limit of 4 MiB.
pub const PIECE_BYTES: usize = 1 << 20;

/// What each stream, and each connection, may have in flight. The default of 64 KiB throttles transfers.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 32 << 20;
const FRAME_BYTES: u32 = 256 << 10;

/// A file's bytes, a piece at a time.
pub fn pieces(
    file: impl tokio::io::AsyncRead,
) -> impl futures::Stream<Item = std::io::Result<prost::bytes::Bytes>> {
    tokio_util::io::ReaderStream::with_capacity(file, PIECE_BYTES)
}

/// A status in words, with the root cause if the connection failed.
pub fn explain(status: &tonic::Status) -> String {
    std::error::Error::source(status)
        .map_or_else(|| status.message().to_owned(), groundswell_core::root_cause)
}
