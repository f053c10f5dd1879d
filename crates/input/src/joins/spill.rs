//! Batches that wait for the end of the input: in memory at first, and then in a temporary file.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use groundswell_core::{Error, IoContext, Progress, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Options;
use crate::lock::lock;

const MAX_BYTES_IN_MEMORY: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Spill<Batch> {
    bytes_added: AtomicUsize,
    in_memory: Mutex<Vec<Batch>>,
    /// The file, once it is needed, and the length of each batch in it.
    on_disk: Mutex<(Option<File>, Vec<usize>)>,
}

enum Waiting<Batch> {
    InMemory(Batch),
    Serialised(Vec<u8>),
}

impl<Batch: Serialize + DeserializeOwned + Send> Spill<Batch> {
    /// Adds a batch that takes about `bytes` of memory.
    pub fn add(&self, batch: Batch, bytes: usize, options: &Options) -> Result<()> {
        if self.bytes_added.fetch_add(bytes, Relaxed) + bytes <= MAX_BYTES_IN_MEMORY {
            lock(&self.in_memory).push(batch);
            return Ok(());
        }
        let bytes = postcard::to_stdvec(&batch).map_err(damaged)?;
        let (file, lengths) = &mut *lock(&self.on_disk);
        let file = match file {
            Some(file) => file,
            None => file.insert(options.scratch_file()?),
        };
        lengths.push(bytes.len());
        file.write_all(&bytes).at(options.scratch_folder())
    }

    /// Calls `each` with every batch, from many threads.
    pub fn drain(
        &self,
        options: &Options,
        progress: &Progress,
        each: &(dyn Fn(Batch) -> Result<()> + Sync),
    ) -> Result<()> {
        let in_memory = std::mem::take(&mut *lock(&self.in_memory));
        let (mut file, lengths) = std::mem::take(&mut *lock(&self.on_disk));
        file.iter_mut().try_for_each(File::rewind).at(options.scratch_folder())?;
        let on_disk = lengths.into_iter().map_while(|length| {
            let mut bytes = vec![0; length];
            let read = file.as_mut()?.read_exact(&mut bytes).at(options.scratch_folder());
            Some(read.map(|()| Waiting::Serialised(bytes)))
        });
        let batches = in_memory.into_iter().map(|batch| Ok(Waiting::InMemory(batch))).chain(on_disk);
        batches.par_bridge().try_for_each(|batch| {
            progress.check()?;
            match batch? {
                Waiting::InMemory(batch) => each(batch),
                Waiting::Serialised(bytes) => each(postcard::from_bytes(&bytes).map_err(damaged)?),
            }
        })
    }
}

fn damaged(error: postcard::Error) -> Error {
    Error::Internal(format!("a temporary file of posts is damaged: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_come_back_from_memory_and_from_disk() {
        let (spill, options, drained) = (Spill::default(), Options::default(), Mutex::new(Vec::new()));
        for number in 0..5u32 {
            spill.add(number, MAX_BYTES_IN_MEMORY / 2, &options).unwrap();
        }
        assert_eq!(*lock(&spill.in_memory), [0, 1]);
        let keep = |number| {
            lock(&drained).push(number);
            Ok(())
        };
        spill.drain(&options, &Progress::default(), &keep).unwrap();
        lock(&drained).sort_unstable();
        assert_eq!(*lock(&drained), [0, 1, 2, 3, 4]);
    }
}
