//! The record keys of a graph's follows, which are all that a Bluesky unfollow names.
//!
//! Inside the envelope, records.gsr is an array of [`Record`], sorted. A graph without record keys has no
//! such file.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable, cast_slice, try_cast_slice};
use groundswell_core::envelope::{EnvelopeWriter, Format, HEADER_BYTES};
use groundswell_core::{IoContext, Result, UserId};
use groundswell_shard::{Mmap, map_stored_file};

use crate::stored::damaged;

const FILE: &str = "records.gsr";
const FORMAT: Format = Format { name: "table of record keys", magic: *b"GSWRKEYS", version: 1 };

/// A follow and its record key. Version 1 of the file holds this as it lies in memory, so it is frozen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub(crate) follower: UserId,
    pub(crate) followee: UserId,
    pub(crate) key: u64,
}

/// A stored graph's records, mapped into memory.
pub(crate) struct StoredRecords {
    map: Mmap,
    bytes: usize,
}

impl StoredRecords {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let map = File::open(&path).and_then(|file| map_stored_file(&file));
        let map = map.map_err(|error| damaged(&path, error))?;
        let opened =
            FORMAT.open(&map, &[(1, |body| try_cast_slice::<_, Record>(body).ok().map(size_of_val))]);
        Ok(Self { bytes: opened.map_err(|error| damaged(&path, error))?.contents, map })
    }

    /// The records of some followers.
    pub(crate) fn of(&self, followers: Range<UserId>) -> &[Record] {
        let all: &[Record] = cast_slice(&self.map[HEADER_BYTES..][..self.bytes]);
        let start_of = |user| all.partition_point(|record| record.follower < user);
        &all[start_of(followers.start)..start_of(followers.end)]
    }
}

/// Writes the records of a new graph, which come in order. The file is made when the first arrives.
pub(crate) struct RecordWriter {
    path: PathBuf,
    file: Option<(File, EnvelopeWriter)>,
    pub(crate) count: u64,
}

impl RecordWriter {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE), file: None, count: 0 }
    }

    pub(crate) fn append(&mut self, records: &[Record]) -> Result<()> {
        if self.file.is_none() && !records.is_empty() {
            let file = File::create(&self.path).at(&self.path)?;
            let envelope = FORMAT.begin(&file).at(&self.path)?;
            self.file = Some((file, envelope));
        }
        self.count += records.len() as u64;
        let Some((file, envelope)) = &mut self.file else { return Ok(()) };
        envelope.append(file, cast_slice(records)).at(&self.path)
    }

    /// Returns the file's checksum, if there is a file.
    pub(crate) fn finish(self) -> Result<Option<u64>> {
        self.file.map(|(file, envelope)| envelope.finish(file)).transpose().at(&self.path)
    }
}
