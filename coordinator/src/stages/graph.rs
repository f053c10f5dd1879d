//! The stages that load a graph and name it.

use std::sync::Arc;

use groundswell_core::{Error, Result, Unit};
use groundswell_graph::Load;
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{GraphFiles, LoadGraphSpec, PredictSpec, ReadOptions, RunSpec, TrainSpec};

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
        (
            Kind::Predict(PredictSpec { forecast: Some(spec), .. })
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
    let core = &context.core;
    // Even for one job's sake: the same graph may have a name, and these files replace that one's.
    let sync = core.config.keeps_graphs();
    let folder = context.runtime.block_on(core.catalog.call(GraphCatalog::loading_folder))?;
    let workers = core.roster.view().size();
    let load = Load {
        folder: folder.path(),
        options: &context.read_options(read)?,
        memory: core.config.memory_for_a_job(),
        workers,
        progress: &context.progress,
    };
    let follows = context.read("reading follows", &files.follows)?;
    let graph = groundswell_graph::load(&load, follows, || context.read("reading users", &files.users))?;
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
    Ok(stored)
}

/// Names the graph once it is usable, so that replacing one makes no job wait.
pub(super) fn name(context: &Context, spec: &LoadGraphSpec) -> Result<String> {
    context.progress.begin("placing shards", Unit::Items, None);
    if context.core.config.is_server() {
        context.runtime.block_on(context.asker()?.wait_until_usable())?;
    }
    context.progress.check()?;
    let stored = context.stored_graph()?.clone();
    let output = format!("{}Loaded as {}.\n", words::graph(&stored.manifest.summary), spec.name);
    let (name, replace, job) = (spec.name.clone(), spec.replace, context.job_id.clone());
    context
        .runtime
        .block_on(context.core.catalog.call(move |catalog| catalog.name(&name, stored, replace, &job)))?;
    Ok(output)
}
