//! What every stage is given: its job's graph, folders and progress, and the way to its inputs.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_input::{Notes, Options, Source};
use groundswell_model::Checkpoint;
use groundswell_proto::v1::{ForecastSpec, Input, ReadOptions};
use groundswell_rpc::on_threads_of;
use tokio::sync::watch;

use super::read_options;
use super::words::line;
use crate::Core;
use crate::catalog::{StoredGraph, no_longer_stored};
use crate::cluster::Asker;

/// What a stage has to work with.
#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) core: Arc<Core>,
    pub(crate) job_id: String,
    pub(crate) progress: Progress,
    /// The job's graph, once it has one. All clones share it, so a graph that is replaced is released.
    graph: watch::Sender<Option<Arc<StoredGraph>>>,
    /// The bytes of follows and posts that it may hold.
    pub(crate) memory: usize,
    /// An empty folder, removed after the stage.
    pub(crate) scratch: PathBuf,
    /// Where to write the files that are results.
    pub(crate) out: PathBuf,
    /// The results of the earlier stages.
    pub(crate) results: PathBuf,
    /// The folder in a bucket that the results are published to. It is empty if there is none.
    pub(crate) publish_to: String,
    /// How its files were read.
    pub(crate) notes: Notes,
    /// The files that it has begun to read, which must not change until it has finished with them.
    open_inputs: Arc<Mutex<Vec<Input>>>,
    pub(crate) runtime: tokio::runtime::Handle,
}

impl Context {
    /// Its folders are the coordinator's own, which is enough for work that writes no results: spilled data has no
    /// file name. It must be called inside the runtime.
    pub(crate) fn new(core: Arc<Core>, job_id: String, progress: Progress, memory: usize) -> Self {
        let folder = core.config.data.clone();
        Self {
            core,
            job_id,
            progress,
            graph: watch::Sender::new(None),
            memory,
            scratch: folder.clone(),
            out: folder.clone(),
            results: folder,
            publish_to: String::new(),
            notes: Notes::default(),
            open_inputs: Arc::default(),
            runtime: tokio::runtime::Handle::current(),
        }
    }

    /// A copy that has a graph of its own.
    pub(crate) fn with_graph(&self, graph: Option<Arc<StoredGraph>>) -> Self {
        Self { graph: watch::Sender::new(graph), ..self.clone() }
    }

    /// The job's graph, if it has one.
    pub(crate) fn graph(&self) -> Option<Arc<StoredGraph>> {
        self.graph.borrow().clone()
    }

    /// Replaces the graph, here and in every clone.
    pub(crate) fn set_graph(&self, graph: Option<Arc<StoredGraph>>) {
        self.graph.send_replace(graph);
    }

    /// Runs a stage or a watch in a thread pool that no other job uses. Queries are answered and summed in a second
    /// pool, named by the plain job id, because the stage waits for them and its own pool may have only one thread.
    pub(crate) fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        on_threads_of(&format!("stage of {}", self.job_id), work)
    }

    /// The graph of a job that must have one.
    pub(super) fn stored_graph(&self) -> Result<Arc<StoredGraph>> {
        self.graph().ok_or_else(no_longer_stored)
    }

    pub(super) fn asker(&self) -> Result<Asker> {
        Ok(self.asker_of(self.stored_graph()?))
    }

    pub(super) fn asker_of(&self, stored: Arc<StoredGraph>) -> Asker {
        Asker {
            roster: self.core.roster.clone(),
            stored,
            job_id: self.job_id.clone(),
            progress: self.progress.clone(),
            timeout: self.core.config.worker_wait,
        }
    }

    pub(super) fn whole_file(&self, input: &Input) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.core
            .inputs
            .read_at_once(input, &self.progress, |file| file.read_to_end(&mut bytes).reading(&input.name))?;
        Ok(bytes)
    }

    /// Begins the step that reads some files.
    pub(super) fn read(&self, step: &'static str, inputs: &[Input]) -> Result<Vec<Source>> {
        self.open_inputs().extend_from_slice(inputs);
        self.core.inputs.read(step, inputs, &self.progress)
    }

    /// Returns the outcome of reading files, or an error if one of them changed meanwhile. Nothing that was read from a
    /// changed file may be shown, even in an error. After this call the files may change. Every stage ends with it.
    pub(crate) fn finish_reading<T>(&self, outcome: Result<T>) -> Result<T> {
        let inputs = std::mem::take(&mut *self.open_inputs());
        self.core.inputs.check_unchanged(&inputs).and(outcome)
    }

    fn open_inputs(&self) -> MutexGuard<'_, Vec<Input>> {
        self.open_inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The options for reading files. Once the job has a graph, ids keep or lose their letter case as in that graph.
    pub(super) fn read_options(&self, options: &Option<ReadOptions>) -> Result<Options> {
        let mut options = Options {
            scratch: Some(self.scratch.clone()),
            notes: self.notes.clone(),
            ..read_options::parse(options)?
        };
        if let Some(stored) = self.graph() {
            options.id_case = stored.graph()?.id_case;
        }
        Ok(options)
    }

    /// The options for reading a forecast's graph. Ids keep or lose their letter case as in the forecast's state.
    pub(super) fn read_as_its_state(&self, spec: &ForecastSpec) -> Result<Option<ReadOptions>> {
        let mut read = spec.read.clone().unwrap_or_default();
        if let Some(state) = spec.state.first()
            && let Some(case) = Checkpoint::id_case_of(&self.whole_file(state)?)
        {
            read.id_case = case.to_string();
        }
        Ok(Some(read))
    }

    /// How the stage's files have been read, for a person.
    pub(super) fn reading_notes(&self) -> String {
        let fields = self.notes.fields().into_iter().map(|fields| line("Fields", &fields));
        fields.chain(self.notes.warnings().iter().map(|warning| line("Warning", warning))).collect()
    }
}

/// Refuses an empty list of inputs.
pub(super) fn require(inputs: &[Input], what: &str) -> Result<()> {
    if inputs.is_empty() { Err(Error::BadInput(format!("the job names no {what}"))) } else { Ok(()) }
}
