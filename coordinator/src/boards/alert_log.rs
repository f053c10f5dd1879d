//! A board's numbered alerts: on disk in segments, and in memory for readers, who each keep their own cursor.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use futures::Stream;
use groundswell_core::envelope::Format;
use groundswell_core::{Error, IoContext, Result};
use groundswell_proto::v1::{Alert, BoardAlert};
use groundswell_rpc::micros::of_timestamp;
use prost::Message;
use tokio::sync::watch;

use super::record_file::RecordFile;
use crate::disk::names_in;

const FORMAT: Format = Format { name: "log of alerts", magic: *b"GSWALERT", version: 1 };
const PREFIX: &str = "alerts-";
/// Each file holds this many alerts. The open one and the one before it are kept.
const ALERTS_IN_A_SEGMENT: u64 = 10_000;

/// Oldest first, with consecutive numbers.
type Kept = VecDeque<BoardAlert>;

pub(super) struct AlertLog {
    folder: PathBuf,
    segment: u64,
    file: RecordFile,
    kept: watch::Sender<Kept>,
    ids: HashSet<String>,
}

/// Reads a board's alerts, without ever holding up the board.
#[derive(Clone)]
pub(crate) struct AlertReader(watch::Receiver<Kept>);

impl AlertLog {
    pub fn open(folder: &Path) -> Result<Self> {
        let names = names_in(folder)?;
        let segment =
            names.iter().filter_map(|name| name.strip_prefix(PREFIX)?.parse().ok()).max().unwrap_or(0u64);
        let mut kept = Kept::new();
        segment.checked_sub(1).map(|earlier| open_segment(folder, earlier, &mut kept)).transpose()?;
        let file = open_segment(folder, segment, &mut kept)?;
        let ids = ids_of(&kept);
        Ok(Self { folder: folder.into(), segment, file, kept: watch::Sender::new(kept), ids })
    }

    pub fn reader(&self) -> AlertReader {
        AlertReader(self.kept.subscribe())
    }

    /// Numbers the alerts that it does not have yet, and shows them to readers once they are on disk. Those that a
    /// replay raises again are known by their ids.
    pub fn append(&mut self, alerts: impl IntoIterator<Item = Alert>) -> Result<()> {
        let new = Vec::from_iter(alerts.into_iter().filter(|alert| self.ids.insert(alert.id.clone())));
        let first = self.reader().latest() + 1;
        let numbered =
            Vec::from_iter((first..).zip(new).map(|(number, it)| BoardAlert { number, alert: Some(it) }));
        let segment_of = |alert: &BoardAlert| (alert.number - 1) / ALERTS_IN_A_SEGMENT;
        for alerts in numbered.chunk_by(|a, b| segment_of(a) == segment_of(b)) {
            if segment_of(&alerts[0]) > self.segment {
                self.start_next_segment()?;
            }
            self.file.append(alerts.iter().map(Message::encode_to_vec))?;
            self.kept.send_modify(|kept| kept.extend(alerts.iter().cloned()));
        }
        Ok(())
    }

    /// Appends the alerts of a replay. Another release or other flags may raise them at other times, and so with
    /// other ids, so those from before the latest in the log are left out.
    pub fn append_replayed(&mut self, alerts: impl IntoIterator<Item = Alert>) -> Result<()> {
        let time_of = |alert: &Alert| alert.time.map(of_timestamp);
        let latest = self.kept.borrow().back().and_then(|it| time_of(it.alert.as_ref()?));
        self.append(alerts.into_iter().filter(|alert| time_of(alert) >= latest))
    }

    fn start_next_segment(&mut self) -> Result<()> {
        self.segment += 1;
        self.file = open_segment(&self.folder, self.segment, &mut Kept::new())?;
        let Some(expired) = self.segment.checked_sub(2) else { return Ok(()) };
        let mut dropped = Kept::new();
        self.kept.send_modify(|kept| {
            dropped.extend(kept.drain(..kept.len().saturating_sub(ALERTS_IN_A_SEGMENT as usize)))
        });
        ids_of(&dropped).iter().for_each(|id| _ = self.ids.remove(id));
        let path = path_of(&self.folder, expired);
        std::fs::remove_file(&path).at(path)
    }
}

impl AlertReader {
    /// The number of the latest alert, or 0.
    pub(crate) fn latest(&self) -> u64 {
        self.0.borrow().back().map_or(0, |alert| alert.number)
    }

    /// Up to `limit` alerts with numbers below `number`, newest first.
    pub(crate) fn before(&self, number: u64, limit: usize) -> Vec<BoardAlert> {
        let kept = self.0.borrow();
        kept.range(..kept.partition_point(|alert| alert.number < number)).rev().take(limit).cloned().collect()
    }

    /// The alerts after a cursor, or after the latest, until the board stops.
    pub(crate) fn follow(&self, after: Option<u64>) -> Result<impl Stream<Item = BoardAlert> + use<>> {
        let latest = self.latest();
        if after > Some(latest) {
            return Err(Error::BadInput(format!(
                "the cursor is past this board's latest alert, number {latest}"
            )));
        }
        Ok(futures::stream::unfold((self.0.clone(), after.unwrap_or(latest)), async |(mut log, after)| {
            let has_next = |kept: &Kept| kept.back().is_some_and(|alert| alert.number > after);
            let next = {
                let kept = log.wait_for(has_next).await.ok()?;
                kept[kept.partition_point(|alert| alert.number <= after)].clone()
            };
            let cursor = next.number;
            Some((next, (log, cursor)))
        }))
    }
}

fn open_segment(folder: &Path, segment: u64, kept: &mut Kept) -> Result<RecordFile> {
    let read = |body: &[u8]| BoardAlert::decode(body).ok();
    RecordFile::open(&path_of(folder, segment), FORMAT, &[(1, read)], |alert| {
        kept.push_back(alert);
        Ok(())
    })
}

fn path_of(folder: &Path, segment: u64) -> PathBuf {
    folder.join(format!("{PREFIX}{segment}"))
}

fn ids_of(alerts: &Kept) -> HashSet<String> {
    alerts.iter().flat_map(|it| &it.alert).map(|alert| alert.id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_alerts_go_and_the_rest_keep_their_numbers_across_a_restart() {
        let folder = tempfile::tempdir().unwrap();
        let alerts = |numbers: std::ops::RangeInclusive<u64>| {
            numbers.map(|it| Alert { id: it.to_string(), ..Alert::default() })
        };
        let mut log = AlertLog::open(folder.path()).unwrap();
        log.append(alerts(1..=ALERTS_IN_A_SEGMENT)).unwrap();
        log.append(alerts(ALERTS_IN_A_SEGMENT..=3 * ALERTS_IN_A_SEGMENT + 5)).unwrap();
        let kept = log.reader().before(u64::MAX, usize::MAX);
        assert!(
            kept.iter()
                .map(|it| it.number)
                .eq((2 * ALERTS_IN_A_SEGMENT + 1..=3 * ALERTS_IN_A_SEGMENT + 5).rev())
        );
        assert!(kept.iter().all(|it| it.alert.as_ref().unwrap().id == it.number.to_string()));
        assert_eq!(names_in(folder.path()).unwrap().len(), 2);

        let mut log = AlertLog::open(folder.path()).unwrap();
        assert!(log.reader().before(u64::MAX, usize::MAX) == kept);
        log.append(alerts(3 * ALERTS_IN_A_SEGMENT..=3 * ALERTS_IN_A_SEGMENT + 6)).unwrap();
        assert_eq!(log.reader().latest(), 3 * ALERTS_IN_A_SEGMENT + 6);
    }
}
