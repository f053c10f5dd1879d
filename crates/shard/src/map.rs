//! Maps a file of a stored graph into memory. This is the workspace's one use of a memory map.

use std::fs::File;
use std::io;

use memmap2::Mmap;

/// Maps `file`, so that a graph larger than memory is paged in as it is asked about. It must be
/// a file of a stored graph.
#[allow(unsafe_code)]
pub fn map_stored_file(file: &File) -> io::Result<Mmap> {
    // SAFETY: a map is unsound if the file changes under it. Groundswell renames a graph's file into
    // place once it is complete and never opens it for writing again. Against damage from outside,
    // every index taken from the map is bounds-checked, and `Shard::is_unchanged` discards the answer.
    unsafe { Mmap::map(file) }
}
