//! The shards that a worker holds. The folder is its own catalog: a file's name says what it is.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundswell_proto::VERSION;
use groundswell_proto::worker::{GetInventoryResponse, PROTOCOL, Shards};
use groundswell_shard::Shard;
use tonic::Status;

use crate::Storage;
use crate::owner::Ownership;

const SHARD_EXTENSION: &str = "gss";
/// Marks a shard that is still arriving.
pub(crate) const ARRIVING: &str = ".arriving";

/// One shard is read again in full this often, to catch damage that does not change a file's modification time.
const SCRUB_EVERY: Duration = Duration::from_secs(10);

/// A graph's fingerprint and a shard's index.
pub(crate) type ShardName = (String, u32);

pub(crate) struct Store {
    pub(crate) ownership: Ownership,
    id: u64,
    storage: Storage,
    shards: BTreeMap<ShardName, HeldShard>,
    scrubbed_at: Instant,
    /// Keeps a second worker out of the folder.
    _lock: Option<File>,
}

struct HeldShard {
    shard: Arc<Shard>,
    checked_at: Instant,
}

/// Where a shard lies in a worker's folder.
pub(crate) fn path_of(folder: &Path, (fingerprint, index): &ShardName) -> PathBuf {
    folder.join(format!("{fingerprint}-{index:03}.{SHARD_EXTENSION}"))
}

fn name_of(path: &Path) -> Option<ShardName> {
    let (fingerprint, index) = path.file_stem()?.to_str()?.split_once('-')?;
    (path.extension()? == SHARD_EXTENSION).then_some((fingerprint.to_owned(), index.parse().ok()?))
}

impl Store {
    pub(crate) fn open(storage: Storage) -> io::Result<Self> {
        let mut store = Self {
            ownership: Ownership::new(),
            id: rand::random(),
            storage: storage.clone(),
            shards: BTreeMap::new(),
            scrubbed_at: Instant::now(),
            _lock: None,
        };
        if let Storage::Folder(folder) = storage {
            let in_folder =
                |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", folder.display()));
            store.read_folder(&folder).map_err(in_folder)?;
        }
        Ok(store)
    }

    fn read_folder(&mut self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("worker.lock"))?;
        lock.try_lock()
            .map_err(|_| io::Error::other("another worker is using this folder; give each its own"))?;
        self._lock = Some(lock);
        self.ownership = Ownership::open(folder)?;

        let id_file = folder.join("worker.id");
        match fs::read_to_string(&id_file).ok().and_then(|id| id.trim().parse().ok()) {
            Some(id) => self.id = id,
            None => fs::write(&id_file, format!("{}\n", self.id))?,
        }
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.to_string_lossy().ends_with(ARRIVING) {
                fs::remove_file(&path)?;
            } else if let Some(name) = name_of(&path) {
                match Shard::open(&path) {
                    Ok(shard) => self.insert(name, shard),
                    Err(error) => self.discard(&name, &error.to_string()),
                }
            }
        }
        Ok(())
    }

    pub(crate) fn insert(&mut self, name: ShardName, shard: Shard) {
        self.shards.insert(name, HeldShard { shard: Arc::new(shard), checked_at: Instant::now() });
    }

    pub(crate) fn remove(&mut self, name: &ShardName) {
        if self.shards.remove(name).is_some() {
            self.delete_file(name);
        }
    }

    /// The shards that a query names.
    pub(crate) fn get(&self, wanted: &Shards) -> Result<Vec<Arc<Shard>>, Status> {
        let get = |&index: &u32| {
            let held = self.shards.get(&(wanted.fingerprint.clone(), index));
            let missing =
                || Status::not_found(format!("it lacks shard {index} of graph {}", wanted.fingerprint));
            held.map(|held| held.shard.clone()).ok_or_else(missing)
        };
        wanted.indices.iter().map(get).collect()
    }

    /// Lists what is held, after discarding what is no longer sound.
    pub(crate) fn inventory(&mut self) -> GetInventoryResponse {
        let changed = self.shards.iter().filter(|(_, held)| !held.shard.is_unchanged());
        for name in Vec::from_iter(changed.map(|(name, _)| name.clone())) {
            self.discard(&name, "its file has changed or gone");
        }
        self.scrub();

        let mut held: Vec<Shards> = Vec::new();
        for (fingerprint, index) in self.shards.keys() {
            match held.last_mut().filter(|last| last.fingerprint == *fingerprint) {
                Some(last) => last.indices.push(*index),
                None => held.push(Shards { fingerprint: fingerprint.clone(), indices: vec![*index] }),
            }
        }
        let stored_bytes = self.shards.values().map(|held| held.shard.bytes()).sum();
        let free_bytes = match &self.storage {
            Storage::Folder(folder) => fs4::available_space(folder).unwrap_or(0),
            Storage::Shared => 0,
        };
        metrics::gauge!("groundswell_worker_shards").set(self.shards.len() as f64);
        metrics::gauge!("groundswell_worker_stored_bytes").set(stored_bytes as f64);
        metrics::gauge!("groundswell_disk_free_bytes").set(free_bytes as f64);
        GetInventoryResponse {
            protocol: PROTOCOL,
            version: VERSION.into(),
            id: self.id,
            held,
            stored_bytes,
            free_bytes,
        }
    }

    /// Checks the shard that has gone unchecked the longest, if that is due.
    fn scrub(&mut self) {
        let Storage::Folder(folder) = &self.storage else { return };
        if self.scrubbed_at.elapsed() < SCRUB_EVERY {
            return;
        }
        self.scrubbed_at = Instant::now();
        let Some((name, held)) = self.shards.iter_mut().min_by_key(|(_, held)| held.checked_at) else {
            return;
        };
        held.checked_at = self.scrubbed_at;
        if let Err(error) = Shard::open(&path_of(folder, name)) {
            let name = name.clone();
            self.discard(&name, &error.to_string());
        }
    }

    fn discard(&mut self, name: &ShardName, cause: &str) {
        // A shared file goes whenever its coordinator has finished with it.
        if matches!(self.storage, Storage::Folder(_)) {
            tracing::warn!(graph = name.0, shard = name.1, cause, "discarding a shard");
            metrics::counter!("groundswell_worker_damaged_shards_total").increment(1);
        }
        self.shards.remove(name);
        self.delete_file(name);
    }

    fn delete_file(&self, name: &ShardName) {
        if let Storage::Folder(folder) = &self.storage {
            // It may be gone already, which is one reason for discarding it.
            fs::remove_file(path_of(folder, name)).ok();
        }
    }
}
