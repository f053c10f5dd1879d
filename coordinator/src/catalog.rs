//! The graphs that the coordinator keeps.
//!
//! A graph's files lie in a folder named by its fingerprint, and a name only points at one. A name or a
//! job keeps a [`StoredGraph`] alive by holding it; a sweep removes those that nobody holds. So giving a name
//! to another graph is one write to the catalog, and a running job never loses its own. A name's earlier
//! versions keep their files on the coordinator's disk, but take no memory and no space on the workers.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use groundswell_core::{Error, IoContext, Result};
use groundswell_graph::{Graph, Manifest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use tokio::sync::watch;

use crate::Config;
use crate::disk::{self, Store};
use crate::graph_name::{NameRecord, check_spelling};

/// One stored graph.
#[derive(Debug)]
pub(crate) struct StoredGraph {
    pub(crate) manifest: Manifest,
    pub(crate) folder: PathBuf,
    graph: OnceLock<Arc<Graph>>,
}

impl StoredGraph {
    pub(crate) fn fingerprint(&self) -> &str {
        &self.manifest.summary.fingerprint
    }

    /// The graph with its users, which are read on the first call.
    pub(crate) fn graph(&self) -> Result<Arc<Graph>> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph.clone());
        }
        let graph = Graph::open(&self.folder, self.manifest.clone())?;
        Ok(self.graph.get_or_init(|| graph.into()).clone())
    }
}

/// The graphs whose shards the workers should hold.
pub(crate) type InUse = watch::Receiver<Vec<Weak<StoredGraph>>>;

pub(crate) struct GraphCatalog {
    store: Store,
    folder: PathBuf,
    names: BTreeMap<String, (NameRecord, Arc<StoredGraph>)>,
    graphs: BTreeMap<String, Weak<StoredGraph>>,
    in_use: watch::Sender<Vec<Weak<StoredGraph>>>,
    /// Changes whenever a name moves to another version.
    switches: watch::Sender<()>,
}

impl GraphCatalog {
    pub(crate) fn open(config: &Config, store: Store) -> Result<Self> {
        let folder = config.graph_folder().join("graphs");
        fs::create_dir_all(&folder).at(&folder)?;
        let (names, graphs, in_use, switches) = Default::default();
        let mut catalog = Self { store: store.clone(), folder, names, graphs, in_use, switches };
        for entry in store.entries("graph/") {
            let manifest: Manifest = catalog.decode(&entry?.1)?;
            catalog.graphs.insert(manifest.summary.fingerprint, Weak::new());
        }
        for entry in store.entries("name/") {
            let record: NameRecord = catalog.decode(&entry?.1)?;
            let stored = catalog.stored(&record.current.fingerprint)?;
            // A command's own workers need only the graph that it uses.
            if config.is_server() {
                catalog.put_in_use(&stored);
            }
            catalog.names.insert(record.name.clone(), (record, stored));
        }
        // What is not in the catalog is left from a load that was cut short.
        for name in disk::names_in(&catalog.folder)?.iter().filter(|name| is_graph_folder(name)) {
            if !catalog.graphs.contains_key(name) {
                disk::remove_folder(&catalog.folder.join(name));
            }
        }
        Ok(catalog)
    }

    pub(crate) fn in_use(&self) -> InUse {
        self.in_use.subscribe()
    }

    /// Tells whenever any name has moved to another version.
    pub(crate) fn switches(&mut self) -> watch::Receiver<()> {
        self.switches.subscribe()
    }

    /// A folder to load a graph in, on the disk where it will stay.
    pub(crate) fn loading_folder(&mut self) -> Result<TempDir> {
        TempDir::with_prefix_in("loading-", &self.folder).at(&self.folder)
    }

    /// Adds a loaded graph. Loading the same one again replaces its files, which repairs any damage.
    pub(crate) fn add(&mut self, loaded: TempDir, graph: Graph) -> Result<Arc<StoredGraph>> {
        let fingerprint = graph.fingerprint().to_owned();
        let folder = self.folder.join(&fingerprint);
        disk::move_files(loaded.path(), &folder, false)?;
        self.write_json(format!("graph/{fingerprint}"), &graph.manifest)?;
        let stored = self.lease(&fingerprint)?;
        stored.graph.get_or_init(|| graph.into());
        Ok(stored)
    }

    /// Holds a stored graph, and has the workers hold its shards.
    pub(crate) fn lease(&mut self, fingerprint: &str) -> Result<Arc<StoredGraph>> {
        let stored = self.stored(fingerprint)?;
        self.put_in_use(&stored);
        Ok(stored)
    }

    /// Leases the current version of a named graph.
    pub(crate) fn lease_named(&mut self, name: &str) -> Result<Arc<StoredGraph>> {
        let (_, stored) = self.named(name)?;
        self.put_in_use(&stored);
        Ok(stored)
    }

    pub(crate) fn named(&self, name: &str) -> Result<(NameRecord, Arc<StoredGraph>)> {
        let unknown =
            || Error::NotFound(format!("no graph is called {name:?}; see `groundswell graph list`"));
        self.names.get(name).cloned().ok_or_else(unknown)
    }

    pub(crate) fn list(&mut self) -> Vec<(NameRecord, Arc<StoredGraph>)> {
        self.names.values().cloned().collect()
    }

    /// Fails unless `job` may give a graph this name.
    pub(crate) fn check_name(&self, name: &str, replace: bool, job: &str) -> Result<()> {
        check_spelling(name)?;
        if !replace && self.names.get(name).is_some_and(|(record, _)| record.job != job) {
            return Err(Error::Taken(format!(
                "there is a graph called {name} already; `groundswell graph update {name}` applies follows and \
                 unfollows to it, and --replace puts these files in the place of all its edges"
            )));
        }
        Ok(())
    }

    /// The output of `job`, if it is the last job to have changed the name.
    pub(crate) fn output_of(&self, name: &str, job: &str) -> Option<String> {
        self.names.get(name).filter(|(record, _)| record.job == job).map(|(record, _)| record.output.clone())
    }

    /// Makes `stored` the next version of a name. `describe` gets that version's number and the graph that it
    /// takes the place of, and gives the job's output, which is kept in the same write.
    pub(crate) fn switch(
        &mut self,
        name: &str,
        stored: Arc<StoredGraph>,
        job: &str,
        describe: impl FnOnce(u64, Option<&StoredGraph>) -> String,
    ) -> Result<String> {
        let before = self.names.get(name);
        let record = NameRecord::switched(before.map(|(record, _)| record), name, stored.fingerprint(), job);
        let output = describe(record.current.number, before.map(|(_, stored)| &**stored));
        self.put(NameRecord { output: output.clone(), ..record }, stored)?;
        Ok(output)
    }

    /// Returns a name to the version before its present one, which must be `from` unless that is 0.
    pub(crate) fn roll_back(&mut self, name: &str, from: u64) -> Result<(NameRecord, Arc<StoredGraph>)> {
        let record = self.named(name)?.0.rolled_back(from)?;
        let stored = self.lease(&record.current.fingerprint)?;
        self.put(record, stored)?;
        self.sweep();
        self.named(name)
    }

    fn put(&mut self, record: NameRecord, stored: Arc<StoredGraph>) -> Result<()> {
        self.write_json(format!("name/{}", record.name), &record)?;
        self.names.insert(record.name.clone(), (record, stored));
        self.switches.send_replace(());
        Ok(())
    }

    pub(crate) fn delete(&mut self, name: &str) -> Result<()> {
        self.named(name)?;
        self.store.write([(format!("name/{name}"), None)])?;
        self.names.remove(name);
        self.sweep();
        Ok(())
    }

    /// Removes the graphs that nobody holds, and that no name can be rolled back to.
    pub(crate) fn sweep(&mut self) {
        self.graphs.retain(|fingerprint, stored| {
            let mut versions = self.names.values().flat_map(|(record, _)| record.versions());
            let is_removed = stored.strong_count() == 0
                && !versions.any(|version| version.fingerprint == *fingerprint)
                && self.store.write([(format!("graph/{fingerprint}"), None)]).is_ok();
            if is_removed {
                disk::remove_folder(&self.folder.join(fingerprint));
            }
            !is_removed
        });
        self.in_use.send_if_modified(|in_use| in_use.extract_if(.., |it| it.strong_count() == 0).count() > 0);
        metrics::gauge!("groundswell_graphs").set(self.names.len() as f64);
    }

    fn stored(&mut self, fingerprint: &str) -> Result<Arc<StoredGraph>> {
        if let Some(stored) = self.graphs.get(fingerprint).and_then(Weak::upgrade) {
            return Ok(stored);
        }
        let manifest = self.store.get(&format!("graph/{fingerprint}"))?.ok_or_else(no_longer_stored)?;
        let manifest = self.decode(&manifest)?;
        let stored =
            Arc::new(StoredGraph { manifest, folder: self.folder.join(fingerprint), graph: OnceLock::new() });
        self.graphs.insert(fingerprint.into(), Arc::downgrade(&stored));
        Ok(stored)
    }

    fn write_json(&self, key: String, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(|error| self.store.failure(error))?;
        self.store.write([(key, Some(json))])
    }

    fn decode<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T> {
        serde_json::from_slice(json).map_err(|error| self.store.failure(error))
    }

    fn put_in_use(&self, stored: &Arc<StoredGraph>) {
        let stored = Arc::downgrade(stored);
        if !self.in_use.borrow().iter().any(|it| it.ptr_eq(&stored)) {
            self.in_use.send_modify(|in_use| in_use.push(stored));
        }
    }
}

pub(crate) fn no_longer_stored() -> Error {
    Error::NotFound("the job's graph is no longer stored; submit the job again".into())
}

/// Whether we could have made a folder of that name. `--data` may point at a folder that holds other things.
fn is_graph_folder(name: &str) -> bool {
    name.starts_with("loading-") || (name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
