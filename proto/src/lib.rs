//! Groundswell's gRPC API, and what both kinds of server need to speak it: connections with their
//! limits and keepalives, tokens, and the actor that owns a piece of changing state.

mod actor;
mod connect;
pub mod micros;
mod serve;
mod token;

pub use actor::Actor;
pub use connect::{Connection, Dial, Tls, is_loopback};
pub use serve::{Listener, Server};
pub use token::{Gate, Role, Token};

/// The public API.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("groundswell.v1");

    /// The encoded descriptors of this package, comments included.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("public");

    impl Job {
        /// Whether it has succeeded, failed or been cancelled.
        pub fn has_ended(&self) -> bool {
            !matches!(self.state(), JobState::Queued | JobState::Running)
        }
    }
}

/// What a coordinator asks of its workers.
#[allow(missing_docs)]
pub mod worker {
    tonic::include_proto!("groundswell.worker.v1");

    /// Raised by any change that an older coordinator or worker would misread.
    pub const PROTOCOL: u32 = 1;

    /// The most cells that one count of votes may have: users times geographies.
    pub const MOST_VOTE_CELLS: u32 = 1 << 23;

    /// The largest request that a worker takes. A query may carry a table of every user.
    pub const LARGEST_REQUEST: usize = 256 << 20;
}

/// What the coordinator stores of a job.
#[allow(missing_docs)]
pub mod journal {
    // The generated code finds the public API two modules up.
    pub use v1::JobRecord;

    mod v1 {
        tonic::include_proto!("groundswell.journal.v1");
    }
}

/// This release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The result of a job that predicts which holds its state.
pub const STATE_FILE: &str = "state.gsc";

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
    let causes = std::iter::successors(std::error::Error::source(status), |error| error.source());
    causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}
