//! The last stage of a job whose results go to a bucket.

use groundswell_bucket::{Address, Completeness, UNFINISHED};
use groundswell_core::{Error, Progress, Result};
use groundswell_proto::STATE_FILE;

use super::Context;
use crate::inputs::at_submission;
use crate::{Core, disk};

/// Refuses a folder that the job could not write to. A job without one passes.
pub(crate) fn check(core: &Core, publish_to: &str) -> Result<()> {
    if publish_to.is_empty() {
        return Ok(());
    }
    core.config.buckets.check_writable(&publish_to.parse()?, &Progress::default()).map_err(at_submission)
}

pub(super) fn run(context: &Context) -> Result<String> {
    Ok(format!("\nWrote {}\n", send(context, Completeness::Whole)?))
}

/// When bad input stops a later stage, what the earlier ones made is kept, as it is in a local folder.
pub(crate) fn salvage(context: &Context, error: Error) -> Error {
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
    context.core.config.buckets.publish(
        &context.results,
        &names,
        &folder,
        completeness,
        &context.progress,
    )?;
    Ok(format!("{} to {folder}", names.join(", ")))
}
