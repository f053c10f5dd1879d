//! Files that clients send. An upload's id is a hash of its contents and a random part: the hash lets a
//! repeated request be recognised, and the rest keeps one job's clean-up off another's files.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use groundswell_core::{Error, IoContext, Result};
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;
use tempfile::NamedTempFile;

use crate::{Config, disk};

/// How long an upload waits for a job to name it.
const UNCLAIMED_LASTS: Duration = Duration::from_secs(6 * 3600);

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
        Ok(Arriving { uploads: self.clone(), file, hasher: blake3::Hasher::new() })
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
        self.file.as_file().write_all(data).at(folder)
    }

    /// Syncs the file, and returns its id.
    pub(crate) fn finish(self) -> Result<String> {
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
