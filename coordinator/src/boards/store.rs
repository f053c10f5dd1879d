//! A board's folder, and the checkpoint in it.
//!
//! The body of a checkpoint is the number of the log that follows it, a [`BoardState`], the model with its track
//! record, and then a whole checkpoint of the kind that `predict` and `watch` write.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use groundswell_core::envelope::Format;
use groundswell_core::{Error, IoContext, Result};
use groundswell_model::{Checkpoint, Live, Served};

use super::state::BoardState;
use crate::disk::{names_in, read_if_exists, replace_file, sync_path};

const CHECKPOINT: Format = Format { name: "board's checkpoint", magic: *b"GSWBOARD", version: 1 };
const CHECKPOINT_FILE: &str = "checkpoint";

/// A board's folder, which one job at a time may have.
pub(super) struct Folder {
    pub path: PathBuf,
    _lock: File,
}

pub(super) struct BoardCheckpoint {
    pub log_number: u64,
    pub state: BoardState,
    pub served: Option<Served>,
    pub counts: Checkpoint,
}

impl Folder {
    /// Creates it if need be, and waits until the job that this one replaces has let go of it.
    pub fn lock(path: PathBuf) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(&path).at(&path)?;
        path.ancestors().take(3).filter(|folder| folder.is_dir()).try_for_each(sync_path)?;
        let lock = File::open(&path).and_then(|folder| folder.lock().map(|()| folder)).at(&path)?;
        Ok(Self { path, _lock: lock })
    }

    pub fn read_checkpoint(&self) -> Result<Option<BoardCheckpoint>> {
        let path = self.path.join(CHECKPOINT_FILE);
        let Some(file) = read_if_exists(&path)? else { return Ok(None) };
        let refuse = |cause| Error::BadInput(format!("{}: {cause}", path.display()));
        CHECKPOINT.open(&file, &[(1, read_v1)]).map_err(refuse)?.contents.map(Some)
    }

    pub fn write_checkpoint(&self, log_number: u64, state: &BoardState, live: &Live) -> Result<()> {
        replace_file(&self.path.join(CHECKPOINT_FILE), |file| {
            CHECKPOINT.write_with(file, |body| {
                postcard::to_io(&(log_number, state, live.served()), &mut *body)
                    .map_err(std::io::Error::other)?;
                live.write_checkpoint(body)
            })
        })
    }

    pub fn bytes(&self) -> u64 {
        let size = |name: &String| fs::metadata(self.path.join(name)).map_or(0, |file| file.len());
        names_in(&self.path).unwrap_or_default().iter().map(size).sum()
    }
}

fn read_v1(body: &[u8]) -> Option<Result<BoardCheckpoint>> {
    let ((log_number, state, served), rest): ((_, _, Option<Served>), _) =
        postcard::take_from_bytes(body).ok()?;
    let counts =
        served.iter().all(Served::is_valid).then(|| Checkpoint::from_bytes(rest, "the board's folder"))?;
    Some(counts.map(|counts| BoardCheckpoint { log_number, state, served, counts }))
}
