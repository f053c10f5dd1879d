//! Inputs in buckets. Each read asks for the version that was pinned, so a change is noticed as it is read.

use groundswell_bucket::{Buckets, Object, Reader};
use groundswell_core::{Error, Progress, Result};
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;

/// The objects at or under `url`.
pub(super) fn pin(buckets: &Buckets, url: &str) -> Result<Vec<Input>> {
    let objects = buckets.list(&url.parse()?, &Progress::default()).map_err(at_submission)?;
    let input = |Object { address, bytes, version }| Input {
        location: Some(Location::S3Url(address.to_string())),
        name: address.to_string(),
        bytes: Some(bytes),
        version: version.unwrap_or_default(),
    };
    Ok(objects.into_iter().map(input).collect())
}

pub(super) fn open(buckets: &Buckets, url: &str, input: &Input, progress: &Progress) -> Result<Reader> {
    let version = Some(input.version.clone()).filter(|version| !version.is_empty());
    buckets.open(&Object { address: url.parse()?, bytes: input.bytes(), version }, progress)
}

/// To a client that is submitting, UNAVAILABLE would say that the coordinator is down, and not the bucket.
pub(crate) fn at_submission(error: Error) -> Error {
    if let Error::Unavailable(cause) = error { Error::Internal(cause) } else { error }
}
