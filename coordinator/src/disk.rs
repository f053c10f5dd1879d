//! Durability: the sled stores, and syncing files.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use groundswell_core::envelope::{Refusal, for_version};
use groundswell_core::{Error, IoContext, Result};

use crate::Config;

/// The layout of a store's keys and values.
const FORMAT_VERSION: u64 = 1;
const FORMAT_KEY: &str = "format";

pub(crate) const SLED_FOLDER: &str = "journal";

/// One failed write disables sled until it is opened again. So a file of this size is kept beside it, and is
/// removed when the disk fills. That leaves enough space to record why the jobs failed.
const RESERVE_BYTES: usize = 8 << 20;

/// A sled database whose writes are atomic, and on disk before they return.
#[derive(Clone)]
pub(crate) struct Store {
    db: sled::Db,
    folder: PathBuf,
    /// A store that dies with its process skips the syncing.
    is_durable: bool,
}

/// The stores for the catalog of graphs and for the journal of jobs, which on a server are one.
pub(crate) fn open_stores(config: &Config) -> Result<(Store, Store)> {
    let journal = Store::open(&config.data, config.is_durable())?;
    let catalog = if *config.graph_folder() == config.data {
        journal.clone()
    } else {
        Store::open(config.graph_folder(), true)?
    };
    Ok((catalog, journal))
}

impl Store {
    pub(crate) fn open(folder: &Path, is_durable: bool) -> Result<Self> {
        let absolute = std::path::absolute(folder).at(folder)?;
        let new_folders = absolute.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(folder).at(folder)?;
        let settings =
            sled::Config::new().path(folder.join(SLED_FOLDER)).cache_capacity(4 << 20).flush_every_ms(None);
        let db = open_sled(settings.temporary(!is_durable), folder)?;
        let store = Self { db, folder: folder.to_owned(), is_durable };
        if is_durable {
            // sled syncs neither its `conf` nor any folder, not even after it renames a snapshot.
            let sled_folder = absolute.join(SLED_FOLDER);
            sync_path(&sled_folder.join("conf"))?;
            sled_folder.ancestors().take(new_folders + 2).try_for_each(sync_path)?;
        }
        let Some(version) = store.get(FORMAT_KEY)? else {
            store.write([(FORMAT_KEY.into(), Some(FORMAT_VERSION.to_string().into()))])?;
            return Ok(store);
        };
        let version = String::from_utf8_lossy(&version).parse().map_err(|_| Refusal::Malformed("journal"));
        // Version 1 holds protobuf and JSON, which may gain fields, so it is read as it is.
        version
            .and_then(|version| for_version("journal", version, &[(1, ())]))
            .map_err(|refusal| Error::BadInput(format!("{}: {refusal}", folder.display())))?;
        Ok(store)
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<sled::IVec>> {
        self.db.get(key).map_err(|error| self.failure(error))
    }

    /// The values of the keys from `start` up to but not including `end`.
    pub(crate) fn range(
        &self,
        start: &str,
        end: &str,
    ) -> impl DoubleEndedIterator<Item = Result<sled::IVec>> + use<'_> {
        self.db.range(start..end).values().map(|value| value.map_err(|error| self.failure(error)))
    }

    /// The keys that start with `prefix`, and their values.
    pub(crate) fn entries(&self, prefix: &str) -> impl Iterator<Item = Result<(String, Vec<u8>)>> + use<'_> {
        self.db.scan_prefix(prefix).map(|entry| {
            let (key, value) = entry.map_err(|error| self.failure(error))?;
            Ok((String::from_utf8_lossy(&key).into_owned(), value.to_vec()))
        })
    }

    /// Sets or removes some keys, all or none.
    pub(crate) fn write(&self, changes: impl IntoIterator<Item = (String, Option<Vec<u8>>)>) -> Result<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in changes {
            match value {
                Some(value) => batch.insert(key.as_str(), value),
                None => batch.remove(key.as_str()),
            }
        }
        if self.is_durable && self.free_bytes() < RESERVE_BYTES as u64 / 2 {
            fs::remove_file(self.reserve_file()).ok();
        }
        self.db.apply_batch(batch).map_err(|error| self.failure(error))?;
        if self.is_durable {
            self.db.flush().map_err(|error| self.failure(error))?;
            self.sync()?;
        }
        Ok(())
    }

    /// Makes what sled has flushed durable. On Linux its flush calls `sync_file_range`, which writes no
    /// metadata and leaves the disk's cache as it is. Large values go to files in `blobs`, which it never syncs.
    fn sync(&self) -> Result<()> {
        let sled_folder = self.folder.join(SLED_FOLDER);
        let blobs = sled_folder.join("blobs");
        let names = names_in(&blobs)?;
        for blob in names.iter().map(|name| blobs.join(name)) {
            // sled may remove a blob that it has replaced at any time.
            sync_path(&blob).or_else(|error| if blob.exists() { Err(error) } else { Ok(()) })?;
        }
        if !names.is_empty() {
            sync_path(&blobs)?;
        }
        sync_path(&sled_folder.join("db"))
    }

    /// Fails unless there is room for new work, with the reserve file in place.
    pub(crate) fn check_free_space(&self) -> Result<()> {
        if !self.is_durable {
            return Ok(());
        }
        let has_reserve =
            fs::metadata(self.reserve_file()).is_ok_and(|file| file.len() == RESERVE_BYTES as u64);
        let needed = if has_reserve { RESERVE_BYTES } else { 2 * RESERVE_BYTES };
        if self.free_bytes() < needed as u64 {
            return Err(io::Error::from(io::ErrorKind::StorageFull)).at(&self.folder);
        }
        if has_reserve {
            Ok(())
        } else {
            fs::write(self.reserve_file(), vec![1; RESERVE_BYTES]).at(&self.folder)
        }
    }

    pub(crate) fn free_bytes(&self) -> u64 {
        fs4::available_space(&self.folder).unwrap_or(u64::MAX)
    }

    fn reserve_file(&self) -> PathBuf {
        self.folder.join("ballast")
    }

    pub(crate) fn failure(&self, error: impl std::fmt::Display) -> Error {
        Error::Internal(format!("the journal in {} failed: {error}", self.folder.display()))
    }
}

/// Only the message of an error from sled tells that another process holds its lock.
fn open_sled(settings: sled::Config, folder: &Path) -> Result<sled::Db> {
    let shown = folder.display();
    match settings.open() {
        Err(sled::Error::Io(error)) if error.to_string().starts_with("could not acquire lock") => {
            Err(Error::Internal(format!("{shown} is in use, and only one process may use it at a time")))
        }
        Err(sled::Error::Io(error)) => Err(error).at(folder),
        opened => {
            opened.map_err(|error| Error::Internal(format!("cannot open the journal in {shown}: {error}")))
        }
    }
}

/// Moves the files of one folder into another, and returns their names, sorted. With `sync`, they are
/// on disk, under their new names, when it returns.
pub(crate) fn move_files(from: &Path, to: &Path, sync: bool) -> Result<Vec<String>> {
    fs::create_dir_all(to).at(to)?;
    let names = names_in(from)?;
    for name in &names {
        if sync {
            sync_path(&from.join(name))?;
        }
        fs::rename(from.join(name), to.join(name)).at(to)?;
    }
    // The folder may be as new as its files, and so may the two above it.
    to.ancestors().take(3).filter(|folder| sync && folder.is_dir()).try_for_each(sync_path)?;
    Ok(names)
}

/// Replaces a file, whole or not at all, with one that only its owner can read. It is on disk when this returns.
pub(crate) fn replace_file(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let unfinished = path.with_extension("unfinished");
    let replace = || {
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&unfinished)?;
        write(&mut file)?;
        file.sync_all()?;
        fs::rename(&unfinished, path)
    };
    replace().inspect_err(|_| _ = fs::remove_file(&unfinished)).at(path)?;
    path.parent().into_iter().try_for_each(sync_path)
}

/// A file's bytes, if it exists.
pub(crate) fn read_if_exists(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).at(path),
    }
}

pub(crate) fn sync_path(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).at(path)
}

/// The names in a folder, sorted.
pub(crate) fn names_in(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names: Vec<_> = folder.read_dir().and_then(|entries| entries.map(name).collect()).at(folder)?;
    names.sort();
    Ok(names)
}

/// Removes a folder that is no longer needed. Failing to is worth a line in the log, and no more.
pub(crate) fn remove_folder(folder: &Path) {
    if let Err(error) = fs::remove_dir_all(folder)
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!(folder = %folder.display(), %error, "cannot remove");
    }
}
