//! Inputs named by path. On a server they must lie, once every link is followed, under a data root.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use groundswell_core::{Error, IoContext, Result};
use groundswell_input::permitted_files_under;
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;

use crate::Mode;

pub(super) struct Paths {
    /// The real paths of the data roots, or none if any file may be read.
    roots: Option<Vec<PathBuf>>,
}

impl Paths {
    pub(super) fn new(mode: &Mode) -> Result<Self> {
        let Mode::Server { data_roots } = mode else { return Ok(Self { roots: None }) };
        let roots = data_roots.iter().map(|root| fs::canonicalize(root).reading(root));
        Ok(Self { roots: Some(roots.collect::<Result<_>>()?) })
    }

    /// The files at or under `path`.
    pub(super) fn pin(&self, path: &str, name: &str) -> Result<Vec<Input>> {
        let name = if name.is_empty() { path } else { name };
        let top = self.permit(Path::new(path), name)?;
        let files = permitted_files_under(&top, &|path| self.permit(path, name).map(drop))?;
        if files.is_empty() {
            return Err(Error::BadInput(format!("there are no files in {name}")));
        }
        let pin = |file: PathBuf| {
            let below = file.strip_prefix(&top).ok().filter(|below| !below.as_os_str().is_empty());
            let name = below.map_or(name.into(), |below| Path::new(name).join(below).display().to_string());
            let (bytes, version) = self.look_at(&file, &name)?;
            let path = self.permit(&file, &name)?.into_os_string().into_string();
            let path =
                path.map_err(|_| Error::BadInput(format!("the name of {name} is not UTF-8; rename it")))?;
            Ok(Input { location: Some(Location::Path(path)), name, bytes, version })
        };
        files.into_iter().map(pin).collect()
    }

    pub(super) fn check_unchanged(&self, path: &str, input: &Input) -> Result<()> {
        let now = self.permit(Path::new(path), &input.name).and_then(|path| self.look_at(&path, &input.name));
        if self.roots.is_none() || now.is_ok_and(|(_, version)| version == input.version) {
            return Ok(());
        }
        Err(Error::BadInput(format!(
            "{} has changed since the job was submitted; submit it again",
            input.name
        )))
    }

    /// A file's length and version. Only a command's own coordinator reads pipes and devices.
    fn look_at(&self, path: &Path, name: &str) -> Result<(Option<u64>, String)> {
        let file = fs::metadata(path).reading(name)?;
        if !file.is_file() && self.roots.is_some() {
            return Err(Error::BadInput(format!("{name} is not an ordinary file")));
        }
        let modified = file.modified().reading(name)?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok((file.is_file().then_some(file.len()), format!("{}-{}", file.len(), modified.as_nanos())))
    }

    /// The path to read by, if it may be read. A refusal does not tell whether the file exists.
    fn permit(&self, path: &Path, name: &str) -> Result<PathBuf> {
        let Some(roots) = &self.roots else { return Ok(path.to_owned()) };
        let real = fs::canonicalize(path).ok().filter(|real| roots.iter().any(|root| real.starts_with(root)));
        real.ok_or_else(|| {
            Error::Denied(format!(
                "{name} does not exist, or leads outside the coordinator's data roots; its operator sets those \
                 with --data-root"
            ))
        })
    }
}
