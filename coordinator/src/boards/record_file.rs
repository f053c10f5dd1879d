//! A file that records are appended to. Each is its length (u64, little-endian) and then an envelope.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use groundswell_core::envelope::{Format, Reader, Refusal};
use groundswell_core::{Error, IoContext, Result};

use crate::disk::sync_path;

const LENGTH_BYTES: u64 = size_of::<u64>() as u64;

pub(super) struct RecordFile {
    file: File,
    path: PathBuf,
    format: Format,
    pub bytes: u64,
}

impl RecordFile {
    /// Opens or creates the file, and shows each record to `visit`. A last record that a crash left unfinished was
    /// never acknowledged, and is cut off.
    pub fn open<T>(
        path: &Path,
        format: Format,
        readers: &[(u64, Reader<T>)],
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).mode(0o600).open(path).at(path)?;
        // The process that wrote it may have died before it synced what is about to be relied on.
        file.sync_all().at(path)?;
        path.parent().into_iter().try_for_each(sync_path)?;
        let (size, mut bytes, mut record) = (file.metadata().at(path)?.len(), 0, Vec::new());
        let mut records = BufReader::new(&file);
        while let Some(rest) = (size - bytes).checked_sub(LENGTH_BYTES) {
            let mut length = [0; LENGTH_BYTES as usize];
            records.read_exact(&mut length).at(path)?;
            let length = u64::from_le_bytes(length);
            if length == 0 || length > rest {
                break;
            }
            record.resize(length as usize, 0);
            records.read_exact(&mut record).at(path)?;
            match format.open(&record, readers) {
                Ok(opened) => visit(opened.contents)?,
                Err(Refusal::Damaged(_) | Refusal::Foreign(_)) if length == rest => break,
                Err(refusal) => {
                    return Err(Error::BadInput(format!("{}, at byte {bytes}: {refusal}", path.display())));
                }
            }
            bytes += LENGTH_BYTES + length;
        }
        if bytes < size {
            tracing::warn!(file = %path.display(), bytes = size - bytes, "cutting off an unfinished record");
            file.set_len(bytes).at(path)?;
        }
        Ok(Self { file, path: path.into(), format, bytes })
    }

    /// Appends records, and returns once they are on disk. After a failure the file must be opened again.
    pub fn append(&mut self, bodies: impl IntoIterator<Item = Vec<u8>>) -> Result<()> {
        let mut records = Vec::new();
        for body in bodies {
            let start = records.len() + LENGTH_BYTES as usize;
            records.resize(start, 0);
            self.format.write(&mut records, &[&body]).at(&self.path)?;
            let length = (records.len() - start) as u64;
            records[start - LENGTH_BYTES as usize..start].copy_from_slice(&length.to_le_bytes());
        }
        if !records.is_empty() {
            self.file.write_all(&records).and_then(|()| self.file.sync_data()).at(&self.path)?;
            self.bytes += records.len() as u64;
        }
        Ok(())
    }
}
