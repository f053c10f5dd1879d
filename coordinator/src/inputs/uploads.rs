//! Files that clients send. An upload's id is a hash of its contents and a random part: the hash lets a
//! repeated request be recognised, and the rest keeps one job's clean-up off another's files.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use groundswell_core::{Error, IoContext, Result};
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;
use tempfile::NamedTempFile;

use crate::blocking::outcome_of;
use crate::{Config, disk};

/// How long an upload waits for a job to name it.
const UNCLAIMED_LASTS: Duration = Duration::from_secs(6 * 3600);

/// The disk starts on each so many bytes while more arrive, which leaves little for the last sync to wait for.
const SYNC_EVERY: u64 = 64 << 20;

const ARRIVING: &str = "arriving-";

#[derive(Clone)]
pub(crate) struct Uploads {
    folder: PathBuf,
    largest: u64,
}

/// An upload under way. Dropping it removes the file.
pub(crate) struct Arriving {
    uploads: Uploads,
    file: NamedTempFile,
    hasher: blake3::Hasher,
    /// The latest early sync, and how many bytes had been written when it began.
    syncing: Option<JoinHandle<Result<()>>>,
    synced_bytes: u64,
}

impl Uploads {
    pub(super) fn open(config: &Config) -> Result<Self> {
        let uploads = Self { folder: config.data.join("uploads"), largest: config.largest_upload };
        fs::create_dir_all(&uploads.folder).at(&uploads.folder)?;
        for name in disk::names_in(&uploads.folder)?.iter().filter(|name| name.starts_with(ARRIVING)) {
            fs::remove_file(uploads.folder.join(name)).at(&uploads.folder)?;
        }
        Ok(uploads)
    }

    pub(crate) fn begin(&self) -> Result<Arriving> {
        let file = NamedTempFile::with_prefix_in(ARRIVING, &self.folder).at(&self.folder)?;
        Ok(Arriving {
            uploads: self.clone(),
            file,
            hasher: blake3::Hasher::new(),
            syncing: None,
            synced_bytes: 0,
        })
    }

    /// The part of an id that depends on the contents alone.
    pub(crate) fn contents_of(id: &str) -> &str {
        id.split('-').next().unwrap_or_default()
    }

    pub(super) fn pin(&self, id: &str, name: &str) -> Result<Input> {
        let bytes = fs::metadata(self.path(id)?).map_err(|_| unknown())?.len();
        let name = if name.is_empty() { format!("upload {id}") } else { name.into() };
        Ok(Input {
            location: Some(Location::UploadId(id.into())),
            name,
            bytes: Some(bytes),
            version: String::new(),
        })
    }

    pub(super) fn path(&self, id: &str) -> Result<PathBuf> {
        let is_an_id = id.contains('-') && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        is_an_id.then(|| self.folder.join(id)).ok_or_else(unknown)
    }

    pub(crate) fn remove(&self, id: &str) {
        if let Ok(path) = self.path(id) {
            fs::remove_file(path).ok();
        }
    }

    /// Removes the old uploads that are not `claimed`.
    pub(crate) fn expire(&self, claimed: &HashSet<&str>) -> Result<()> {
        for id in disk::names_in(&self.folder)?.iter().filter(|id| !claimed.contains(id.as_str())) {
            let age = fs::metadata(self.folder.join(id))
                .and_then(|file| file.modified())
                .map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > UNCLAIMED_LASTS) {
                self.remove(id);
            }
        }
        Ok(())
    }
}

impl Arriving {
    pub(crate) fn append(&mut self, data: &[u8]) -> Result<()> {
        let Uploads { folder, largest } = &self.uploads;
        if self.hasher.count() + data.len() as u64 > *largest {
            return Err(Error::BadInput(format!(
                "an upload may have {largest} bytes at most; compress the file, or put it under a data root"
            )));
        }
        self.hasher.update(data);
        self.file.as_file().write_all(data).at(folder)?;
        let is_syncing = self.syncing.as_ref().is_some_and(|sync| !sync.is_finished());
        if !is_syncing && self.hasher.count() - self.synced_bytes >= SYNC_EVERY {
            let (file, folder) = (self.file.as_file().try_clone().at(folder)?, folder.clone());
            self.finish_early_sync()?;
            self.synced_bytes = self.hasher.count();
            self.syncing = Some(thread::spawn(move || file.sync_data().at(folder)));
        }
        Ok(())
    }

    /// Linux reports a failed write to one sync only, so every one must be looked at.
    fn finish_early_sync(&mut self) -> Result<()> {
        self.syncing.take().map_or(Ok(()), outcome_of)
    }

    /// Syncs the file, and returns its id.
    pub(crate) fn finish(mut self) -> Result<String> {
        self.finish_early_sync()?;
        let folder = &self.uploads.folder;
        let id = format!("{}-{:016x}", &self.hasher.finalize().to_hex()[..32], rand::random::<u64>());
        self.file.as_file().sync_all().at(folder)?;
        self.file.persist(folder.join(&id)).map_err(|failure| failure.error).at(folder)?;
        disk::sync_path(folder)?;
        Ok(id)
    }
}

fn unknown() -> Error {
    Error::NotFound("an upload is unknown, or was used up by an earlier job; upload the file again".into())
}
