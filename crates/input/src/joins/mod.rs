//! Records that are whole only beside others, which may be anywhere in the input.
//!
//! Bluesky's batches wait in a temporary file until every source is read, and then go on with the positions
//! that they had, so the order of the posts is kept.

pub(crate) mod bluesky;
pub(crate) mod weng;

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Mutex;

use groundswell_core::{Error, IoContext, Key, Progress, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Options;
use crate::read::lock;

/// What a chunk says about records elsewhere.
#[derive(Default)]
pub(crate) struct Links {
    /// The original of each of the chunk's Bluesky reposts.
    pub originals: Vec<Key>,
    pub follows: Vec<bluesky::FollowRecord>,
    pub unfollows: Vec<Key>,
    pub remarks: Vec<weng::Remark>,
}

impl Links {
    pub fn clear(&mut self) {
        self.originals.clear();
        self.follows.clear();
        self.unfollows.clear();
        self.remarks.clear();
    }
}

/// Batches that wait on disk. The file is made only when the first arrives.
#[derive(Default)]
struct Waiting(Mutex<(Option<File>, Vec<usize>)>);

impl Waiting {
    fn add(&self, batch: &impl Serialize, options: &Options) -> Result<()> {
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
    fn sum<T: DeserializeOwned>(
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
