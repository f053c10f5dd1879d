//! Copies a board's folder while the board runs, without its thread.
//!
//! A restart needs every alert that the checkpoint covers, and no alert whose entry the log lacks. Both hold if the
//! logs are copied after the alerts, and if no file came, went or was replaced meanwhile. A webhook's cursor may
//! change at any time: it is copied first, so that at worst an alert is sent again.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use groundswell_core::{Error, Result};

use crate::disk::names_in;

const WEBHOOK: &str = "webhook-";
/// Any other file, such as one of follow events, comes last, so that it is at least as new as the log.
const ORDER: [&str; 4] = [WEBHOOK, "checkpoint", "alerts-", "log-"];

const ATTEMPTS: usize = 100;

/// Gives `copy` the names of the files to copy, in order, until it has copied a state that a crash could have left.
pub(crate) fn copy_consistently(folder: &Path, mut copy: impl FnMut(&[String]) -> Result<()>) -> Result<()> {
    for _ in 0..ATTEMPTS {
        let before = names_and_inodes(folder)?;
        let mut names = Vec::from_iter(before.iter().map(|(name, _)| name.clone()));
        names.sort_by_key(|name| {
            ORDER.iter().position(|prefix| name.starts_with(prefix)).unwrap_or(ORDER.len())
        });
        copy(&names)?;
        if names_and_inodes(folder)? == before {
            return Ok(());
        }
    }
    Err(Error::Unavailable(format!("{} changes too fast to be copied; try again", folder.display())))
}

/// The name and inode of each file. A file that is replaced gets a new inode, which is ignored for a webhook's cursor.
fn names_and_inodes(folder: &Path) -> Result<Vec<(String, Option<u64>)>> {
    let with_inode = |name: String| {
        let inode =
            folder.join(&name).metadata().ok().filter(|_| !name.starts_with(WEBHOOK)).map(|it| it.ino());
        (name, inode)
    };
    Ok(names_in(folder)?.into_iter().filter(|name| !name.ends_with(".unfinished")).map(with_inode).collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn logs_come_after_alerts_and_a_new_checkpoint_starts_the_copy_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["alerts-0", "checkpoint", "checkpoint.unfinished", "follows-1", "log-1", "webhook-1"] {
            fs::write(path(name), "").unwrap();
        }
        let mut attempts = Vec::new();
        let copy = |names: &[String]| {
            attempts.push(names.join(" "));
            fs::rename(path("checkpoint.unfinished"), path("checkpoint")).ok();
            Ok(())
        };
        copy_consistently(folder.path(), copy).unwrap();
        assert_eq!(attempts, ["webhook-1 checkpoint alerts-0 log-1 follows-1"; 2]);
    }
}
