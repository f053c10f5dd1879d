//! Where a job's files come from, and whether its client may read them.
//!
//! At submission each input is pinned: a folder is listed, and every file's version is noted. A job that
//! is resumed, or that waited in the queue, reads just those files or fails. Once a file has been read, it may change.

mod objects;
mod paths;
mod uploads;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::slice;

use groundswell_bucket::Buckets;
use groundswell_core::{Error, IoContext, Progress, Result, Unit};
use groundswell_input::Source;
use groundswell_proto::v1::Input;
use groundswell_proto::v1::input::Location;

pub(crate) use objects::at_submission;
pub(crate) use uploads::Uploads;

use crate::Config;
use paths::Paths;

/// The most files that one job may read.
const MAX_FILES: usize = 100_000;

pub(crate) struct Inputs {
    pub(crate) uploads: Uploads,
    paths: Paths,
    buckets: Buckets,
}

impl Inputs {
    pub(crate) fn open(config: &Config) -> Result<Self> {
        Ok(Self {
            uploads: Uploads::open(config)?,
            paths: Paths::new(&config.mode)?,
            buckets: config.buckets.clone(),
        })
    }

    /// Replaces each list of inputs by the files that it stands for now.
    pub(crate) fn pin(&self, lists: Vec<&mut Vec<Input>>) -> Result<()> {
        let mut files = 0;
        for list in lists {
            for input in std::mem::take(list) {
                let pinned = match &input.location {
                    Some(Location::UploadId(id)) => vec![self.uploads.pin(id, &input.name)?],
                    Some(Location::Path(path)) => self.paths.pin(path, &input.name)?,
                    Some(Location::S3Url(url)) => objects::pin(&self.buckets, url)?,
                    None => return Err(Error::BadInput("an input has no location".into())),
                };
                files += pinned.len();
                if files > MAX_FILES {
                    return Err(Error::BadInput(format!(
                        "a job reads {MAX_FILES} files at most; join some of them"
                    )));
                }
                list.extend(pinned);
            }
        }
        Ok(())
    }

    /// Fails if any of the pinned files is no longer what it was.
    pub(crate) fn check_unchanged(&self, inputs: &[Input]) -> Result<()> {
        inputs.iter().try_for_each(|input| match &input.location {
            Some(Location::Path(path)) => self.paths.check_unchanged(path, input),
            _ => Ok(()),
        })
    }

    /// Where a pinned file lies.
    fn path(&self, input: &Input) -> Result<PathBuf> {
        match &input.location {
            Some(Location::UploadId(id)) => self.uploads.path(id),
            Some(Location::Path(path)) => Ok(path.into()),
            _ => Err(Error::Internal("an input was not pinned".into())),
        }
    }

    /// The bytes of a pinned file.
    fn reader(&self, input: &Input, progress: &Progress) -> Result<Box<dyn Read + Send>> {
        Ok(match &input.location {
            Some(Location::S3Url(url)) => Box::new(objects::open(&self.buckets, url, input, progress)?),
            _ => Box::new(File::open(self.path(input)?).reading(&input.name)?),
        })
    }

    /// Copies a pinned file, for a reader that needs it on disk.
    pub(crate) fn copy(&self, input: &Input, to: &Path, progress: &Progress) -> Result<()> {
        self.read_at_once(input, progress, |file| {
            File::create(to).and_then(|mut copy| std::io::copy(file, &mut copy)).at(to)
        })?;
        progress.check()
    }

    /// Has `read` take all that it needs of a pinned file, which must be unchanged before and after.
    pub(crate) fn read_at_once<T>(
        &self,
        input: &Input,
        progress: &Progress,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        self.check_unchanged(slice::from_ref(input))?;
        let outcome = read(&mut self.reader(input, progress)?);
        self.check_unchanged(slice::from_ref(input)).and(outcome)
    }

    /// Begins the step that reads some pinned files.
    pub(crate) fn read(
        &self,
        step: &'static str,
        inputs: &[Input],
        progress: &Progress,
    ) -> Result<Vec<Source>> {
        self.check_unchanged(inputs)?;
        if !inputs.is_empty() {
            progress.begin(step, Unit::Bytes, inputs.iter().map(|input| input.bytes).sum());
        }
        let source = |input: &Input| {
            Ok(match &input.location {
                Some(Location::S3Url(_)) => Source::stream(input.name.clone(), self.reader(input, progress)?),
                _ => Source::file(input.name.clone(), self.path(input)?),
            })
        };
        inputs.iter().map(source).collect()
    }
}
