//! The checksum by which a made-up file is recognised later.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;

/// A writer that hashes what passes through it.
pub struct Checksummed {
    out: Box<dyn Write + Send>,
    hasher: Xxh3,
}

impl Checksummed {
    /// Wraps a writer.
    pub fn new(out: Box<dyn Write + Send>) -> Self {
        Self { out, hasher: Xxh3::new() }
    }

    /// The XXH3 hash of what has been written.
    pub fn checksum(&self) -> u64 {
        self.hasher.digest()
    }
}

impl Write for Checksummed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&written| self.hasher.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
