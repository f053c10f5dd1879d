//! The inputs and the graph that each kind of job's spec names.

use groundswell_proto::journal::JobRecord;
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::*;

/// The spec of a job that has not ended.
pub(crate) fn of_record(record: &JobRecord) -> Option<&Kind> {
    record.spec.as_ref()?.kind.as_ref()
}

/// The graph that a job works on.
pub(crate) fn graph_source(kind: &Kind) -> Option<&Source> {
    let choice = match kind {
        Kind::Extract(spec) | Kind::Run(RunSpec { extract: Some(spec), .. }) => &spec.graph,
        Kind::Inspect(spec) => &spec.graph,
        Kind::Explain(spec) => &spec.graph,
        Kind::Predict(PredictSpec { forecast, .. })
        | Kind::Train(TrainSpec { trend: forecast, .. })
        | Kind::Serve(BoardSpec { forecast, .. }) => &forecast.as_ref()?.graph,
        Kind::LoadGraph(_) | Kind::UpdateGraph(_) | Kind::Evaluate(_) | Kind::Run(_) => &None,
    };
    choice.as_ref()?.source.as_ref()
}

/// The name of the graph that a job loads or updates.
pub(crate) fn changed_graph(kind: &Kind) -> Option<&str> {
    match kind {
        Kind::LoadGraph(LoadGraphSpec { name, .. }) | Kind::UpdateGraph(UpdateGraphSpec { name, .. }) => {
            Some(name)
        }
        _ => None,
    }
}

/// The named graph that a job uses, loads or updates.
pub(crate) fn graph_name(kind: &Kind) -> Option<&str> {
    if let Some(Source::Name(name)) = graph_source(kind) { Some(name) } else { changed_graph(kind) }
}

/// The named graph that a forecast uses.
pub(crate) fn forecast_graph_name(spec: &ForecastSpec) -> Option<&str> {
    match spec.graph.as_ref()?.source.as_ref()? {
        Source::Name(name) => Some(name),
        Source::Files(_) => None,
    }
}

/// Every list of inputs in a spec.
pub(crate) fn inputs(kind: &mut Kind) -> Vec<&mut Vec<Input>> {
    fn of_files(files: &mut GraphFiles) -> Vec<&mut Vec<Input>> {
        vec![&mut files.follows, &mut files.users]
    }
    fn of_graph(graph: &mut Option<GraphChoice>) -> Vec<&mut Vec<Input>> {
        match graph {
            Some(GraphChoice { source: Some(Source::Files(files)) }) => of_files(files),
            _ => Vec::new(),
        }
    }
    let (mut lists, own) = match kind {
        Kind::LoadGraph(LoadGraphSpec { files, .. })
        | Kind::UpdateGraph(UpdateGraphSpec { changes: files, .. }) => {
            (files.iter_mut().flat_map(of_files).collect(), vec![])
        }
        Kind::Extract(spec) | Kind::Run(RunSpec { extract: Some(spec), .. }) => (
            of_graph(&mut spec.graph),
            vec![
                &mut spec.posts,
                &mut spec.users,
                &mut spec.only_hashtags,
                &mut spec.exclude_hashtags,
                &mut spec.exclude_users,
            ],
        ),
        Kind::Predict(PredictSpec { forecast: Some(spec), .. })
        | Kind::Serve(BoardSpec { forecast: Some(spec), .. })
        | Kind::Train(TrainSpec { trend: Some(spec), .. }) => (
            of_graph(&mut spec.graph),
            vec![
                &mut spec.posts,
                &mut spec.model,
                &mut spec.state,
                &mut spec.exclude_hashtags,
                &mut spec.exclude_users,
            ],
        ),
        Kind::Evaluate(EvaluateSpec { features, .. }) | Kind::Train(TrainSpec { features, .. }) => {
            (vec![], features.iter_mut().map(|features| &mut features.files).collect())
        }
        Kind::Inspect(spec) => (of_graph(&mut spec.graph), vec![&mut spec.files]),
        Kind::Explain(spec) => {
            (of_graph(&mut spec.graph), vec![&mut spec.posts, &mut spec.users, &mut spec.exclude_users])
        }
        Kind::Run(_) | Kind::Predict(_) | Kind::Serve(_) => (vec![], vec![]),
    };
    lists.extend(own);
    lists
}

/// A copy of every input in a spec.
pub(crate) fn all_inputs(kind: &Kind) -> Vec<Input> {
    inputs(&mut kind.clone()).into_iter().flat_map(std::mem::take).collect()
}

/// Every input except a folder of features. That may also hold earlier results, and only the dataset in it is read.
pub(crate) fn inputs_but_features(kind: &Kind) -> Vec<Input> {
    let mut kind = kind.clone();
    if let Kind::Evaluate(EvaluateSpec { features, .. }) | Kind::Train(TrainSpec { features, .. }) = &mut kind
    {
        *features = None;
    }
    all_inputs(&kind)
}

/// The ids of the uploads that a spec names.
pub(crate) fn uploads(kind: &Kind) -> Vec<String> {
    let id = |input: Input| if let Some(Location::UploadId(id)) = input.location { Some(id) } else { None };
    all_inputs(kind).into_iter().filter_map(id).collect()
}
