//! A running coordinator's data, as it was at one moment.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use groundswell_core::{IoContext, Micros, Result};
use groundswell_rpc::micros::now;
use tempfile::TempDir;

use super::format::Contents;
use crate::disk::{self, Store};
use crate::{Core, boards};

const PREFIX: &str = "backing-up-";

/// The journal's entries, and links to the files that they name. Dropping it removes the links, which blocks.
pub(crate) struct Snapshot {
    contents: Contents,
    folder: TempDir,
}

impl Snapshot {
    /// Only the queue and the catalog change the journal or remove its files, so both wait while this is taken.
    pub(crate) async fn take(core: &Arc<Core>) -> Result<Self> {
        let (catalog, runtime) = (core.catalog.clone(), tokio::runtime::Handle::current());
        let (data, store) = (core.config.data.clone(), core.jobs.store().clone());
        let take = move |uploads: Vec<String>| {
            runtime.block_on(catalog.call(move |_| Self::take_while_paused(&data, &store, &uploads)))
        };
        core.jobs.while_paused(take).await
    }

    fn take_while_paused(data: &Path, store: &Store, uploads: &[String]) -> Result<Self> {
        let (began, time) = (Instant::now(), now());
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(data).at(data)?;
        let entries = store.entries("").collect::<Result<Vec<_>>>()?;

        let mut links = Links { from: data.into(), to: folder.path().into(), files: Vec::new() };
        links.add("uploads", uploads)?;
        for (key, _) in &entries {
            let folder = match key.split_once('/') {
                Some(("graph", fingerprint)) => format!("graphs/{fingerprint}"),
                Some(("job", id)) => format!("jobs/{id}/results"),
                _ => continue,
            };
            links.add(&folder, &names_if_any(&data.join(&folder))?)?;
        }
        let is_folder = |board: &String| data.join("boards").join(board).is_dir();
        for board in names_if_any(&data.join("boards"))?.into_iter().filter(is_folder) {
            let (folder, before) = (format!("boards/{board}"), links.files.len());
            boards::copy_consistently(&data.join(&folder), |names| {
                links.remove_from(before)?;
                links.add(&folder, names)
            })?;
        }
        tracing::info!(files = links.files.len(), seconds = began.elapsed().as_secs_f64(), "took a snapshot");
        Ok(Self { contents: Contents { time, entries, files: links.files }, folder })
    }

    pub(crate) fn time(&self) -> Micros {
        self.contents.time
    }

    /// The size of what [`Self::write`] writes.
    pub(crate) fn bytes(&self) -> u64 {
        self.contents.backup_bytes()
    }

    pub(crate) fn write(self, out: impl Write) -> Result<()> {
        self.contents.write(self.folder.path(), out)
    }
}

/// Removes what a coordinator that died during a backup left.
pub(crate) fn remove_old_snapshots(data: &Path) -> Result<()> {
    let old = disk::names_in(data)?.into_iter().filter(|name| name.starts_with(PREFIX));
    old.for_each(|name| disk::remove_folder(&data.join(name)));
    Ok(())
}

/// Stored files are replaced or appended to, and never changed in place. So a link and a size keep one as it is now.
struct Links {
    from: PathBuf,
    to: PathBuf,
    files: Vec<(String, u64)>,
}

impl Links {
    /// Links these files of a folder in the order given, and skips any that do not exist.
    fn add(&mut self, folder: &str, names: &[String]) -> Result<()> {
        if !names.is_empty() {
            fs::create_dir_all(self.to.join(folder)).at(&self.to)?;
        }
        for path in names.iter().map(|name| format!("{folder}/{name}")) {
            let (from, to) = (self.from.join(&path), self.to.join(&path));
            // Some network file systems have no hard links.
            match fs::hard_link(&from, &to).or_else(|_| copy_to_new_file(&from, &to)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                kept => self.files.push((path, kept.and_then(|()| to.metadata()).at(from)?.len())),
            }
        }
        Ok(())
    }

    /// Removes all links but the first `count`.
    fn remove_from(&mut self, count: usize) -> Result<()> {
        self.files.drain(count..).try_for_each(|(path, _)| fs::remove_file(self.to.join(&path)).at(path))
    }
}

fn names_if_any(folder: &Path) -> Result<Vec<String>> {
    if folder.is_dir() { disk::names_in(folder) } else { Ok(Vec::new()) }
}

/// `fs::copy` would empty the original if `to` were a link to it.
fn copy_to_new_file(from: &Path, to: &Path) -> io::Result<()> {
    io::copy(&mut File::open(from)?, &mut File::create_new(to)?).map(drop)
}
