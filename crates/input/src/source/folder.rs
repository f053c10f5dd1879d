//! The data files in a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use groundswell_core::{IoContext, Result};

/// Whether a file or a folder of this name is hidden, or is a marker such as `_SUCCESS`.
pub(super) fn is_hidden(name: &[u8]) -> bool {
    matches!(name, [b'.' | b'_', ..] | b"Thumbs.db" | b"desktop.ini")
}

/// A file itself, or a folder's files at any depth in sorted order, without hidden files and markers
/// such as `_SUCCESS`.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    permitted_files_under(path, &|_| Ok(()))
}

/// The same, asking `permit` about each file and folder before looking at it.
pub fn permitted_files_under(path: &Path, permit: &dyn Fn(&Path) -> Result<()>) -> Result<Vec<PathBuf>> {
    permit(path)?;
    if !fs::metadata(path).reading(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>).reading(path)?;
    entries.retain(|entry| !is_hidden(entry.file_name().as_encoded_bytes()));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        files.extend(permitted_files_under(&entry.path(), permit)?);
    }
    Ok(files)
}
