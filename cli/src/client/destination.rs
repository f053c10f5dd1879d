//! The local folder of `--out`. Files arrive in a hidden folder and are moved only when all are whole, so a
//! failure leaves earlier results as they were. Only earlier results are ever replaced.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use groundswell_bucket::Address;
use groundswell_core::result_files::{HEAD_BYTES, Occupant, is_result};
use groundswell_core::{IoContext, Result};
use tempfile::TempDir;

use crate::{Failure, Outcome};

const MADE_FROM_FEATURES: [&str; 3] = ["metrics.json", "report.html", "model.gsm"];

/// A folder for results, which need not exist yet.
pub(crate) struct Destination(PathBuf);

impl Destination {
    /// Finds out before the work is done whether its results could be written.
    pub(crate) fn check(out: &str) -> Outcome<Self> {
        if Address::is_meant_by(out) {
            return Err(Failure::wrong_call(
                "only a job can write to a bucket; give this command a local --out",
            ));
        }
        Self::at(Path::new(out))
    }

    pub(super) fn at(folder: &Path) -> Outcome<Self> {
        let destination = Self(folder.into());
        destination.staging().map(|_| destination)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if results of these names would replace anything but earlier results, or would replace one of
    /// `inputs`, which are files or folders.
    pub(super) fn check_results(&self, names: &[String], inputs: &[PathBuf]) -> Outcome {
        // The same file may have many paths.
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let files = inputs.iter().filter_map(|input| groundswell_input::files_under(input).ok()).flatten();
        let inputs = Vec::from_iter(files.filter_map(|file| identity(&file)));
        for name in names {
            let path = self.0.join(name);
            if identity(&path).is_some_and(|file| inputs.contains(&file)) {
                return Err(Occupant::Input.refusal(path.display()).into());
            }
            check_replaceable(&path, || Ok(is_result(name, &first_bytes(&path)?)))?;
        }
        Ok(())
    }

    /// A hidden folder on the same disk.
    pub(crate) fn staging(&self) -> Outcome<TempDir> {
        let existing = self.0.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        let cannot = |error: std::io::Error| {
            Failure::wrong_call(format!(
                "cannot write to {}: {}; choose another --out",
                self.0.display(),
                error.kind()
            ))
        };
        TempDir::with_prefix_in(".groundswell-", existing).map_err(cannot)
    }

    /// Moves files in from the staging folder, and says so in a line. The caller has checked their places.
    pub(crate) fn take(&self, staging: &TempDir, names: &[String]) -> Outcome<String> {
        fs::create_dir_all(&self.0).at(&self.0)?;
        for name in names {
            fs::rename(staging.path().join(name), self.0.join(name)).at(self.0.join(name))?;
        }
        let is_written = |name: &str| names.iter().any(|written| written == name);
        let is_stale =
            |name: &&str| is_written("features.csv") && !is_written(name) && self.0.join(name).exists();
        let stale = match Vec::from_iter(MADE_FROM_FEATURES.into_iter().filter(is_stale)).join(", ") {
            stale if stale.is_empty() => stale,
            stale => format!("Left from an earlier job, and not made from these features: {stale}\n"),
        };
        Ok(format!("\nWrote {} to {}\n{stale}", names.join(", "), self.0.display()))
    }
}

/// Fails unless nothing is at `path`, or an ordinary file that `is_ours`. Groundswell writes no links.
pub(crate) fn check_replaceable(path: &Path, is_ours: impl FnOnce() -> Result<bool>) -> Result<()> {
    let found = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found.reading(path)?,
    };
    if found.is_file() && is_ours()? { Ok(()) } else { Err(Occupant::Foreign.refusal(path.display())) }
}

/// As much of a file as it takes to recognise it.
pub(crate) fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut head)).reading(path)?;
    Ok(head)
}
