//! A temporary file of batches.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Mutex;

use groundswell_core::{Error, IoContext, Progress, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Options;
use crate::lock::lock;

/// Batches that wait on disk. The file is made only when the first arrives.
#[derive(Default)]
pub(super) struct SpillFile(Mutex<(Option<File>, Vec<usize>)>);

impl SpillFile {
    pub fn add(&self, batch: &impl Serialize, options: &Options) -> Result<()> {
        let bytes = postcard::to_stdvec(batch).map_err(damaged)?;
        let (file, lengths) = &mut *lock(&self.0);
        let file = match file {
            Some(file) => file,
            None => file.insert(options.scratch_file()?),
        };
        lengths.push(bytes.len());
        file.write_all(&bytes).at(options.scratch_folder())
    }

    /// Calls `each` with every batch, from many threads, and sums what it returns.
    pub fn sum<T: DeserializeOwned>(
        &mut self,
        options: &Options,
        progress: &Progress,
        each: impl Fn(T) -> Result<u64> + Sync,
    ) -> Result<u64> {
        let (Some(file), lengths) = self.0.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner()) else {
            return Ok(0);
        };
        file.rewind().at(options.scratch_folder())?;
        let batches = lengths.iter().map(|&length| {
            let mut bytes = vec![0; length];
            file.read_exact(&mut bytes).at(options.scratch_folder())?;
            progress.check().map(|()| bytes)
        });
        batches.par_bridge().map(|bytes| each(postcard::from_bytes(&bytes?).map_err(damaged)?)).sum()
    }
}

fn damaged(error: postcard::Error) -> Error {
    Error::Internal(format!("a temporary file of posts is damaged: {error}"))
}
