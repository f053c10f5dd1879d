//! The local folder of `--out`. Files arrive in a hidden folder and are moved only when all are whole, so a
//! failure leaves earlier results as they were. Only earlier results are ever replaced.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use groundswell_bucket::Address;
use groundswell_core::result_files::{HEAD_BYTES, Occupant, is_result, listed, relative_path};
use groundswell_core::{IoContext, Result, first_few};
use groundswell_dataset::{FEATURES_FILE, is_replaceable_result};
use tempfile::TempDir;

use crate::{Failure, Outcome};

const MADE_FROM_FEATURES: [&str; 3] = ["metrics.json", "report.html", "model.gsm"];
const EXPORT_FOLDERS: [&str; 2] = ["figures", "tables"];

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
            let path = self.0.join(relative_path(name));
            if identity(&path).is_some_and(|file| inputs.contains(&file)) {
                return Err(Occupant::Input.refusal(path.display()).into());
            }
            check_replaceable(&path, || Ok(is_replaceable_result(name, &first_bytes(&path)?)))?;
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

    /// Moves files in from the staging folder, and returns a line that names them. The caller must have checked
    /// that they may replace what is there.
    pub(crate) fn move_in(&self, staging: &TempDir, names: &[String]) -> Outcome<String> {
        for name in names {
            let path = self.0.join(relative_path(name));
            let folder = path.parent().unwrap_or(&self.0);
            fs::create_dir_all(folder).at(folder)?;
            fs::rename(staging.path().join(name), &path).at(&path)?;
        }
        let stale = self.stale_note(names);
        Ok(format!("\nWrote {} to {}\n{stale}", listed(names), self.0.display()))
    }

    /// A line on the earlier results that no longer agree with the features or the report just written.
    fn stale_note(&self, names: &[String]) -> String {
        let written = Vec::from_iter(names.iter().map(|name| relative_path(name)));
        let is_written = |path: &str| written.iter().any(|written| written == path);
        let in_folder = |folder: &'static str| {
            let entries = fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
            entries.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
        };
        let exports = EXPORT_FOLDERS.into_iter().flat_map(in_folder).chain(["out-of-fold.csv".into()]);
        let (made_from_features, relation): (&[&str], _) =
            match [FEATURES_FILE, "report.html"].map(is_written) {
                [true, _] => (&MADE_FROM_FEATURES, "made from these features"),
                [false, true] => (&[], "part of this report"),
                [false, false] => return String::new(),
            };
        let is_ours =
            |path: &String| first_bytes(&self.0.join(path)).is_ok_and(|head| is_result(path, &head));
        let mut exports = Vec::from_iter(exports.filter(is_ours));
        exports.sort();
        let others =
            made_from_features.iter().map(ToString::to_string).filter(|name| self.0.join(name).exists());
        let stale = Vec::from_iter(others.chain(exports).filter(|path| !is_written(path)));
        if stale.is_empty() {
            return String::new();
        }
        format!("Left from an earlier job, and not {relation}: {}\n", first_few(&stale))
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
