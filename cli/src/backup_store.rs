//! Where backups are kept: a folder on this machine or in a bucket, with a file for each. Every call blocks.
//!
//! A backup gets its name only once it is whole, and the names sort by time.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use groundswell_bucket::{Access, Address, Buckets};
use groundswell_coordinator::Backup;
use groundswell_core::{Error, IoContext, Micros, Progress, Result};
use groundswell_rpc::PIECE_BYTES;

const PREFIX: &str = "groundswell-";
const SUFFIX: &str = ".gsb";

#[derive(Clone)]
pub(crate) enum BackupStore {
    Local(PathBuf),
    Bucket(Address),
}

impl BackupStore {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if Address::is_meant_by(text) { text.parse().map(Self::Bucket) } else { Ok(Self::Local(text.into())) }
    }

    /// Stores the backup that was taken at `time`, and tells where it is.
    pub(crate) fn save(
        &self,
        time: Micros,
        backup: &mut impl Read,
        bytes: u64,
        progress: &Progress,
    ) -> Result<String> {
        let time = jiff::Timestamp::from_microsecond(time).unwrap_or_default();
        let name = format!("{PREFIX}{}{SUFFIX}", time.strftime("%Y%m%dT%H%M%S%.3fZ"));
        match self {
            Self::Local(folder) => {
                let path = folder.join(name);
                save_file(folder, &path, backup, progress).map(|()| path.display().to_string())
            }
            Self::Bucket(folder) => {
                let address = folder.join(&name)?;
                buckets().store(backup, bytes, &address, progress).map(|()| address.to_string())
            }
        }
    }

    /// Opens the backup that this names, or the newest in the folder that it names, and tells which that is.
    pub(crate) fn open(&self, progress: &Progress) -> Result<(String, Backup)> {
        let none_in = |folder: String| Error::BadInput(format!("there is no {PREFIX}*{SUFFIX} in {folder}"));
        let (name, reader): (_, Box<dyn Read + Send>) = match self {
            Self::Local(path) => {
                let file =
                    newest_file(path).reading(path)?.ok_or_else(|| none_in(path.display().to_string()))?;
                (file.display().to_string(), Box::new(BufReader::new(File::open(&file).reading(&file)?)))
            }
            Self::Bucket(address) => {
                let is_meant = |found: &Address| {
                    let text = found.to_string();
                    let name = text.rsplit('/').next().unwrap_or_default();
                    found == address || is_backup(name) && address.join(name).as_ref() == Ok(found)
                };
                let buckets = buckets();
                let newest = buckets.list(address, progress)?.into_iter().rfind(|it| is_meant(&it.address));
                let object = newest.ok_or_else(|| none_in(address.to_string()))?;
                (object.address.to_string(), Box::new(buckets.open(&object, progress)?))
            }
        };
        Backup::open(&name, reader, progress).map(|backup| (name, backup))
    }
}

fn buckets() -> Buckets {
    Buckets::any(Access::from_env())
}

fn is_backup(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

fn newest_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.is_dir() {
        return Ok(Some(path.into()));
    }
    let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    Ok(names
        .into_iter()
        .filter(|name| name.to_str().is_some_and(is_backup))
        .max()
        .map(|name| path.join(name)))
}

/// Only its owner can read the file, as with any temporary file.
fn save_file(folder: &Path, path: &Path, backup: &mut impl Read, progress: &Progress) -> Result<()> {
    let create = || {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        tempfile::Builder::new().prefix(PREFIX).suffix(".unfinished").tempfile_in(folder)
    };
    let mut file = create().map_err(|error| {
        Error::BadInput(format!(
            "cannot write to {}: {}; choose another --out",
            folder.display(),
            error.kind()
        ))
    })?;
    let mut out = BufWriter::with_capacity(PIECE_BYTES, &mut file);
    while let copied @ 1.. = io::copy(&mut backup.take(PIECE_BYTES as u64), &mut out).at(folder)? {
        progress.advance(copied)?;
    }
    out.into_inner().map_err(io::Error::from).and_then(|file| file.as_file().sync_all()).at(folder)?;
    file.persist_noclobber(path).map_err(io::Error::from).at(path)?;
    File::open(folder).and_then(|folder| folder.sync_all()).at(folder)
}
