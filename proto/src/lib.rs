//! Groundswell's gRPC API: the code that is generated from the .proto files, and the constants that both ends share.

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

    /// About the most cells that one count of votes should fill.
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
