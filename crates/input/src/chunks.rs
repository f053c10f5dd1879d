//! Cuts a stream into chunks of whole records, which threads can parse side by side.

use groundswell_core::{Error, Result};

use crate::source::{Reader, read_some};

/// Small enough for a chunk and its batch to stay in a core's cache.
const CHUNK_BYTES: usize = 128 << 10;
const FIRST_HEAD_BYTES: usize = 16 << 10;
const MAX_RECORD_BYTES: usize = 64 << 20;

/// Whole records.
#[derive(Default)]
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    pub number: u64,
    lines_before: u64,
}

impl Chunk {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// The line of the file that the byte at `offset` is on.
    pub fn line_at(&self, offset: usize) -> u64 {
        self.lines_before + count_lines(&self.text()[..offset]) + 1
    }
}

/// The start of a stream, from which its layout is recognised.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    pub text: &'a [u8],
    /// Whether nothing follows.
    pub is_all: bool,
    /// Whether it is a live stream, whose next bytes may take a long time.
    pub is_live: bool,
}

impl<'a> Head<'a> {
    /// The text without a last line that may be unfinished.
    pub fn whole_lines(&self) -> &'a [u8] {
        if self.is_all { self.text } else { &self.text[..after_last_line(self.text).unwrap_or(0)] }
    }

    /// Whether it is worth waiting for more to settle how times are written.
    pub fn can_grow(&self) -> bool {
        !self.is_all && !self.is_live && self.text.len() < MAX_RECORD_BYTES / 2
    }
}

pub(crate) struct Chunks {
    name: String,
    reader: Reader,
    /// Bytes that were read, of which those from `handed_out` on are still to be handed out.
    pending: Vec<u8>,
    handed_out: usize,
    ended: bool,
    /// Whether to hand out records as they arrive, rather than wait for a full chunk.
    is_live: bool,
    /// Whether lines end in a carriage return alone.
    has_cr_line_ends: bool,
    number: u64,
    lines: u64,
    /// The last byte handed out that is not white space.
    pub last_byte: u8,
}

impl Chunks {
    pub fn new(name: String, reader: Reader, is_live: bool) -> Self {
        Self {
            name,
            reader,
            pending: Vec::new(),
            handed_out: 0,
            ended: false,
            is_live,
            has_cr_line_ends: false,
            number: 0,
            lines: 0,
            last_byte: 0,
        }
    }

    pub fn head(&self) -> Head<'_> {
        Head { text: &self.pending, is_all: self.ended, is_live: self.is_live }
    }

    /// Doubles the head, or adds what has arrived of a live stream.
    pub fn grow_head(&mut self) -> Result<()> {
        let mut head = std::mem::take(&mut self.pending);
        let mut filled = head.len();
        self.check_length(filled)?;
        head.resize(FIRST_HEAD_BYTES.max(filled * 2), 0);
        while !self.ended && filled < head.len() {
            let arrived = filled..filled + self.read(&mut head[filled..])?;
            filled = arrived.end;
            // Whether a carriage return ends a line by itself is known only once another byte follows it.
            let have_next_byte = &head[arrived.start.saturating_sub(1)..filled.saturating_sub(1)];
            if self.is_live && (head[arrived].contains(&b'\n') || have_next_byte.contains(&b'\r')) {
                break;
            }
        }
        head.truncate(filled);
        if memchr::memchr(b'\n', &head).is_none() && head[..filled.saturating_sub(1)].contains(&b'\r') {
            self.has_cr_line_ends = true;
            convert_line_ends(&mut head);
        }
        self.pending = head;
        Ok(())
    }

    /// Passes over the start of the head.
    pub fn skip(&mut self, length: usize) {
        self.lines = count_lines(&self.pending[..length]);
        self.handed_out = length;
    }

    /// Hands out nothing more.
    pub fn stop(&mut self) {
        self.ended = true;
        self.handed_out = self.pending.len();
    }

    /// Whether what is left is known to fit one chunk.
    pub fn is_short(&self) -> bool {
        self.ended && self.pending.len() <= CHUNK_BYTES
    }

    /// Fills `chunk`, unless the stream has ended. `find_end` finds the end of a text's last whole record.
    pub fn next(&mut self, chunk: &mut Chunk, find_end: impl Fn(&[u8]) -> Option<usize>) -> Result<bool> {
        (chunk.number, chunk.lines_before) = (self.number, self.lines);
        // After a failure the stream may stand in the middle of a record.
        self.fill(chunk, find_end).inspect_err(|_| self.stop())
    }

    fn fill(&mut self, chunk: &mut Chunk, find_end: impl Fn(&[u8]) -> Option<usize>) -> Result<bool> {
        let buffer = &mut chunk.buffer;
        let (mut filled, mut wanted) = (0, CHUNK_BYTES);
        chunk.length = loop {
            if buffer.len() < wanted {
                buffer.resize(wanted, 0);
            }
            let arrived = filled..filled + self.take(&mut buffer[filled..wanted])?;
            filled = arrived.end;
            if arrived.is_empty() {
                break filled;
            }
            let may_be_whole =
                filled == wanted || self.is_live && memchr::memchr2(b'\n', b'}', &buffer[arrived]).is_some();
            if may_be_whole && let Some(end) = find_end(&buffer[..filled]) {
                break end;
            }
            if filled == wanted {
                self.check_length(filled)?;
                wanted *= 2;
            }
        };
        let unused = &buffer[chunk.length..filled];
        if self.handed_out < self.pending.len() {
            self.handed_out -= unused.len();
        } else {
            self.pending.clear();
            self.pending.extend_from_slice(unused);
            self.handed_out = 0;
        }
        self.number += 1;
        self.lines += count_lines(chunk.text());
        self.last_byte = chunk.text().trim_ascii_end().last().copied().unwrap_or(self.last_byte);
        Ok(chunk.length > 0)
    }

    /// Moves pending bytes into `buffer`, or else new ones.
    fn take(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let pending = &self.pending[self.handed_out..];
        if pending.is_empty() {
            return self.read(buffer);
        }
        let length = pending.len().min(buffer.len());
        buffer[..length].copy_from_slice(&pending[..length]);
        self.handed_out += length;
        Ok(length)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let length = if self.ended { 0 } else { read_some(&mut self.reader, buffer, &self.name)? };
        self.ended = length == 0;
        if self.has_cr_line_ends {
            convert_line_ends(&mut buffer[..length]);
        }
        Ok(length)
    }

    fn check_length(&self, length: usize) -> Result<()> {
        if length < MAX_RECORD_BYTES {
            return Ok(());
        }
        Err(Error::BadInput(format!(
            "{}, line {}: a record is longer than the limit of {} MiB; look there for a quote or a brace that is \
             never closed",
            self.name,
            self.lines + 1,
            MAX_RECORD_BYTES >> 20
        )))
    }
}

fn convert_line_ends(text: &mut [u8]) {
    text.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// The offset after the line that `start` is on.
pub(crate) fn line_end(text: &[u8], start: usize) -> usize {
    memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1)
}

pub(crate) fn after_last_line(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|end| end + 1)
}

/// The lines that are not blank, trimmed at their ends, each with where it starts.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    memchr::memchr_iter(b'\n', text).chain([text.len()]).filter_map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        Some((start, text[start..end].trim_ascii_end())).filter(|(_, line)| !line.is_empty())
    })
}
