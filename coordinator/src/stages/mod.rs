//! What jobs do. A stage runs on a thread of its own, with rayon for the heavy work, and ends in files.
//! It can always be run again from its start, which is all that resuming a job takes.

mod extract;
mod graph;
mod hashtag_filter;
mod inspect;
mod learn;
mod live;
mod posts;
pub(crate) mod publish;
mod read_options;
mod replay;
mod scope;
mod settings;
mod words;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use groundswell_core::{Error, IoContext, Progress, Result};
use groundswell_input::Source;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{Input, RunSpec, graph_choice};

pub(crate) use live::watch;

use crate::Core;
use crate::catalog::StoredGraph;
use crate::cluster::Asker;
use crate::jobs::graph_source;

/// A part of a job that is not done again once it is journalled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    /// Loads follows and users into shards.
    Graph,
    /// Gives the graph its name, once the workers hold it.
    Naming,
    /// Reads the posts and replays the hashtags.
    Features,
    /// Runs the experiments and writes the report.
    Study,
    /// Trains a model.
    Model,
    /// Ranks the hashtags that are under way.
    Forecast,
    /// Describes files.
    Inspection,
    /// Copies the results to a bucket.
    Publishing,
}

/// What a stage has to work with.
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
    pub(crate) runtime: tokio::runtime::Handle,
}

/// What a stage leaves besides its files.
#[derive(Default)]
pub(crate) struct Finished {
    /// Lines for a person.
    pub(crate) output: String,
    /// The graph that it loaded.
    pub(crate) graph: Option<Arc<StoredGraph>>,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Naming => "naming",
            Self::Features => "features",
            Self::Study => "study",
            Self::Model => "model",
            Self::Forecast => "forecast",
            Self::Inspection => "inspection",
            Self::Publishing => "publishing",
        }
    }

    pub(crate) fn run(self, context: &Context, kind: &Kind) -> Result<Finished> {
        let output = match (self, kind) {
            (Self::Graph, _) => {
                return Ok(Finished { graph: Some(graph::load(context, kind)?), ..Finished::default() });
            }
            (Self::Naming, Kind::LoadGraph(spec)) => graph::name(context, spec)?,
            (Self::Features, Kind::Extract(spec)) => extract::run(context, spec, false)?,
            (Self::Features, Kind::Run(RunSpec { extract: Some(spec), .. })) => {
                extract::run(context, spec, true)?
            }
            (Self::Study, Kind::Evaluate(spec)) => {
                learn::study(context, spec.features.as_ref(), &spec.learn, &spec.study)?
            }
            (Self::Study, Kind::Run(spec)) => learn::study(context, None, &spec.learn, &spec.study)?,
            (Self::Model, Kind::Train(spec)) => {
                learn::model(context, spec.features.as_ref(), &spec.learn, &spec.model)?
            }
            (Self::Model, Kind::Run(spec)) => learn::model(context, None, &spec.learn, &spec.model)?,
            (Self::Forecast, Kind::Predict(spec)) => live::predict::run(context, spec)?,
            (Self::Inspection, Kind::Inspect(spec)) => inspect::run(context, spec)?,
            (Self::Publishing, _) => publish::run(context)?,
            _ => return Err(Error::Internal(format!("this kind of job has no stage {}", self.name()))),
        };
        Ok(Finished { output, graph: None })
    }
}

/// Refuses a spec that its stages would refuse, without reading any input.
pub(crate) fn check(core: &Core, kind: &Kind) -> Result<()> {
    if let Some(graph_choice::Source::Files(files)) = graph_source(kind) {
        graph::check(Some(files))?;
    }
    match kind {
        Kind::LoadGraph(spec) => {
            graph::check(spec.files.as_ref()).and(read_options::parse(&spec.read).map(drop))
        }
        Kind::Extract(spec) => extract::check(spec),
        Kind::Evaluate(spec) => learn::check_features(core, &spec.features)
            .and(learn::study_options(&spec.learn, &spec.study).map(drop)),
        Kind::Train(spec) => learn::check_features(core, &spec.features)
            .and(learn::train_options(&spec.learn, &spec.model).map(drop)),
        Kind::Run(spec) => {
            extract::check(&spec.extract.clone().unwrap_or_default())?;
            learn::study_options(&spec.learn, &spec.study)?;
            learn::train_options(&spec.learn, &spec.model).map(drop)
        }
        Kind::Predict(spec) => live::predict::check(spec),
        Kind::Inspect(spec) => {
            require(&spec.files, "files to inspect").and(read_options::parse(&spec.read).map(drop))
        }
    }
}

fn require(inputs: &[Input], what: &str) -> Result<()> {
    if inputs.is_empty() { Err(Error::BadInput(format!("the job names no {what}"))) } else { Ok(()) }
}

impl Context {
    fn stored_graph(&self) -> Result<&Arc<StoredGraph>> {
        self.graph
            .as_ref()
            .ok_or_else(|| Error::NotFound("the job's graph is no longer stored; submit it again".into()))
    }

    fn asker(&self) -> Result<Asker> {
        Ok(Asker {
            roster: self.core.roster.clone(),
            version: self.stored_graph()?.clone(),
            job_id: self.job_id.clone(),
            progress: self.progress.clone(),
            patience: self.core.config.worker_wait,
        })
    }

    fn whole_file(&self, input: &Input) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.core.inputs.reader(input, &self.progress)?.read_to_end(&mut bytes).reading(&input.name)?;
        Ok(bytes)
    }

    /// Begins the step that reads some files.
    fn read(&self, step: &'static str, inputs: &[Input]) -> Result<Vec<Source>> {
        self.core.inputs.read(step, inputs, &self.progress)
    }
}
