//! Values with units.

use std::time::Duration;

use bytesize::ByteSize;
use groundswell_rpc::micros;
use jiff::{Span, SpanRelativeTo};

use crate::{Failure, Outcome};

/// A length of time: seconds, or a number with a unit, as in `90s`, `12h` or `30d`.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let length = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let length =
                text.parse().and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
            length.ok().and_then(|length| Duration::try_from(length).ok())
        }
    };
    length.ok_or("give seconds, or a number with a unit up to weeks, as in 90s, 12h or 30d".into())
}

/// A length of time as the API has it.
pub(crate) fn api_duration(length: Option<Duration>) -> Outcome<Option<prost_types::Duration>> {
    length.map(TryInto::try_into).transpose().map_err(Failure::wrong_call)
}

/// A size: bytes, or a number with a unit, as in `512MiB` or `2GB`.
pub(crate) fn size(text: &str) -> Result<u64, String> {
    text.parse()
        .map(|size: ByteSize| size.as_u64())
        .map_err(|_| "give bytes, or a size such as 512MiB or 2GB".into())
}

/// A memory budget. With less than 1 MiB, a job would do little but reread what it spilled to disk.
pub(crate) fn memory(text: &str) -> Result<usize, String> {
    Some(size(text)? as usize).filter(|&bytes| bytes >= 1 << 20).ok_or("give 1MiB or more".into())
}

/// A share: `10%` or `0.1`.
pub(crate) fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    number
        .trim()
        .parse()
        .map(|number: f64| number / whole)
        .map_err(|_| "give a share such as 10% or 0.1".into())
}

/// Two names, as in `user=author_id`.
pub(crate) fn pair(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(ours, theirs)| (ours.into(), theirs.into()))
        .ok_or("write it as OURS=THEIRS".into())
}

/// A moment, spelled in any way that a post's time may be.
pub(crate) fn time(text: &str) -> Result<prost_types::Timestamp, String> {
    groundswell_input::parse_time(text).map(micros::to_timestamp).map_err(|error| error.to_string())
}
