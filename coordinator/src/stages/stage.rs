//! The stages that each kind of job has, and what runs and checks each.

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{RunSpec, TrainSpec, graph_choice};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::learn::TREND;
use super::{
    Context, explain, extract, findings, graph, inspect, learn, live, publish, read_options, require,
};
use crate::catalog::StoredGraph;
use crate::spec::graph_source;
use crate::{Core, boards};

/// A part of a job that is not done again once it is journalled.
#[derive(Clone, Copy, Debug, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Stage {
    /// Loads follows and users into shards.
    Graph,
    /// Gives the graph its name, once the workers hold it.
    Naming,
    /// Applies changes to a named graph, and switches the name to the result.
    Update,
    /// Reads the posts and replays the hashtags.
    Features,
    /// That, and trains a trend model on the same posts, which may have come from a pipe.
    FeaturesAndTrend,
    /// Trains a trend model.
    Trend,
    /// Runs the experiments and writes the report.
    Study,
    /// Trains a forecaster or the paper's forest, unless the job has a trend model.
    Model,
    /// Ranks the hashtags that are under way.
    Forecast,
    /// Tells how some hashtags spread.
    Explanation,
    /// Runs a board until it is stopped.
    Board,
    /// Describes files.
    Inspection,
    /// Copies the results to a bucket.
    Publishing,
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
    /// The stage that [`Self::name`] calls so.
    pub(crate) fn named(name: &str) -> Result<Self> {
        Self::iter().find(|stage| stage.name() == name).ok_or_else(|| {
            Error::Internal(format!(
                "this release has no stage called {name:?}; submit the job again, or upgrade Groundswell"
            ))
        })
    }

    /// The journal stores this, so a released name never changes.
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// The results that it always writes.
    fn results(self) -> &'static [&'static str] {
        match self {
            Self::Trend => &["metrics.json", "model.gsm", "report.html"],
            Self::Features | Self::FeaturesAndTrend => groundswell_dataset::FILES,
            Self::Study => &["metrics.json", "report.html"],
            Self::Model => &["model.gsm"],
            Self::Forecast => &["predictions.csv"],
            Self::Explanation => groundswell_explain::FILES,
            Self::Graph | Self::Naming | Self::Update | Self::Board | Self::Inspection | Self::Publishing => {
                &[]
            }
        }
    }

    pub(crate) fn run(self, context: &Context, kind: &Kind) -> Result<Finished> {
        let output = match (self, kind) {
            (Self::Graph, _) => {
                let graph = Some(graph::load(context, kind)?);
                return Ok(Finished { output: context.reading_notes(), graph });
            }
            (Self::Naming, Kind::LoadGraph(spec)) => graph::name(context, spec)?,
            (Self::Update, Kind::UpdateGraph(spec)) => graph::update(context, spec)?,
            (Self::Features, Kind::Extract(spec)) => extract::run(context, spec, false)?.0,
            (Self::Features, Kind::Run(RunSpec { extract: Some(spec), .. })) => {
                extract::run(context, spec, true)?.0
            }
            (Self::FeaturesAndTrend, Kind::Run(spec)) => learn::features_and_trend(context, spec)?,
            (Self::Trend, Kind::Train(TrainSpec { trend: Some(spec), learn, .. })) => {
                live::train::run(context, spec, learn.as_ref().map_or(0, |learn| learn.seed))?
            }
            (Self::Model, Kind::Run(_)) if findings::earlier_trend(context)?.is_some() => String::new(),
            (Self::Study, Kind::Evaluate(spec)) => {
                learn::study(context, spec.features.as_ref(), &spec.learn, &spec.study)?
            }
            (Self::Study, Kind::Run(spec)) => learn::study(context, None, &spec.learn, &spec.study)?,
            (Self::Model, Kind::Train(spec)) => {
                learn::model(context, spec.features.as_ref(), &spec.learn, &spec.model)?
            }
            (Self::Model, Kind::Run(spec)) => learn::model(context, None, &spec.learn, &spec.model)?,
            (Self::Forecast, Kind::Predict(spec)) => live::predict::run(context, spec)?,
            (Self::Explanation, Kind::Explain(spec)) => explain::run(context, spec)?,
            (Self::Board, Kind::Serve(spec)) => match boards::run(context, spec)? {},
            (Self::Inspection, Kind::Inspect(spec)) => inspect::run(context, spec)?,
            (Self::Publishing, _) => publish::run(context)?,
            _ => return Err(Error::Internal(format!("this kind of job has no stage {}", self.name()))),
        };
        let output =
            if matches!(self, Self::Inspection) { output } else { context.reading_notes() + &output };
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
        Kind::UpdateGraph(spec) => graph::check_update(spec).and(read_options::parse(&spec.read).map(drop)),
        Kind::Extract(spec) => extract::check(spec),
        Kind::Evaluate(spec) => learn::check_features(core, &spec.features)
            .and(learn::study_options(&spec.learn, &spec.study).map(drop)),
        Kind::Train(TrainSpec { trend: Some(trend), features: None, model, .. }) if allows_trend(model) => {
            live::train::check(trend)
        }
        Kind::Train(TrainSpec { trend, model, .. }) if trend.is_some() || model == TREND => {
            let cause = "a trend model learns from --posts, and the other kinds from the features that \
                         `extract` wrote";
            Err(Error::BadInput(cause.into()))
        }
        Kind::Train(spec) => learn::check_features(core, &spec.features)
            .and(learn::train_options(&spec.learn, &spec.model).map(drop)),
        Kind::Run(spec) => {
            extract::check(&spec.extract.clone().unwrap_or_default())?;
            learn::study_options(&spec.learn, &spec.study)?;
            learn::train_options(&spec.learn, if spec.model == TREND { "" } else { &spec.model }).map(drop)
        }
        Kind::Predict(spec) => live::predict::check(spec),
        Kind::Explain(spec) => explain::check(spec),
        Kind::Serve(spec) => boards::check(core, spec),
        Kind::Inspect(spec) => {
            require(&spec.files, "files to inspect").and(read_options::parse(&spec.read).map(drop))
        }
    }
}

/// Whether a spec asks for a trend model, or leaves the kind open.
fn allows_trend(model: &str) -> bool {
    model.is_empty() || model == TREND
}

const LOAD_GRAPH: &str = "graph load";
const UPDATE_GRAPH: &str = "graph update";
/// The commands of the jobs that change graphs.
pub(crate) const GRAPH_COMMANDS: [&str; 2] = [LOAD_GRAPH, UPDATE_GRAPH];

/// A job's command, and the stages that it gets when it is submitted.
pub(crate) fn plan(kind: &Kind, publish_to: &str) -> (&'static str, Vec<Stage>) {
    let (name, stages): (_, &[Stage]) = match kind {
        Kind::LoadGraph(_) => (LOAD_GRAPH, &[Stage::Graph, Stage::Naming]),
        Kind::UpdateGraph(_) => (UPDATE_GRAPH, &[Stage::Update]),
        Kind::Extract(_) => ("extract", &[Stage::Features]),
        Kind::Evaluate(_) => ("evaluate", &[Stage::Study]),
        Kind::Train(TrainSpec { trend: Some(_), .. }) => ("train", &[Stage::Trend]),
        Kind::Train(_) => ("train", &[Stage::Model]),
        Kind::Run(spec) if allows_trend(&spec.model) => {
            ("run", &[Stage::FeaturesAndTrend, Stage::Study, Stage::Model])
        }
        Kind::Run(_) => ("run", &[Stage::Features, Stage::Study, Stage::Model]),
        Kind::Predict(_) => ("predict", &[Stage::Forecast]),
        Kind::Explain(_) => ("explain", &[Stage::Explanation]),
        Kind::Serve(_) => ("serve", &[Stage::Board]),
        Kind::Inspect(_) => ("inspect", &[Stage::Inspection]),
    };
    let loads_its_own = matches!(graph_source(kind), Some(graph_choice::Source::Files(_)));
    let (first, last) =
        (loads_its_own.then_some(Stage::Graph), (!publish_to.is_empty()).then_some(Stage::Publishing));
    (name, first.into_iter().chain(stages.iter().copied()).chain(last).collect())
}

/// The names of the results that a job is sure to write, so that their places can be checked before it runs.
pub fn planned_results(kind: &Kind) -> Vec<String> {
    let history = matches!(kind, Kind::Predict(spec) if spec.every.is_some()).then_some(&"history.csv");
    plan(kind, "").1.into_iter().flat_map(Stage::results).chain(history).map(ToString::to_string).collect()
}
