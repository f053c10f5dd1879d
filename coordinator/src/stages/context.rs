//! What every stage is given: its job's graph, folders and progress, and the way to its inputs.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_input::{Notes, Options, Source};
use groundswell_model::Checkpoint;
use groundswell_proto::v1::{ForecastSpec, Input, ReadOptions};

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
    pub(crate) runtime: tokio::runtime::Handle,
}

impl Context {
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
        self.core.inputs.reader(input, &self.progress)?.read_to_end(&mut bytes).reading(&input.name)?;
        Ok(bytes)
    }

    /// Begins the step that reads some files.
    pub(super) fn read(&self, step: &'static str, inputs: &[Input]) -> Result<Vec<Source>> {
        self.core.inputs.read(step, inputs, &self.progress)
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
