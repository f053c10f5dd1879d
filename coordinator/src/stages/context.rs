//! What every stage is given: its job's graph, folders and progress, and the way to its inputs.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_input::{Notes, Options, Source};
use groundswell_model::Checkpoint;
use groundswell_proto::v1::{ForecastSpec, Input, ReadOptions};
use groundswell_rpc::on_threads_of;

use super::read_options;
use super::words::line;
use crate::Core;
use crate::catalog::StoredGraph;
use crate::cluster::Asker;

/// What a stage has to work with.
#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) core: Arc<Core>,
    pub(crate) job_id: String,
    pub(crate) progress: Progress,
    /// The job's graph, once it has one.
    pub(crate) graph: Option<Arc<StoredGraph>>,
    /// The bytes of follows and posts that it may hold.
    pub(crate) memory: usize,
    /// An empty folder, removed after the stage.
    pub(crate) scratch: PathBuf,
    /// Where to write the files that are results.
    pub(crate) out: PathBuf,
    /// The results of the earlier stages.
    pub(crate) results: PathBuf,
    /// The folder in a bucket that they go to in the end, or nothing.
    pub(crate) publish_to: String,
    /// How its files were read.
    pub(crate) notes: Notes,
    /// The files that it has begun to read, which must not change until it has finished with them.
    pub(crate) open_inputs: Arc<Mutex<Vec<Input>>>,
    pub(crate) runtime: tokio::runtime::Handle,
}

impl Context {
    /// Runs a stage or a watch on threads that no other job has. The job has a second pool, under its plain id, to
    /// answer queries and sum the answers: the stage waits for those, and may have only one thread.
    pub(crate) fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        on_threads_of(&format!("stage of {}", self.job_id), work)
    }

    pub(super) fn stored_graph(&self) -> Result<&Arc<StoredGraph>> {
        self.graph
            .as_ref()
            .ok_or_else(|| Error::NotFound("the job's graph is no longer stored; submit it again".into()))
    }

    pub(super) fn asker(&self) -> Result<Asker> {
        Ok(self.asker_of(self.stored_graph()?.clone()))
    }

    pub(super) fn asker_of(&self, stored: Arc<StoredGraph>) -> Asker {
        Asker {
            roster: self.core.roster.clone(),
            stored,
            job_id: self.job_id.clone(),
            progress: self.progress.clone(),
            patience: self.core.config.worker_wait,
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

    /// Gives the outcome of reading files, unless one of them has changed: what was read from that is not to be shown,
    /// even in an error. From here on they may change. The end of a stage calls this for any that are left.
    pub(crate) fn finish_reading<T>(&self, outcome: Result<T>) -> Result<T> {
        let inputs = std::mem::take(&mut *self.open_inputs());
        self.core.inputs.check_unchanged(&inputs).and(outcome)
    }

    fn open_inputs(&self) -> MutexGuard<'_, Vec<Input>> {
        self.open_inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Users are named as in the job's graph, once it has one.
    pub(super) fn read_options(&self, options: &Option<ReadOptions>) -> Result<Options> {
        let mut options = Options {
            scratch: Some(self.scratch.clone()),
            notes: self.notes.clone(),
            ..read_options::parse(options)?
        };
        if let Some(stored) = &self.graph {
            options.id_case = stored.graph()?.id_case;
        }
        Ok(options)
    }

    /// How to read the graph of a forecast, so that its state finds the users that it has counted.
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
