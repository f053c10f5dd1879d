//! The last stage of a job whose results go to a bucket.

use groundswell_bucket::{Address, Buckets, Completeness, SUCCESS, UNFINISHED};
use groundswell_core::result_files::{HEAD_BYTES, Occupant, is_result_name, listed, relative_path};
use groundswell_core::{Error, Progress, Result};
use groundswell_dataset::is_replaceable_result;
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;

use super::Context;
use crate::inputs::at_submission;
use crate::{Core, disk};

/// Refuses a folder that the job could not write its results to. A job without one passes.
pub(crate) fn check(core: &Core, publish_to: &str, results: &[String], inputs: &[Input]) -> Result<()> {
    if publish_to.is_empty() {
        return Ok(());
    }
    let (folder, buckets, progress): (Address, _, _) =
        (publish_to.parse()?, &core.config.buckets, Progress::default());
    for name in results {
        let result = folder.join(name)?;
        let is_there = |input: &Input| matches!(&input.location, Some(Location::S3Url(url)) if url.parse().as_ref() == Ok(&result));
        if inputs.iter().any(is_there) {
            return Err(Occupant::Input.refusal(result));
        }
    }
    buckets.check_writable(&folder, &progress).map_err(at_submission)?;
    check_replaceable(buckets, &folder, results, &progress).map_err(at_submission)
}

/// Fails if publishing would replace an object that no job wrote, such as another program's `_SUCCESS`.
fn check_replaceable(
    buckets: &Buckets,
    folder: &Address,
    results: &[String],
    progress: &Progress,
) -> Result<()> {
    for name in results.iter().map(String::as_str).chain([SUCCESS]) {
        let address = folder.join(&relative_path(name))?;
        let Some(head) = buckets.first_bytes(&address, HEAD_BYTES as u64, progress)? else { continue };
        let is_ours = match name {
            SUCCESS => !head.is_empty() && String::from_utf8_lossy(&head).trim().lines().all(is_result_name),
            name => is_replaceable_result(name, &head),
        };
        if !is_ours {
            return Err(Occupant::Foreign.refusal(address));
        }
    }
    Ok(())
}

pub(super) fn run(context: &Context) -> Result<String> {
    Ok(format!("\nWrote {}\n", send(context, Completeness::Whole)?))
}

/// When bad input stops a later stage, what the earlier ones made is kept, as it is in a local folder.
pub(crate) fn publish_partial_results(context: &Context, error: Error) -> Error {
    let has_results = || disk::names_in(&context.results).is_ok_and(|names| !names.is_empty());
    match error {
        Error::BadInput(cause) if !context.publish_to.is_empty() && has_results() => {
            Error::BadInput(match send(context, Completeness::Partial) {
                Ok(sent) => format!("{cause}\nWrote {sent}, marked {UNFINISHED}"),
                Err(error) => format!("{cause}\nThe results so far were not written: {error}"),
            })
        }
        other => other,
    }
}

/// Says what went where.
fn send(context: &Context, completeness: Completeness) -> Result<String> {
    let folder: Address = context.publish_to.parse()?;
    let mut names = disk::names_in(&context.results)?;
    // The checkpoint of `--state` is the client's own, and no result.
    names.retain(|name| name != STATE_FILE);
    check_replaceable(&context.core.config.buckets, &folder, &names, &context.progress)?;
    context.core.config.buckets.publish(
        &context.results,
        &names,
        &folder,
        completeness,
        &context.progress,
    )?;
    Ok(format!("{} to {folder}", listed(&names)))
}
