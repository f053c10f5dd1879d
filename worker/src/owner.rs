//! Which coordinator a worker serves.
//!
//! A coordinator removes every shard that it does not know, so two on one worker would undo each other's work. The
//! worker belongs to the first that names itself, and remembers it across restarts. Another may take over by naming
//! that one, once it is silent. A restored copy has its original's id, so it is served unless both are running.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use groundswell_core::envelope::{Format, Refusal};
use groundswell_proto::worker::Coordinator;

const FILE: &str = "coordinator.id";
const FORMAT: Format = Format { name: "record of a coordinator", magic: *b"GSWOWNER", version: 1 };

/// A coordinator that has not called for this long is taken to have stopped. One that runs calls twice a second.
const OWNER_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Ownership {
    owner: Option<Owner>,
    /// Where the owner is recorded, if anywhere.
    file: Option<PathBuf>,
    /// When the owner last called, or else when this worker started.
    heard_at: Instant,
    /// The owner's processes that have called recently, by the time that they started.
    processes: BTreeMap<i64, Calls>,
}

#[derive(PartialEq)]
struct Owner {
    id: String,
    /// Where a person can find it.
    place: String,
}

struct Calls {
    first: Instant,
    last: Instant,
}

impl Ownership {
    /// For a worker that has no coordinator yet, and no folder to record one in.
    pub(crate) fn new() -> Self {
        Self { owner: None, file: None, heard_at: Instant::now(), processes: BTreeMap::new() }
    }

    /// Reads the owner that is recorded in a worker's folder.
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let file = folder.join(FILE);
        let owner = match fs::read(&file).map(|bytes| FORMAT.open(&bytes, &[(1, Owner::read_v1)])) {
            Ok(Ok(opened)) => Some(opened.contents),
            Ok(Err(refusal @ Refusal::TooNew(..))) => return Err(io::Error::other(refusal)),
            Ok(Err(refusal)) => {
                tracing::warn!(cause = %refusal, "serving the first coordinator that calls");
                None
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        Ok(Self { owner, file: Some(file), ..Self::new() })
    }

    /// Lets a coordinator in, or says why not. Release 0.1.0 does not name itself, so it never becomes the owner.
    pub(crate) fn admit(
        &mut self,
        caller: Option<Coordinator>,
        location: &str,
        now: Instant,
    ) -> Result<(), String> {
        let Coordinator { id, folder, started, takes_over_from } = caller.unwrap_or_default();
        if let Some(owner) = self.owner.as_ref().filter(|owner| owner.id != id) {
            let owner_id = &owner.id;
            let serves = format!("it serves coordinator {owner_id} {}", owner.place);
            if takes_over_from != *owner_id {
                return Err(format!(
                    "{serves}; if that one is gone for good, start this one with --take-over-from {owner_id}"
                ));
            }
            if now - self.heard_at < OWNER_TIMEOUT {
                return Err(format!("{serves}, which is still running, or has only just stopped"));
            }
            self.processes.clear();
        }
        if id.is_empty() {
            return Ok(());
        }
        if let (true, Some(owner)) = (self.has_older_running_process(started, now), &self.owner) {
            return Err(format!("it serves another copy of this coordinator, {}; stop one", owner.place));
        }
        self.heard_at = now;
        self.record(Owner { id, place: format!("{location} with its data in {folder}") });
        Ok(())
    }

    /// Notes a call from one of the owner's processes, and tells whether an older one has called since its first.
    fn has_older_running_process(&mut self, started: i64, now: Instant) -> bool {
        self.processes.retain(|_, calls| now - calls.last < OWNER_TIMEOUT);
        let own = self.processes.entry(started).or_insert(Calls { first: now, last: now });
        own.last = now;
        let first = own.first;
        self.processes.range(..started).any(|(_, older)| older.last > first)
    }

    fn record(&mut self, owner: Owner) {
        if self.owner.as_ref() == Some(&owner) {
            return;
        }
        tracing::info!(coordinator = owner.id, place = owner.place, "serving a coordinator");
        // A worker with a full disk can still answer for the shards that it has.
        if let Some(Err(error)) = self.file.as_ref().map(|file| owner.write(file)) {
            tracing::warn!(%error, "cannot record which coordinator this worker serves");
        }
        self.owner = Some(owner);
    }
}

impl Owner {
    fn read_v1(body: &[u8]) -> Option<Self> {
        let (id, place) = str::from_utf8(body).ok()?.split_once('\n')?;
        Some(Self { id: id.into(), place: place.into() })
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let unfinished = path.with_extension("unfinished");
        let file = File::create(&unfinished)?;
        FORMAT.write(&file, &[self.id.as_bytes(), b"\n", self.place.as_bytes()])?;
        file.sync_all()?;
        fs::rename(unfinished, path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(ownership: &mut Ownership, id: &str, started: i64, now: Instant) -> bool {
        let caller = Coordinator { id: id.into(), started, ..Coordinator::default() };
        ownership.admit(Some(caller), "here", now).is_ok()
    }

    #[test]
    fn a_coordinator_without_an_id_is_served_until_one_with_an_id_calls() {
        let (mut ownership, now) = (Ownership::new(), Instant::now());
        assert_eq!(ownership.admit(None, "here", now), Ok(()));
        assert!(call(&mut ownership, "new", 1, now));
        assert!(ownership.admit(None, "here", now + OWNER_TIMEOUT).unwrap_err().contains("coordinator new"));
    }

    #[test]
    fn a_younger_process_is_served_at_once_unless_the_older_goes_on_calling() {
        let (mut ownership, began) = (Ownership::new(), Instant::now());
        let calls = [(1, 0), (2, 1), (1, 2), (2, 3), (1, 4), (2, 9), (2, 14)];
        let served = calls.map(|(started, second)| {
            call(&mut ownership, "id", started, began + Duration::from_secs(second))
        });
        assert_eq!(served, [true, true, true, false, true, false, true]);
    }
}
