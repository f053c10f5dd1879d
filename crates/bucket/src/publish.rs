//! Results go to a bucket between two markers.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use groundswell_core::result_files::relative_path;
use groundswell_core::{Error, IoContext, Progress, Result, Unit};
use object_store::aws::AmazonS3;
use object_store::{MultipartUpload, ObjectStoreExt};

use crate::request::wait;
use crate::{Address, Buckets};

/// The object that is in a folder while its results are being written, and stays if that fails.
pub const UNFINISHED: &str = "_UNFINISHED";
/// The object that lists a folder's results once they are all there.
pub const SUCCESS: &str = "_SUCCESS";

const PROBE: &str = "_PROBE";
/// S3 takes 10,000 parts at most, so those of a very large object are larger.
const PART_BYTES: u64 = 8 << 20;
const MAX_PARTS: u64 = 10_000;

/// Whether a job made all of its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// It did.
    Whole,
    /// It failed on the way, so the folder stays marked as unfinished.
    Partial,
}

impl Buckets {
    /// Tries a write, so that a wrong name or key shows before a job's work and not after it.
    pub fn check_writable(&self, folder: &Address, progress: &Progress) -> Result<()> {
        let (client, probe) = (self.connect(folder, progress)?, folder.join(PROBE)?);
        wait(folder, progress, client.put(&probe.key, "".into()))?;
        wait(folder, progress, client.delete(&probe.key))
    }

    /// Stores `bytes` from a reader as one object, which appears only if the reader ends without an error.
    pub fn store(
        &self,
        content: impl Read,
        bytes: u64,
        address: &Address,
        progress: &Progress,
    ) -> Result<()> {
        upload(&self.connect(address, progress)?, content, bytes, address, progress).map(drop)
    }

    /// Copies the named files of a local folder into `folder`, and leaves other objects there alone.
    /// It may be repeated after a failure.
    pub fn publish(
        &self,
        results: &Path,
        names: &[String],
        folder: &Address,
        completeness: Completeness,
        progress: &Progress,
    ) -> Result<()> {
        let client = self.connect(folder, progress)?;
        let bytes = names.iter().map(|name| Some(fs::metadata(results.join(name)).ok()?.len())).sum();
        progress.begin("publishing", Unit::Bytes, bytes);

        let (unfinished, success) = (folder.join(UNFINISHED)?, folder.join(SUCCESS)?);
        let warning = "A job is writing its results here, or failed while doing so. Do not use them.\n";
        wait(folder, progress, client.put(&unfinished.key, warning.into()))?;
        wait(folder, progress, client.delete(&success.key))?;

        let mut sent = Vec::new();
        for name in names {
            let address = folder.join(&relative_path(name))?;
            let path = results.join(name);
            let (size, file) = (fs::metadata(&path).at(&path)?.len(), File::open(&path).at(&path)?);
            sent.push((upload(&client, file, size, &address, progress)?, address));
        }
        for (version, address) in sent {
            if wait(&address, progress, client.head(&address.key))?.e_tag != version {
                let advice = "give each job a folder of its own";
                return Err(Error::Taken(format!("another job has written {address} meanwhile; {advice}")));
            }
        }

        if completeness == Completeness::Whole {
            let list: String = names.iter().map(|name| relative_path(name) + "\n").collect();
            wait(folder, progress, client.put(&success.key, list.into()))?;
            wait(folder, progress, client.delete(&unfinished.key))?;
        }
        Ok(())
    }
}

/// Returns the new object's version.
fn upload(
    client: &AmazonS3,
    mut content: impl Read,
    bytes: u64,
    address: &Address,
    progress: &Progress,
) -> Result<Option<String>> {
    let part_bytes = PART_BYTES.max(bytes.div_ceil(MAX_PARTS));
    let mut upload = wait(address, progress, client.put_multipart(&address.key))?;
    let mut send_parts = |upload: &mut dyn MultipartUpload| loop {
        let mut part = Vec::new();
        let bytes = content.by_ref().take(part_bytes).read_to_end(&mut part).at(address.to_string())? as u64;
        if bytes == 0 {
            return Ok(wait(address, progress, upload.complete())?.e_tag);
        }
        wait(address, progress, upload.put_part(part.into()))?;
        progress.advance(bytes)?;
    };
    send_parts(upload.as_mut()).inspect_err(|_| {
        // Abandoned parts are invisible but billed, so this is tried even for a cancelled job.
        wait(address, &Progress::default(), upload.abort()).ok();
    })
}
