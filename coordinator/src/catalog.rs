//! The graphs that the coordinator keeps.
//!
//! A graph's files lie in a folder named by its fingerprint, and a name only points at one. A name or a
//! job keeps a [`StoredGraph`] alive by holding it; a sweep removes those that nobody holds. So giving a name
//! to another graph is one write to the catalog, and a running job never loses its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};
use std::time::SystemTime;

use groundswell_core::{Error, IoContext, Result};
use groundswell_graph::{Graph, Manifest};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::sync::watch;

use crate::Config;
use crate::disk::{self, Store};

const LONGEST_NAME: usize = 63;

/// One stored graph.
#[derive(Debug)]
pub(crate) struct StoredGraph {
    pub(crate) manifest: Manifest,
    pub(crate) folder: PathBuf,
    graph: OnceLock<Graph>,
}

impl StoredGraph {
    pub(crate) fn fingerprint(&self) -> &str {
        &self.manifest.summary.fingerprint
    }

    /// The graph with its users, which are read on the first call.
    pub(crate) fn graph(&self) -> Result<&Graph> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let graph = Graph::open(&self.folder, self.manifest.clone())?;
        Ok(self.graph.get_or_init(|| graph))
    }
}

/// What the catalog holds of a name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Naming {
    pub(crate) name: String,
    fingerprint: String,
    pub(crate) time: SystemTime,
    /// The job that gave the name, which may do so again if it is resumed.
    job: String,
}

/// The graphs whose shards the workers should hold.
pub(crate) type InUse = watch::Receiver<Vec<Weak<StoredGraph>>>;

pub(crate) struct GraphCatalog {
    catalog: Store,
    folder: PathBuf,
    names: BTreeMap<String, (Naming, Arc<StoredGraph>)>,
    versions: BTreeMap<String, Weak<StoredGraph>>,
    in_use: watch::Sender<Vec<Weak<StoredGraph>>>,
}

impl GraphCatalog {
    pub(crate) fn open(config: &Config, catalog: Store) -> Result<Self> {
        let folder = config.library().join("graphs");
        fs::create_dir_all(&folder).at(&folder)?;
        let (names, versions, in_use) = Default::default();
        let mut library = Self { catalog: catalog.clone(), folder, names, versions, in_use };
        for manifest in catalog.range("graph/", "graph0") {
            let manifest: Manifest =
                serde_json::from_slice(&manifest?).map_err(|error| catalog.failure(error))?;
            library.versions.insert(manifest.summary.fingerprint, Weak::new());
        }
        for naming in catalog.range("name/", "name0") {
            let naming: Naming = serde_json::from_slice(&naming?).map_err(|error| catalog.failure(error))?;
            let version = library.version(&naming.fingerprint)?;
            // A command's own workers need only the graph that it uses.
            if config.is_server() {
                library.put_in_use(&version);
            }
            library.names.insert(naming.name.clone(), (naming, version));
        }
        // What is not in the catalog is left from a load that was cut short.
        for name in disk::names_in(&library.folder)?.iter().filter(|name| is_ours(name)) {
            if !library.versions.contains_key(name) {
                disk::remove_folder(&library.folder.join(name));
            }
        }
        Ok(library)
    }

    pub(crate) fn in_use(&self) -> InUse {
        self.in_use.subscribe()
    }

    /// A folder to load a graph in, on the disk where it will stay.
    pub(crate) fn loading_folder(&mut self) -> Result<TempDir> {
        TempDir::with_prefix_in("loading-", &self.folder).at(&self.folder)
    }

    /// Takes in a loaded graph. Loading the same one again replaces its files, which mends any damage.
    pub(crate) fn add(&mut self, loaded: TempDir, graph: Graph) -> Result<Arc<StoredGraph>> {
        let fingerprint = graph.fingerprint().to_owned();
        let folder = self.folder.join(&fingerprint);
        disk::move_files(loaded.path(), &folder, false)?;
        let manifest = serde_json::to_vec(&graph.manifest).map_err(|error| self.catalog.failure(error))?;
        self.catalog.write([(format!("graph/{fingerprint}"), Some(manifest))])?;
        let version = self.lease(&fingerprint)?;
        version.graph.get_or_init(|| graph);
        Ok(version)
    }

    /// Holds a stored graph, and has the workers hold its shards.
    pub(crate) fn lease(&mut self, fingerprint: &str) -> Result<Arc<StoredGraph>> {
        let version = self.version(fingerprint)?;
        self.put_in_use(&version);
        Ok(version)
    }

    /// The same, by name.
    pub(crate) fn lease_named(&mut self, name: &str) -> Result<Arc<StoredGraph>> {
        let (_, version) = self.named(name)?;
        self.put_in_use(&version);
        Ok(version)
    }

    pub(crate) fn named(&self, name: &str) -> Result<(Naming, Arc<StoredGraph>)> {
        let unknown =
            || Error::NotFound(format!("no graph is called {name:?}; see `groundswell graph list`"));
        self.names.get(name).cloned().ok_or_else(unknown)
    }

    pub(crate) fn list(&mut self) -> Vec<(Naming, Arc<StoredGraph>)> {
        self.names.values().cloned().collect()
    }

    /// Fails unless `job` may give a graph this name.
    pub(crate) fn check_name(&self, name: &str, replace: bool, job: &str) -> Result<()> {
        let is_plain = |c: char| c.is_ascii_alphanumeric();
        let is_valid = name.starts_with(is_plain) && name.chars().all(|c| is_plain(c) || "._-".contains(c));
        if !is_valid || name.len() > LONGEST_NAME {
            return Err(Error::BadInput(format!(
                "a graph's name is up to {LONGEST_NAME} letters, digits, dots, hyphens and underscores, and starts \
                 with a letter or a digit"
            )));
        }
        if !replace && self.names.get(name).is_some_and(|(naming, _)| naming.job != job) {
            return Err(Error::Taken(format!(
                "there is a graph called {name} already; add --replace to switch it"
            )));
        }
        Ok(())
    }

    pub(crate) fn name(
        &mut self,
        name: &str,
        version: Arc<StoredGraph>,
        replace: bool,
        job: &str,
    ) -> Result<()> {
        self.check_name(name, replace, job)?;
        let fingerprint = version.fingerprint().to_owned();
        let naming = Naming { name: name.into(), fingerprint, time: SystemTime::now(), job: job.into() };
        let value = serde_json::to_vec(&naming).map_err(|error| self.catalog.failure(error))?;
        self.catalog.write([(format!("name/{name}"), Some(value))])?;
        self.names.insert(name.into(), (naming, version));
        Ok(())
    }

    pub(crate) fn delete(&mut self, name: &str) -> Result<()> {
        self.named(name)?;
        self.catalog.write([(format!("name/{name}"), None)])?;
        self.names.remove(name);
        self.sweep();
        Ok(())
    }

    /// Removes the graphs that nobody holds.
    pub(crate) fn sweep(&mut self) {
        self.versions.retain(|fingerprint, version| {
            let is_removed = version.strong_count() == 0
                && self.catalog.write([(format!("graph/{fingerprint}"), None)]).is_ok();
            if is_removed {
                disk::remove_folder(&self.folder.join(fingerprint));
            }
            !is_removed
        });
        self.in_use.send_if_modified(|in_use| in_use.extract_if(.., |it| it.strong_count() == 0).count() > 0);
        metrics::gauge!("groundswell_graphs").set(self.names.len() as f64);
    }

    fn version(&mut self, fingerprint: &str) -> Result<Arc<StoredGraph>> {
        if let Some(version) = self.versions.get(fingerprint).and_then(Weak::upgrade) {
            return Ok(version);
        }
        let gone = || Error::NotFound("the job's graph is no longer stored; submit the job again".into());
        let manifest = self.catalog.get(&format!("graph/{fingerprint}"))?.ok_or_else(gone)?;
        let manifest = serde_json::from_slice(&manifest).map_err(|error| self.catalog.failure(error))?;
        let version =
            Arc::new(StoredGraph { manifest, folder: self.folder.join(fingerprint), graph: OnceLock::new() });
        self.versions.insert(fingerprint.into(), Arc::downgrade(&version));
        Ok(version)
    }

    fn put_in_use(&self, version: &Arc<StoredGraph>) {
        let version = Arc::downgrade(version);
        if !self.in_use.borrow().iter().any(|it| it.ptr_eq(&version)) {
            self.in_use.send_modify(|in_use| in_use.push(version));
        }
    }
}

/// Whether we could have made a folder of that name. `--data` may point at a folder that holds other things.
fn is_ours(name: &str) -> bool {
    name.starts_with("loading-") || (name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
