//! A board's write-ahead log: the changes since its last checkpoint. Saving a checkpoint starts the next log.

use std::fs;
use std::time::{Duration, Instant};

use groundswell_core::envelope::Format;
use groundswell_core::{IoContext, Result};
use groundswell_model::Live;

use super::entry::Entry;
use super::record_file::RecordFile;
use super::state::BoardState;
use super::store::Folder;
use crate::blocking::bug;
use crate::disk::names_in;

const FORMAT: Format = Format { name: "board's log", magic: *b"GSWBDLOG", version: 1 };
const PREFIX: &str = "log-";

/// A checkpoint is due once replaying the log would take this long, or the log is this large or this old.
const MAX_REPLAY_TIME: Duration = Duration::from_millis(1500);
const MAX_BYTES: u64 = 64 << 20;
const MAX_AGE: Duration = Duration::from_secs(900);

pub(super) struct Log<'a> {
    pub folder: &'a Folder,
    number: u64,
    file: RecordFile,
    opened_at: Instant,
    /// How long its entries took to apply.
    replay_time: Duration,
    /// Whether a restart is sure to have the same settings. A replay might choose others, so they must be in the
    /// checkpoint before a model is trained.
    pub has_saved_settings: bool,
}

impl<'a> Log<'a> {
    /// Opens a log and gives each of its entries to `replay`. It removes the logs that checkpoints have replaced.
    pub fn open(
        folder: &'a Folder,
        number: u64,
        has_saved_settings: bool,
        replay: impl FnMut(Entry) -> Result<()>,
    ) -> Result<Self> {
        let name = format!("{PREFIX}{number}");
        for old in names_in(&folder.path)?.iter().filter(|it| it.starts_with(PREFIX) && **it != name) {
            fs::remove_file(folder.path.join(old)).at(&folder.path)?;
        }
        let opened_at = Instant::now();
        let read = |body: &[u8]| postcard::from_bytes(body).ok();
        let file = RecordFile::open(&folder.path.join(name), FORMAT, &[(1, read)], replay)?;
        Ok(Self { folder, number, file, opened_at, replay_time: opened_at.elapsed(), has_saved_settings })
    }

    /// Syncs entries to disk, and then gives each of them to `apply`.
    pub fn append(&mut self, entries: Vec<Entry>, apply: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let bodies = entries.iter().map(postcard::to_stdvec).collect::<Result<Vec<_>, _>>();
        self.file.append(bodies.map_err(bug)?)?;
        let began = Instant::now();
        entries.into_iter().try_for_each(apply)?;
        self.replay_time += began.elapsed();
        Ok(())
    }

    pub fn is_checkpoint_due(&self, live: &Live) -> bool {
        let has_new_settings = !self.has_saved_settings && live.tracker().is_some();
        let is_long = self.replay_time > MAX_REPLAY_TIME
            || self.file.bytes > MAX_BYTES
            || self.opened_at.elapsed() > MAX_AGE;
        has_new_settings || (is_long && self.file.bytes > 0)
    }

    /// Saves a checkpoint, and replaces this log with the empty one that follows it.
    pub fn save_checkpoint(&mut self, state: &BoardState, live: &Live) -> Result<()> {
        let (began, next) = (Instant::now(), self.number + 1);
        self.folder.write_checkpoint(next, state, live)?;
        *self = Self::open(self.folder, next, live.tracker().is_some(), |_| Ok(()))?;
        tracing::debug!(seconds = began.elapsed().as_secs_f64(), "saved a checkpoint");
        Ok(())
    }
}
