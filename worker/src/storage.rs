//! Where a worker keeps its shards.

use std::path::PathBuf;

/// Where a worker's shards lie.
#[derive(Clone, Debug)]
pub enum Storage {
    /// In a folder of its own, which it finds them in again after a restart.
    Folder(PathBuf),
    /// Wherever the coordinator in the same process keeps them.
    Shared,
}
