//! The folder of `--state`. It stays with the client, wherever the counting is done, and holds one
//! checkpoint that is only ever replaced whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use groundswell_core::IoContext;
use groundswell_core::result_files::is_result;
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::CheckpointPiece;
use tokio::sync::mpsc;

use super::{check_replaceable, first_bytes};
use crate::{Failure, Outcome};

const LOCK_FILE: &str = "lock";
const ARRIVING_FILE: &str = "arriving";

pub(super) struct StateFolder {
    path: PathBuf,
    /// Two runs at once would each lose the other's posts.
    _lock: File,
}

impl StateFolder {
    pub(super) fn open(path: &Path) -> Outcome<Self> {
        let unusable =
            |error| Failure::wrong_call(format!("cannot keep the state in {}: {error}", path.display()));
        // Nothing is written to the lock, so a user's own file of that name comes to no harm.
        let open_lock = |()| File::options().create(true).append(true).open(path.join(LOCK_FILE));
        let lock = fs::create_dir_all(path).and_then(open_lock).map_err(unusable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => unusable(io::Error::other("another run is using it")),
            TryLockError::Error(error) => unusable(error),
        })?;
        // A run that was killed leaves the start of a checkpoint, or nothing. The checkpoint itself is an
        // input, which is refused when it is read if it is not one.
        let arriving = path.join(ARRIVING_FILE);
        check_replaceable(&arriving, || {
            first_bytes(&arriving).map(|head| head.is_empty() || is_result(STATE_FILE, &head))
        })?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// An empty file for the next checkpoint.
    fn begin(&self) -> Outcome<File> {
        Ok(File::create(self.path.join(ARRIVING_FILE)).at(&self.path)?)
    }

    /// Makes the file from [`Self::begin`] the checkpoint.
    fn commit(&self, file: File) -> Outcome {
        let commit = || {
            file.sync_all()?;
            fs::rename(self.path.join(ARRIVING_FILE), self.path.join(STATE_FILE))?;
            File::open(&self.path)?.sync_all()
        };
        Ok(commit().at(&self.path)?)
    }

    /// Stores each checkpoint that arrives whole.
    pub(super) fn store_each(&self, mut pieces: mpsc::Receiver<CheckpointPiece>) -> Outcome {
        let mut unfinished = None;
        while let Some(piece) = pieces.blocking_recv() {
            let mut file = unfinished.take().map_or_else(|| self.begin(), Ok)?;
            file.write_all(&piece.data).at(&self.path)?;
            if piece.last { self.commit(file)? } else { unfinished = Some(file) }
        }
        Ok(())
    }

    /// Makes a copy of a file the checkpoint.
    pub(super) fn replace_with(&self, checkpoint: &Path) -> Outcome {
        let mut file = self.begin()?;
        File::open(checkpoint)
            .and_then(|mut checkpoint| io::copy(&mut checkpoint, &mut file))
            .at(&self.path)?;
        self.commit(file)
    }
}
