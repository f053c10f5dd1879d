//! The stages that load a graph, name it and update it.

use std::sync::Arc;

use groundswell_core::{Error, Result, Unit};
use groundswell_graph::{Graph, GraphSummary, Load};
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{
    BoardSpec, GraphFiles, LoadGraphSpec, PredictSpec, ReadOptions, RunSpec, TrainSpec, UpdateGraphSpec,
};

use super::{Context, require, words};
use crate::catalog::{GraphCatalog, StoredGraph};
use crate::disk;
use crate::spec::graph_source;

pub(super) fn check(files: Option<&GraphFiles>) -> Result<()> {
    require(files.map_or(&[], |files| &files.follows), "follows")
}

pub(super) fn load(context: &Context, kind: &Kind) -> Result<Arc<StoredGraph>> {
    let (files, read) = match (kind, graph_source(kind)) {
        (Kind::LoadGraph(LoadGraphSpec { files: Some(files), read, .. }), _) => (files, read),
        (
            Kind::Extract(spec) | Kind::Run(RunSpec { extract: Some(spec), .. }),
            Some(Source::Files(files)),
        ) => (files, &spec.read),
        (Kind::Inspect(spec), Some(Source::Files(files))) => (files, &spec.read),
        (Kind::Explain(spec), Some(Source::Files(files))) => (files, &spec.read),
        (
            Kind::Predict(PredictSpec { forecast: Some(spec), .. })
            | Kind::Serve(BoardSpec { forecast: Some(spec), .. })
            | Kind::Train(TrainSpec { trend: Some(spec), .. }),
            Some(Source::Files(files)),
        ) => return load_files(context, files, &context.read_as_its_state(spec)?),
        _ => return Err(Error::Internal("this job has no graph to load".into())),
    };
    load_files(context, files, read)
}

/// Loads a graph into the catalog.
pub(super) fn load_files(
    context: &Context,
    files: &GraphFiles,
    read: &Option<ReadOptions>,
) -> Result<Arc<StoredGraph>> {
    let stored = store(context, read, |load| {
        let follows = context.read("reading follows", &files.follows)?;
        groundswell_graph::load(load, follows, || context.read("reading users", &files.users))
    });
    stored.map(|(stored, _)| stored)
}

/// Puts the graph that `build` makes into the catalog. The summary is that of this build, whereas a graph with the
/// same edges may have been stored with other counts of rows.
pub(super) fn store(
    context: &Context,
    read: &Option<ReadOptions>,
    build: impl FnOnce(&Load) -> Result<Graph>,
) -> Result<(Arc<StoredGraph>, GraphSummary)> {
    let core = &context.core;
    // Even for one job's sake: the same graph may have a name, and these files replace that one's.
    let sync = core.config.keeps_graphs();
    let folder = context.runtime.block_on(core.catalog.call(GraphCatalog::loading_folder))?;
    let workers = core.roster.view().size();
    let load = Load {
        folder: folder.path(),
        options: &context.read_options(read)?,
        memory: context.memory,
        workers,
        progress: &context.progress,
    };
    let graph = context.finish_reading(build(&load))?;
    let summary = graph.manifest.summary.clone();
    if sync {
        let names = disk::names_in(folder.path())?;
        context.progress.begin("syncing shards", Unit::Items, Some(names.len() as u64));
        for name in names {
            disk::sync_path(&folder.path().join(name))?;
            context.progress.advance(1)?;
        }
    }
    let stored = context.runtime.block_on(core.catalog.call(move |catalog| catalog.add(folder, graph)))?;
    context.runtime.block_on(core.roster.forget_damage(stored.fingerprint()));
    if sync {
        stored.folder.ancestors().take(3).try_for_each(disk::sync_path)?;
    }
    Ok((stored, summary))
}

/// Gives a name that no graph has to `first`, or else to a graph without follows.
pub(crate) fn create_if_missing(
    context: &Context,
    name: &str,
    first: Option<Arc<StoredGraph>>,
    read: &Option<ReadOptions>,
) -> Result<()> {
    let (catalog, wanted) = (&context.core.catalog, name.to_owned());
    if context.runtime.block_on(catalog.call(move |catalog| catalog.named(&wanted).is_ok())) {
        return Ok(());
    }
    let empty =
        |load: &Load| groundswell_graph::load_batches(load, |_| Ok(Default::default()), || Ok(Vec::new()));
    let stored = first.map_or_else(|| store(context, read, empty).map(|(stored, _)| stored), Ok)?;
    let (name, job) = (name.to_owned(), context.job_id.clone());
    context.runtime.block_on(catalog.call(move |catalog| match catalog.named(&name) {
        Ok(_) => Ok(()),
        Err(_) => catalog.switch(&name, stored, &job, |_, _| String::new()).map(drop),
    }))
}

/// Names the graph that the job has loaded.
pub(super) fn name(context: &Context, spec: &LoadGraphSpec) -> Result<String> {
    if let Some(output) = earlier_output(context, &spec.name) {
        return Ok(output);
    }
    let stored = context.stored_graph()?;
    place(context, &stored)?;
    let loaded = words::graph(&stored.manifest.summary);
    let (name, replace, job) = (spec.name.clone(), spec.replace, context.job_id.clone());
    context.runtime.block_on(context.core.catalog.call(move |catalog| {
        catalog.check_name(&name, replace, &job)?;
        catalog.switch(&name, stored, &job, |_, before| {
            let replaced = before.map(|before| {
                let size = words::graph_size(&before.manifest.summary);
                format!(
                    "It replaces a graph of {size}; `groundswell graph rollback {name}` returns to that.\n"
                )
            });
            format!("{loaded}Loaded as {name}.\n{}", replaced.unwrap_or_default())
        })
    }))
}

pub(super) fn check_update(spec: &UpdateGraphSpec) -> Result<()> {
    let GraphFiles { follows, users } = spec.changes.clone().unwrap_or_default();
    require(&[follows, users].concat(), "follows or users")
}

/// Applies changes to a named graph as it is now, and switches the name to the result. It is one stage, so that a
/// resumed job either finds its switch made or starts again from the version that it finds.
pub(super) fn update(context: &Context, spec: &UpdateGraphSpec) -> Result<String> {
    if let Some(output) = earlier_output(context, &spec.name) {
        return Ok(output);
    }
    let (catalog, name) = (&context.core.catalog, spec.name.clone());
    let (record, base) = context.runtime.block_on(catalog.call(move |catalog| catalog.named(&name)))?;
    let files = spec.changes.clone().unwrap_or_default();
    let (stored, summary) = store(context, &spec.read, |load| {
        let changes = context.read("reading changes", &files.follows)?;
        let users = || context.read("reading users", &files.users);
        groundswell_graph::update(load, &*base.graph()?, &base.folder, changes, users, spec.known_users_only)
    })?;
    place(context, &stored)?;

    let before = &base.manifest.summary;
    let sizes = format!("{}; it had {}", words::graph_size(&summary), words::graph_size(before));
    let changed = words::follows_since(before, &summary) + &words::line("Graph", &sizes);
    let (name, job) = (spec.name.clone(), context.job_id.clone());
    context.runtime.block_on(catalog.call(move |catalog| {
        if catalog.named(&name)?.0.current != record.current {
            return Err(Error::NotReady(format!(
                "graph {name} was rolled back during the update, which was left out; submit it again if it is wanted"
            )));
        }
        catalog.switch(&name, stored, &job, |version, _| format!("{changed}Updated {name} to version {version}.\n"))
    }))
}

/// The job's output, if it switched the name before the coordinator stopped.
fn earlier_output(context: &Context, name: &str) -> Option<String> {
    let (name, job) = (name.to_owned(), context.job_id.clone());
    context.runtime.block_on(context.core.catalog.call(move |catalog| catalog.output_of(&name, &job)))
}

/// Waits until the workers hold a graph, so that switching a name to it makes no job wait.
fn place(context: &Context, stored: &Arc<StoredGraph>) -> Result<()> {
    context.progress.begin("placing shards", Unit::Items, None);
    if context.core.config.is_server() {
        context.runtime.block_on(context.asker_of(stored.clone()).wait_until_usable())?;
    }
    context.progress.check()
}
