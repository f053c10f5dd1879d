//! Listing objects, and reading them as streams.

use std::collections::VecDeque;
use std::io::{self, Read};

use bytes::{Buf, Bytes};
use futures::TryStreamExt;
use groundswell_core::{Error, Progress, Result};
use object_store::aws::AmazonS3;
use object_store::{GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt};
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use crate::request::{RUNTIME, wait};
use crate::{Address, Buckets, UNFINISHED, key};

/// One connection to S3 carries far less than the parser takes, so several ranges travel at once.
const RANGE_BYTES: u64 = 8 << 20;
const RANGES_AHEAD: usize = 4;

/// An object as it was when it was listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    /// Where it is.
    pub address: Address,
    /// Its size.
    pub bytes: u64,
    /// Its ETag, which changes when its content does.
    pub version: Option<String>,
}

impl Buckets {
    /// The object at an address, or else those below it at any depth, in the order of a local folder's
    /// files and without hidden ones or markers such as `_SUCCESS`. There is at least one.
    pub fn list(&self, address: &Address, progress: &Progress) -> Result<Vec<Object>> {
        let client = self.connect(address, progress)?;
        let object = |found: ObjectMeta| Object {
            address: address.with_key(found.location),
            bytes: found.size,
            version: found.e_tag,
        };
        let mut empty_object = None;
        if !address.key.is_root() {
            match wait(address, progress, client.head(&address.key)) {
                Ok(found) if found.size > 0 => return Ok(vec![object(found)]),
                // Some services answer for a folder as for an empty object.
                Ok(found) => empty_object = Some(found),
                // Keys that are good for `folder/*` alone may not ask about `folder`.
                Err(Error::NotFound(_) | Error::Denied(_)) => {}
                Err(error) => return Err(error),
            }
        }

        let listed = client.list(Some(&address.key));
        let listed = listed.map_ok(|found| ObjectMeta { location: key::unmark(&found.location), ..found });
        let mut below: Vec<ObjectMeta> = wait(address, progress, listed.try_collect())?;
        if let Some(marker) = below.iter().find(|found| found.location.filename() == Some(UNFINISHED)) {
            let marker = address.with_key(marker.location.clone());
            return Err(Error::BadInput(format!(
                "{marker} marks these results as unfinished; wait for their job, or run it again"
            )));
        }
        below.retain(|found| {
            let mut own_parts = found.location.parts().skip(address.key.parts_count());
            // Consoles stand for a folder by an empty object.
            found.size > 0 && !own_parts.any(|part| part.as_ref().starts_with(['.', '_']))
        });
        below.sort_by(|left, right| left.location.parts().cmp(right.location.parts()));
        if below.is_empty() {
            let nothing = || Error::BadInput(format!("there are no files at {address}; check the key"));
            below.push(empty_object.ok_or_else(nothing)?);
        }
        Ok(below.into_iter().map(object).collect())
    }

    /// Up to `count` bytes from the start of the object at an address, if there is one.
    pub fn first_bytes(&self, address: &Address, count: u64, progress: &Progress) -> Result<Option<Vec<u8>>> {
        let client = self.connect(address, progress)?;
        match wait(address, progress, client.head(&address.key)) {
            // S3 denies a key that may not list the bucket, in place of saying that nothing is there.
            Err(Error::NotFound(_) | Error::Denied(_)) => Ok(None),
            Err(error) => Err(error),
            Ok(found) if found.size == 0 => Ok(Some(Vec::new())),
            Ok(found) => Ok(Some(
                wait(address, progress, client.get_range(&address.key, 0..count.min(found.size)))?.into(),
            )),
        }
    }

    /// The content of that version of the object. Nothing is fetched before the first read.
    pub fn open(&self, object: &Object, progress: &Progress) -> Result<Reader> {
        Ok(Reader {
            client: self.connect(&object.address, progress)?,
            object: object.clone(),
            progress: progress.clone(),
            requested: 0,
            coming: VecDeque::new(),
            arrived: Bytes::new(),
            failure: None,
        })
    }
}

/// An object's bytes. Its failures wrap an [`Error`], which tells an outage from bad input.
pub struct Reader {
    client: AmazonS3,
    object: Object,
    progress: Progress,
    requested: u64,
    coming: VecDeque<JoinHandle<object_store::Result<Bytes>>>,
    arrived: Bytes,
    /// Kept, so that reading on cannot skip the range that failed.
    failure: Option<Error>,
}

impl Reader {
    fn request_ahead(&mut self) {
        while self.coming.len() < RANGES_AHEAD && self.requested < self.object.bytes {
            let range = self.requested..self.object.bytes.min(self.requested + RANGE_BYTES);
            self.requested = range.end;
            let options =
                GetOptions::new().with_range(Some(range)).with_if_match(self.object.version.clone());
            let (client, key) = (self.client.clone(), self.object.address.key.clone());
            self.coming
                .push_back(RUNTIME.spawn(async move { client.get_opts(&key, options).await?.bytes().await }));
        }
    }

    fn receive(&mut self) -> Result<()> {
        self.request_ahead();
        if let Some(next) = self.coming.front_mut() {
            self.arrived = wait(&self.object.address, &self.progress, async { next.await? })?;
            self.coming.pop_front();
        }
        Ok(())
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.arrived.is_empty() && self.failure.is_none() {
            self.failure = self.receive().err();
        }
        match &self.failure {
            Some(error) => Err(io::Error::other(error.clone())),
            None => (&mut self.arrived).reader().read(buffer),
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.coming.iter().for_each(JoinHandle::abort);
    }
}
