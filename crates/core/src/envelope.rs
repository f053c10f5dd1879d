//! The wrapping of every binary file that Groundswell stores.
//!
//! ```text
//! magic (8 bytes) | format version (u64) | body | XXH3-64 of all before it (u64)
//! ```
//!
//! Numbers are little-endian. The body starts at byte 16, so the arrays of a mapped file are aligned.
//!
//! A body is reached only through a [`Reader`] that is listed for its version, so no loader can take one
//! version for another. postcard stores no field names: a type that it stores is frozen for its version.
//! To change one, keep the old type and its reader, and add a version with a reader of its own.

use std::io::{self, BufWriter, Write};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Where the body starts.
pub const HEADER_BYTES: usize = 16;

/// A kind of stored file, at the version that this release writes.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What a message calls such a file, such as "model".
    pub name: &'static str,
    /// The file's first bytes.
    pub magic: [u8; 8],
    /// The version written.
    pub version: u64,
}

/// Decodes the body of one version, or gives nothing if it does not have that version's layout.
pub type Reader<T> = fn(&[u8]) -> Option<T>;

/// A file that passed its checks.
#[derive(Debug)]
pub struct Opened<T> {
    /// What its reader made of it.
    pub contents: T,
    /// The checksum of the whole file.
    pub checksum: u64,
}

/// Why a file cannot be opened.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The magic is another's.
    #[error("this is not a Groundswell {0}")]
    Foreign(&'static str),
    /// A later release wrote it.
    #[error("this {0} has format version {1}, from a later release; upgrade Groundswell")]
    TooNew(&'static str, u64),
    /// No release wrote that version.
    #[error("this {0} has format version {1}, which Groundswell does not know")]
    UnknownVersion(&'static str, u64),
    /// It matches its checksum, but not the layout of its version.
    #[error("this {0} is damaged: its parts do not fit together")]
    Malformed(&'static str),
    /// It was cut short or changed.
    #[error("this {0} is damaged: it does not match its checksum")]
    Damaged(&'static str),
}

/// Picks what is listed for a stored version, or refuses that version. Stored data without an envelope,
/// such as JSON, calls this itself. `name` is what a message calls the data.
pub fn for_version<T: Copy>(name: &'static str, version: u64, known: &[(u64, T)]) -> Result<T, Refusal> {
    match known.iter().find(|(known, _)| *known == version) {
        Some(&(_, found)) => Ok(found),
        None if known.iter().all(|(known, _)| *known < version) => Err(Refusal::TooNew(name, version)),
        None => Err(Refusal::UnknownVersion(name, version)),
    }
}

/// A file that is being written, to the writer that each call is given.
pub struct EnvelopeWriter(Xxh3);

impl EnvelopeWriter {
    /// Writes more of the body.
    pub fn append(&mut self, mut out: impl Write, part: &[u8]) -> io::Result<()> {
        self.0.update(part);
        out.write_all(part)
    }

    /// Writes the checksum, and returns it.
    pub fn finish(self, mut out: impl Write) -> io::Result<u64> {
        let checksum = self.0.digest();
        out.write_all(&checksum.to_le_bytes()).map(|()| checksum)
    }
}

/// The body of a file, as a writer.
pub struct Body<Out> {
    file: EnvelopeWriter,
    out: Out,
    failure: Option<io::Error>,
}

impl<Out: Write> Write for Body<Out> {
    fn write(&mut self, part: &[u8]) -> io::Result<usize> {
        let written = self.file.append(&mut self.out, part);
        written.map(|()| part.len()).map_err(|error| self.failure.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Format {
    /// Writes a file whose body is `parts` joined, and returns its checksum.
    pub fn write(&self, mut out: impl Write, parts: &[&[u8]]) -> io::Result<u64> {
        let mut file = self.begin(&mut out)?;
        parts.iter().try_for_each(|part| file.append(&mut out, part))?;
        file.finish(out)
    }

    /// Writes a file whose body is all that `write_body` writes.
    pub fn write_with<Out: Write>(
        &self,
        mut out: Out,
        write_body: impl FnOnce(&mut BufWriter<Body<Out>>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut body =
            BufWriter::with_capacity(1 << 16, Body { file: self.begin(&mut out)?, out, failure: None });
        // A serialiser may replace the error of its writer, which tells a full disk from other failures.
        write_body(&mut body).map_err(|error| body.get_mut().failure.take().unwrap_or(error))?;
        let Body { file, out, .. } = body.into_inner()?;
        file.finish(out).map(drop)
    }

    /// Starts a file whose body comes a part at a time.
    pub fn begin(&self, mut out: impl Write) -> io::Result<EnvelopeWriter> {
        let mut file = EnvelopeWriter(Xxh3::new());
        file.append(&mut out, &self.magic)?;
        file.append(out, &self.version.to_le_bytes()).map(|()| file)
    }

    /// Checks a file's magic and checksum, and decodes its body with the reader for its version.
    pub fn open<T>(&self, file: &[u8], readers: &[(u64, Reader<T>)]) -> Result<Opened<T>, Refusal> {
        if !file.starts_with(&self.magic) {
            return Err(Refusal::Foreign(self.name));
        }
        let damaged = || Refusal::Damaged(self.name);
        let (covered, checksum) = file.split_last_chunk().ok_or_else(damaged)?;
        let checksum = u64::from_le_bytes(*checksum);
        let after_magic = covered.get(self.magic.len()..).filter(|_| xxh3_64(covered) == checksum);
        let (version, body) = after_magic.and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let read = for_version(self.name, u64::from_le_bytes(*version), readers)?;
        Ok(Opened { contents: read(body).ok_or(Refusal::Malformed(self.name))?, checksum })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: Format = Format { name: "note", magic: *b"GSW-NOTE", version: 1 };

    fn open(file: &[u8]) -> Result<Vec<u8>, Refusal> {
        let readers: [(u64, Reader<Vec<u8>>); 3] =
            [(1, |body| Some(body.to_vec())), (3, |body| Some(body.to_ascii_uppercase())), (4, |_| None)];
        NOTE.open(file, &readers).map(|opened| opened.contents)
    }

    fn written(format: Format) -> Vec<u8> {
        let mut file = Vec::new();
        format.write(&mut file, &[b"two ", b"parts"]).unwrap();
        file
    }

    #[test]
    fn the_body_comes_back_whole() {
        assert_eq!(open(&written(NOTE)).unwrap(), b"two parts");
    }

    #[test]
    fn any_flipped_or_missing_byte_is_refused() {
        let file = written(NOTE);
        for at in 0..file.len() {
            let mut flipped = file.clone();
            flipped[at] ^= 1;
            assert!(open(&flipped).is_err());
            assert!(open(&file[..at]).is_err());
        }
    }

    #[test]
    fn each_version_goes_to_its_own_reader_or_is_refused() {
        let opened = |version| open(&written(Format { version, ..NOTE }));
        assert_eq!(opened(0), Err(Refusal::UnknownVersion("note", 0)));
        assert_eq!(opened(2), Err(Refusal::UnknownVersion("note", 2)));
        assert_eq!(opened(3).unwrap(), b"TWO PARTS");
        assert_eq!(opened(4), Err(Refusal::Malformed("note")));
        assert_eq!(opened(5), Err(Refusal::TooNew("note", 5)));
    }
}
