//! The file of a backup, which is written and read as a stream.
//!
//! ```text
//! an envelope whose body is the length of the contents (u64) | contents | each file that they list
//! ```
//!
//! The contents and each file are followed by their XXH3-64. The length of everything is known from the start, so a
//! backup that was cut short anywhere is refused.

use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path};

use groundswell_core::envelope::{Format, HEADER_BYTES, Refusal};
use groundswell_core::{Error, IoContext, Micros, Progress, Result, Unit};
use groundswell_rpc::PIECE_BYTES;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::FOLDERS;

const FORMAT: Format = Format { name: "backup", magic: *b"GSWBAKUP", version: 1 };
const NUMBER_BYTES: u64 = size_of::<u64>() as u64;
const ENVELOPE_BYTES: u64 = HEADER_BYTES as u64 + 2 * NUMBER_BYTES;

/// What a backup holds. This is stored with postcard, so it is frozen for version 1.
#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    pub time: Micros,
    /// The keys and values of the journal and the catalog.
    pub entries: Vec<(String, Vec<u8>)>,
    /// Each file's path below the coordinator's folder, and its size.
    pub files: Vec<(String, u64)>,
}

impl Contents {
    /// The size of the whole backup.
    pub fn backup_bytes(&self) -> u64 {
        let own = postcard::serialize_with_flavor(self, postcard::ser_flavors::Size::default());
        let parts = self.files.iter().map(|(_, bytes)| *bytes).chain([own.unwrap_or_default() as u64]);
        parts.fold(ENVELOPE_BYTES, |sum, bytes| sum.saturating_add(bytes).saturating_add(NUMBER_BYTES))
    }

    /// Writes the backup, with the files from below `folder`.
    pub fn write(&self, folder: &Path, out: impl Write) -> Result<()> {
        let mut out = BufWriter::with_capacity(PIECE_BYTES, out);
        let contents = postcard::to_stdvec(self).map_err(|error| Error::Internal(error.to_string()))?;
        let length = contents.len() as u64;
        FORMAT.write(&mut out, &[&length.to_le_bytes()]).at(folder)?;
        write_part(&contents[..], length, &mut out).at(folder)?;
        for (name, bytes) in &self.files {
            let file = std::fs::File::open(folder.join(name));
            file.and_then(|file| write_part(file, *bytes, &mut out)).at(name)?;
        }
        out.flush().at(folder)
    }

    /// Whether each file lies in one of a coordinator's folders.
    fn has_only_own_paths(&self) -> bool {
        self.files.iter().map(|(name, _)| Path::new(name)).all(|path| {
            path.parent().is_some_and(|parent| FOLDERS.iter().any(|folder| parent.starts_with(folder)))
                && path.components().all(|part| matches!(part, Component::Normal(_)))
        })
    }
}

/// A backup whose contents have been read, and whose files are still to come.
pub struct Backup {
    pub(super) contents: Contents,
    parts: PartReader,
}

impl Backup {
    /// Reads the start of a backup. `name` is what messages call it.
    pub fn open(name: &str, reader: Box<dyn Read + Send>, progress: &Progress) -> Result<Self> {
        let mut parts = PartReader { name: name.into(), reader, progress: progress.clone() };
        let mut envelope = Vec::new();
        parts.reader.by_ref().take(ENVELOPE_BYTES).read_to_end(&mut envelope).reading(name)?;
        let read_length = |body: &[u8]| Some(u64::from_le_bytes(body.try_into().ok()?));
        let length = FORMAT.open(&envelope, &[(1, read_length)]).map_err(|it| parts.refuse(it))?.contents;
        let mut contents = Vec::new();
        parts.read("its list of contents", length, |piece| contents.write_all(piece).at(name))?;
        let contents = postcard::from_bytes(&contents).ok().filter(Contents::has_only_own_paths);
        let contents = contents.ok_or_else(|| parts.refuse(Refusal::Malformed(FORMAT.name)))?;
        Ok(Self { contents, parts })
    }

    /// When it was taken.
    pub fn time(&self) -> Micros {
        self.contents.time
    }

    /// How many named graphs it has.
    pub fn graphs(&self) -> usize {
        self.contents.entries.iter().filter(|(key, _)| key.starts_with("name/")).count()
    }

    /// How many jobs it has.
    pub fn jobs(&self) -> usize {
        self.contents.entries.iter().filter(|(key, _)| key.starts_with("job/")).count()
    }

    /// How many boards it has.
    pub fn boards(&self) -> usize {
        let boards =
            self.contents.files.iter().filter_map(|(name, _)| name.strip_prefix("boards/")?.split_once('/'));
        std::collections::HashSet::<_>::from_iter(boards.map(|(board, _)| board)).len()
    }

    /// Reads the rest, and fails unless all of it is there and matches its checksums.
    pub fn check(&mut self) -> Result<()> {
        self.read_files(|_| Ok(io::sink()))
    }

    /// Reads and checks the rest, and gives each file's bytes to the writer that `create` makes for its path.
    pub(super) fn read_files<Out: Write>(
        &mut self,
        mut create: impl FnMut(&str) -> Result<Out>,
    ) -> Result<()> {
        let Self { contents, parts } = self;
        parts.progress.begin("reading the backup", Unit::Bytes, Some(contents.backup_bytes()));
        for (name, bytes) in &contents.files {
            let mut out = create(name)?;
            parts.read(name, *bytes, |piece| out.write_all(piece).at(name))?;
        }
        match parts.reader.read(&mut [0]).reading(&parts.name)? {
            0 => Ok(()),
            _ => Err(parts.refuse("this backup is damaged: there are bytes after its end")),
        }
    }
}

/// Reads the parts of a backup, each of which is followed by its checksum.
struct PartReader {
    name: String,
    reader: Box<dyn Read + Send>,
    progress: Progress,
}

impl PartReader {
    /// Gives the next part to `take`, a piece at a time, and then compares it with its checksum.
    fn read(&mut self, part: &str, bytes: u64, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut hasher, mut buffer) = (Xxh3::new(), Vec::new());
        for length in piece_lengths(bytes) {
            buffer.resize(length, 0);
            self.fill(&mut buffer)?;
            hasher.update(&buffer);
            take(&buffer)?;
        }
        let mut checksum = [0; NUMBER_BYTES as usize];
        self.fill(&mut checksum)?;
        if u64::from_le_bytes(checksum) != hasher.digest() {
            return Err(self.refuse(format!("this backup is damaged: {part} does not match its checksum")));
        }
        Ok(())
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<()> {
        match self.reader.read_exact(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.refuse("this backup is incomplete: it ends too early"))
            }
            read => read.reading(&self.name).and_then(|()| self.progress.advance(buffer.len() as u64)),
        }
    }

    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::BadInput(format!("{}: {cause}", self.name))
    }
}

/// Writes the first `bytes` of a file, which may have grown since, and their checksum.
fn write_part(mut part: impl Read, bytes: u64, out: &mut impl Write) -> io::Result<()> {
    let (mut hasher, mut buffer) = (Xxh3::new(), Vec::new());
    for length in piece_lengths(bytes) {
        buffer.resize(length, 0);
        part.read_exact(&mut buffer)?;
        hasher.update(&buffer);
        out.write_all(&buffer)?;
    }
    out.write_all(&hasher.digest().to_le_bytes())
}

fn piece_lengths(bytes: u64) -> impl Iterator<Item = usize> {
    (0..bytes).step_by(PIECE_BYTES).map(move |start| (bytes - start).min(PIECE_BYTES as u64) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backup_of(path: &str) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data");
        std::fs::create_dir_all(data.join("uploads")).unwrap();
        std::fs::write(data.join(path), "a file that has grown").unwrap();
        let contents =
            Contents { time: 1, entries: vec![("key".into(), vec![2])], files: vec![(path.into(), 6)] };
        let mut backup = Vec::new();
        contents.write(&data, &mut backup).unwrap();
        assert_eq!(backup.len() as u64, contents.backup_bytes());
        backup
    }

    fn is_refused(backup: Vec<u8>) -> bool {
        let opened = Backup::open("test", Box::new(io::Cursor::new(backup)), &Progress::default());
        matches!(opened.and_then(|mut backup| backup.check()), Err(Error::BadInput(_)))
    }

    #[test]
    fn any_flipped_missing_or_added_byte_is_refused() {
        let backup = backup_of("uploads/a");
        assert!(!is_refused(backup.clone()));
        for at in 0..backup.len() {
            let mut flipped = backup.clone();
            flipped[at] ^= 1;
            assert!(is_refused(flipped) && is_refused(backup[..at].to_vec()), "at byte {at}");
        }
        assert!(is_refused([backup, vec![0]].concat()));
    }

    #[test]
    fn a_path_outside_the_folders_is_refused() {
        for path in ["../outside", "uploads/../../outside", "journal", "boards"] {
            assert!(is_refused(backup_of(path)), "{path}");
        }
    }
}
