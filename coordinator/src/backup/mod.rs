//! Backups: one file with all that a coordinator stores, as it was at one moment.
//!
//! A [`Snapshot`] is a state that a crash could have left, so a restored coordinator recovers as it does after any
//! restart. It is taken by linking files, which pauses the queue and the catalog only briefly, and is then written out
//! while the work goes on. The caller stores the file, with its own keys: every client may read the coordinator's
//! buckets, and a backup holds the boards' secrets.

mod format;
mod restore;
mod snapshot;

pub use format::Backup;
pub(crate) use restore::check_not_restoring;
pub use restore::{has_journal, restore};
pub(crate) use snapshot::{Snapshot, remove_old_snapshots};

/// The folders of a coordinator that a backup has files in.
const FOLDERS: [&str; 4] = ["boards", "graphs", "jobs", "uploads"];
