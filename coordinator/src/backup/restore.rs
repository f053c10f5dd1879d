//! Makes a coordinator's folder from a backup.
//!
//! The journal is built in a folder of its own, which is there from the start, and is moved into place last. So a
//! restore that stops early leaves that folder and no journal. No coordinator opens that, and the next restore
//! starts again.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use groundswell_core::{Error, IoContext, Result};

use super::{Backup, FOLDERS};
use crate::disk::{self, SLED_FOLDER, Store};

const RESTORING: &str = "unfinished-restore";

/// Whether a coordinator has kept its data in this folder.
pub fn has_journal(data: &Path) -> bool {
    data.join(SLED_FOLDER).exists()
}

/// Fails if a restore into this folder has not finished.
pub(crate) fn check_not_restoring(data: &Path) -> Result<()> {
    if is_unfinished(data) {
        return Err(Error::BadInput(format!(
            "a restore into {} has not finished; run `groundswell restore` again, or empty the folder",
            data.display()
        )));
    }
    Ok(())
}

/// Writes a backup's data into a folder that is new or empty. It is on disk when this returns, and only its owner can
/// read it.
pub fn restore(backup: &mut Backup, data: &Path) -> Result<()> {
    let data = &std::path::absolute(data).at(data)?;
    create_folder(data)?;
    let lock = File::open(data).at(data)?;
    lock.try_lock().map_err(|_| Error::Taken(format!("another process is writing to {}", data.display())))?;
    if is_unfinished(data) {
        remove_files(data);
    }
    check_empty(data)?;
    create_folder(&data.join(RESTORING))?;
    disk::sync_path(data)?;
    // A coordinator may have started before it could see that folder.
    check_empty(data)?;

    write_files(backup, data).inspect_err(|_| remove_files(data))?;
    let entries = backup.contents.entries.iter().map(|(key, value)| (key.clone(), Some(value.clone())));
    Store::open(&data.join(RESTORING), true)?.write(entries)?;
    let journal = data.join(RESTORING).join(SLED_FOLDER);
    fs::set_permissions(&journal, Permissions::from_mode(0o700)).at(&journal)?;
    fs::rename(&journal, data.join(SLED_FOLDER)).at(data)?;
    disk::remove_folder(&data.join(RESTORING));
    data.ancestors().take(2).try_for_each(disk::sync_path)
}

fn is_unfinished(data: &Path) -> bool {
    data.join(RESTORING).is_dir() && !has_journal(data)
}

/// A new volume has a `lost+found`.
fn check_empty(data: &Path) -> Result<()> {
    let Some(found) =
        disk::names_in(data)?.into_iter().find(|name| name != RESTORING && name != "lost+found")
    else {
        return Ok(());
    };
    let found = if has_journal(data) { "a coordinator's data".into() } else { format!("{found:?}") };
    Err(Error::Taken(format!(
        "{} holds {found}, and a restore replaces nothing; give a new or empty folder",
        data.display()
    )))
}

fn write_files(backup: &mut Backup, data: &Path) -> Result<()> {
    let mut written = BTreeSet::new();
    backup.read_files(|name| {
        let path = data.join(name);
        path.parent().into_iter().try_for_each(create_folder)?;
        written.extend(path.ancestors().take_while(|it| it.starts_with(data)).map(Path::to_owned));
        File::options().write(true).create_new(true).mode(0o600).open(&path).at(&path)
    })?;
    written.iter().try_for_each(|path| disk::sync_path(path))
}

/// Removes what an unfinished restore wrote, and keeps the sign that there was one.
fn remove_files(data: &Path) {
    let folders =
        FOLDERS.iter().map(|folder| data.join(folder)).chain([data.join(RESTORING).join(SLED_FOLDER)]);
    folders.for_each(|folder| disk::remove_folder(&folder));
}

fn create_folder(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).at(folder)
}
