//! The wrapping of every binary file that Groundswell stores.
//!
//! ```text
//! magic (8 bytes) | format version (u64) | body | XXH3-64 of all before it (u64)
//! ```
//!
//! Numbers are little-endian. The body starts at byte 16, so the arrays of a mapped file are aligned.

use std::io::{self, Write};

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
    /// The version written, and the newest one read.
    pub version: u64,
}

/// The contents of a file that passed its checks.
#[derive(Debug)]
pub struct Opened<'a> {
    /// The version that it was written in.
    pub version: u64,
    /// What was wrapped.
    pub body: &'a [u8],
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
    /// It was cut short or changed.
    #[error("this {0} is damaged: it does not match its checksum")]
    Damaged(&'static str),
}

/// A file that is being written, to wherever each call is told.
pub struct Unfinished(Xxh3);

impl Unfinished {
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

impl Format {
    /// Writes a file whose body is `parts` joined, and returns its checksum.
    pub fn write(&self, mut out: impl Write, parts: &[&[u8]]) -> io::Result<u64> {
        let mut file = self.begin(&mut out)?;
        parts.iter().try_for_each(|part| file.append(&mut out, part))?;
        file.finish(out)
    }

    /// Starts a file whose body comes a part at a time.
    pub fn begin(&self, mut out: impl Write) -> io::Result<Unfinished> {
        let mut file = Unfinished(Xxh3::new());
        file.append(&mut out, &self.magic)?;
        file.append(out, &self.version.to_le_bytes()).map(|()| file)
    }

    /// Checks a file's magic, checksum and version.
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<Opened<'a>, Refusal> {
        if !file.starts_with(&self.magic) {
            return Err(Refusal::Foreign(self.name));
        }
        let damaged = || Refusal::Damaged(self.name);
        let (covered, checksum) = file.split_last_chunk().ok_or_else(damaged)?;
        let checksum = u64::from_le_bytes(*checksum);
        let after_magic = covered.get(self.magic.len()..).filter(|_| xxh3_64(covered) == checksum);
        let (version, body) = after_magic.and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        match u64::from_le_bytes(*version) {
            version if version > self.version => Err(Refusal::TooNew(self.name, version)),
            version => Ok(Opened { version, body, checksum }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: Format = Format { name: "note", magic: *b"GSW-NOTE", version: 1 };

    fn written(format: Format) -> Vec<u8> {
        let mut file = Vec::new();
        format.write(&mut file, &[b"two ", b"parts"]).unwrap();
        file
    }

    #[test]
    fn the_body_comes_back_whole() {
        assert_eq!(NOTE.open(&written(NOTE)).unwrap().body, b"two parts");
    }

    #[test]
    fn any_flipped_or_missing_byte_is_refused() {
        let file = written(NOTE);
        for at in 0..file.len() {
            let mut flipped = file.clone();
            flipped[at] ^= 1;
            assert!(NOTE.open(&flipped).is_err());
            assert!(NOTE.open(&file[..at]).is_err());
        }
    }

    #[test]
    fn a_later_version_is_named() {
        let later = written(Format { version: 2, ..NOTE });
        assert_eq!(NOTE.open(&later).unwrap_err(), Refusal::TooNew("note", 2));
    }
}
