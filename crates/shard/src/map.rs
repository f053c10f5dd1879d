//! Maps a shard file into memory. This is the workspace's one use of a memory map.

use std::fs::File;
use std::io;

use memmap2::Mmap;

/// Maps `file`, so that a graph larger than memory is paged in as it is asked about.
#[allow(unsafe_code)]
pub(crate) fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a map is unsound if the file changes under it. Groundswell renames a shard file into
    // place once it is complete and never opens it for writing again. Against damage from outside,
    // every index taken from the map is bounds-checked, and `Shard::is_unchanged` discards the answer.
    unsafe { Mmap::map(file) }
}
