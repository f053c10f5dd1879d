//! Reads the files that are pushed to a board, before they reach its thread.

use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Progress, Result, count};
use groundswell_input::{Format, Options, PostBatch, Source};
use prost::bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::entry::{Change, Origin};
use super::settings::Settings;

/// Reading even a short push takes buffers of about this size.
const LEAST_RESERVED_BYTES: usize = 64 << 10;

pub(super) struct Pushes {
    options: Options,
    pub largest: usize,
    most_posts: usize,
    /// The bytes of the pushes that may be under way at once.
    memory: Arc<Semaphore>,
}

impl Pushes {
    pub fn new(settings: &Settings, options: Options) -> Self {
        let (largest, most_posts) = (settings.largest_push(), settings.most_pushed_posts());
        Self { options, largest, most_posts, memory: Arc::new(Semaphore::new(2 * largest)) }
    }

    /// Reserves memory for a push of this size, or of any size that is allowed.
    pub fn reserve(&self, bytes: Option<usize>) -> Result<OwnedSemaphorePermit> {
        let bytes = bytes.unwrap_or(self.largest);
        if bytes > self.largest {
            return Err(too_large(self.largest, "bytes"));
        }
        let permit = self.memory.clone().try_acquire_many_owned(bytes.max(LEAST_RESERVED_BYTES) as u32);
        permit.map_err(|_| Error::Full("the board is busy with other pushes; try again shortly".into()))
    }

    /// The posts of a file, in time order, and how many of its records were skipped.
    pub fn read(&self, data: &Bytes) -> Result<(Vec<StreamPost>, u64)> {
        let ((sender, batches), read) = (mpsc::channel(), AtomicUsize::new(0));
        let take = |batch: &PostBatch| {
            if read.fetch_add(batch.posts.len(), Relaxed) + batch.posts.len() > self.most_posts {
                return Err(too_large(self.most_posts, "posts"));
            }
            sender
                .send((batch.position, Vec::from_iter(StreamPost::all(batch))))
                .map_err(|_| Error::Cancelled)
        };
        let tally =
            groundswell_input::read_posts(vec![source(data)], &self.options, &Progress::default(), &take)?;
        let mut batches = Vec::from_iter(batches.try_iter());
        batches.sort_unstable_by_key(|(position, _)| *position);
        let mut posts = Vec::with_capacity(read.into_inner());
        batches.into_iter().for_each(|(_, batch)| posts.extend(batch));
        posts.sort_by_key(|post| post.time);
        Ok((posts, tally.bad_rows))
    }

    /// The change that some posts make, which were read from `data`.
    pub fn change(&self, data: &Bytes, posts: Vec<StreamPost>, skipped: u64) -> Change {
        let digest = blake3::hash(data).as_bytes().first_chunk().copied().map_or(0, u128::from_le_bytes);
        let is_bluesky = posts.first().is_some_and(|post| post.id.is_some())
            && groundswell_input::describe(source(data), &self.options)
                .is_ok_and(|it| it.format == Format::Bluesky);
        let events = is_bluesky.then(|| data.to_vec().into());
        Change::Posts { posts, skipped, origin: Origin::Push { digest, events } }
    }
}

fn source(data: &Bytes) -> Source {
    Source::stream("the push".into(), Box::new(Cursor::new(data.clone())))
}

fn too_large(most: usize, unit: &str) -> Error {
    Error::BadInput(format!("a push to this board has {} {unit} at most; send it in parts", count(most)))
}
