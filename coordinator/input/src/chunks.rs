//! Cuts a stream into chunks of whole records, which threads can parse side by side.

use std::io::{ErrorKind, Read};

use groundswell_core::{Error, IoContext, Result};

use crate::source::Reader;

/// Small enough for a chunk and its batch to stay in a core's cache.
const CHUNK_BYTES: usize = 128 << 10;
const LONGEST_RECORD: usize = 64 << 20;

/// Whole records.
#[derive(Default)]
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    pub number: u64,
    pub lines_before: u64,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

pub(crate) struct Chunks {
    name: String,
    reader: Reader,
    /// Bytes read but not yet handed out.
    pending: Vec<u8>,
    pub ended: bool,
    /// Whether to hand out records as they arrive, rather than wait for a full chunk.
    eager: bool,
    number: u64,
    lines: u64,
}

impl Chunks {
    pub fn new(name: String, reader: Reader, eager: bool) -> Self {
        Self { name, reader, pending: Vec::new(), ended: false, eager, number: 0, lines: 0 }
    }

    /// The first whole lines, left to be read again.
    pub fn head(&mut self) -> Result<&[u8]> {
        let mut chunk = Chunk::default();
        self.next(&mut chunk, |text| memchr::memrchr(b'\n', text).map(|end| end + 1))?;
        self.pending.splice(..0, chunk.text().iter().copied());
        self.lines = 0;
        Ok(&self.pending[..chunk.length])
    }

    pub fn skip(&mut self, length: usize) {
        self.lines += count_lines(&self.pending[..length]);
        self.pending.drain(..length);
    }

    /// Fills `chunk`, unless the stream has ended. `cut` finds the end of a text's last whole record.
    pub fn next(&mut self, chunk: &mut Chunk, cut: impl Fn(&[u8]) -> Option<usize>) -> Result<bool> {
        let buffer = &mut chunk.buffer;
        let mut filled = self.pending.len();
        buffer.resize(CHUNK_BYTES.max(filled), 0);
        buffer[..filled].copy_from_slice(&self.pending);
        chunk.length = loop {
            if self.ended {
                break filled;
            }
            if (self.eager || filled == buffer.len())
                && let Some(end) = cut(&buffer[..filled])
            {
                break end;
            }
            if filled >= LONGEST_RECORD {
                let place = format!("{}, line {}", self.name, self.lines + 1);
                return Err(Error::BadInput(format!("{place}: a row is longer than the limit of 64 MiB")));
            }
            if filled == buffer.len() {
                buffer.resize(filled * 2, 0);
            }
            match self.reader.read(&mut buffer[filled..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => {
                    let length = result.reading(&self.name)?;
                    self.ended = length == 0;
                    filled += length;
                }
            }
        };
        self.pending.clear();
        self.pending.extend_from_slice(&buffer[chunk.length..filled]);
        (chunk.number, chunk.lines_before) = (self.number, self.lines);
        self.number += 1;
        self.lines += count_lines(chunk.text());
        Ok(chunk.length > 0)
    }
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
