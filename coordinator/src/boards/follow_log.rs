//! The follow events that a board has received and not yet applied: a file for each hour of its source's time.
//!
//! Applying a run of events again leaves a graph as it was, so the events that a restart has resent do no harm.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use groundswell_core::envelope::Format;
use groundswell_core::{HOUR, IoContext, Micros, Result};

use super::record_file::RecordFile;
use crate::disk::names_in;

/// The body of each record is Jetstream's events, one to a line.
const FORMAT: Format = Format { name: "board's follow events", magic: *b"GSWFOLLS", version: 1 };
const PREFIX: &str = "follows-";

pub(super) struct FollowLog {
    folder: PathBuf,
    /// The hours since 1970 that have a file.
    hours: BTreeSet<i64>,
    /// The current hour, which also takes any events from earlier hours, and its file once that is open.
    hour: i64,
    file: Option<RecordFile>,
}

impl FollowLog {
    pub fn open(folder: &Path) -> Result<Self> {
        let hour_of = |name: &String| name.strip_prefix(PREFIX)?.parse().ok();
        let hours = BTreeSet::from_iter(names_in(folder)?.iter().filter_map(hour_of));
        Ok(Self { folder: folder.into(), hour: hours.last().copied().unwrap_or(i64::MIN), hours, file: None })
    }

    /// Adds lines with their times, and returns once they are on disk.
    pub fn append(&mut self, events: &[(Micros, Vec<u8>)]) -> Result<()> {
        for of_an_hour in events.chunk_by(|a, b| a.0.div_euclid(HOUR) == b.0.div_euclid(HOUR)) {
            self.move_on_to(of_an_hour[0].0);
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(read(&path_of(&self.folder, self.hour), |_| Ok(()))?),
            };
            self.hours.insert(self.hour);
            file.append([of_an_hour.iter().flat_map(|(_, line)| line).copied().collect()])?;
        }
        Ok(())
    }

    /// The files of the hours that have ended by `now`, oldest first. Nothing more is added to them.
    pub fn ended_by(&mut self, now: Micros) -> Vec<PathBuf> {
        self.move_on_to(now);
        self.hours.range(..now.div_euclid(HOUR)).map(|&hour| path_of(&self.folder, hour)).collect()
    }

    /// Removes this many of the oldest files.
    pub fn remove_oldest(&mut self, files: usize) -> Result<()> {
        let mut paths =
            std::iter::from_fn(|| self.hours.pop_first()).take(files).map(|it| path_of(&self.folder, it));
        paths.try_for_each(|path| fs::remove_file(&path).at(&path))
    }

    fn move_on_to(&mut self, time: Micros) {
        if time.div_euclid(HOUR) > self.hour {
            (self.hour, self.file) = (time.div_euclid(HOUR), None);
        }
    }
}

/// Gives `visit` the events of a file, some lines at a time.
pub(super) fn read(path: &Path, visit: impl FnMut(Vec<u8>) -> Result<()>) -> Result<RecordFile> {
    RecordFile::open(path, FORMAT, &[(1, |body| Some(body.to_vec()))], visit)
}

fn path_of(folder: &Path, hour: i64) -> PathBuf {
    folder.join(format!("{PREFIX}{hour}"))
}
