//! The stages that learn from a dataset: the study, and the model.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use groundswell_core::{Error, Result, Unit};
use groundswell_dataset::{Dataset, FILES, FeatureGroup};
use groundswell_model::{AnyModel, TrainOptions};
use groundswell_proto::v1::{Features, Input, LearnOptions, RunSpec, StudyOptions};

use super::read_options::word;
use super::{Context, extract, findings, live, require};
use crate::Core;

/// What the API calls the trend model.
pub(super) const TREND: &str = "trend";

/// Runs the study on `features`, or on the job's own.
pub(super) fn study(
    context: &Context,
    features: Option<&Features>,
    learn: &Option<LearnOptions>,
    study: &Option<StudyOptions>,
) -> Result<String> {
    let study = groundswell_study::evaluate(
        &dataset(context, features)?,
        &study_options(learn, study)?,
        &context.progress,
    )?;
    findings::write(context, Some(&study), findings::earlier_trend(context)?.as_ref())?;
    Ok(paragraph(features, &groundswell_report::text(&study)))
}

/// Trains a model on `features`, or on the job's own.
pub(super) fn model(
    context: &Context,
    features: Option<&Features>,
    learn: &Option<LearnOptions>,
    kind: &str,
) -> Result<String> {
    let dataset = dataset(context, features)?;
    let model = groundswell_model::train(&dataset, &train_options(learn, kind)?, &context.progress)?;
    let output = paragraph(features, &(model.describe() + &note_on_unused_features(&dataset)));
    AnyModel::Virality(model.into()).save(context.out.join("model.gsm"))?;
    Ok(output)
}

/// Names the features that a study would use and a model does not.
fn note_on_unused_features(dataset: &Dataset) -> String {
    let has_communities = !dataset.columns_of(FeatureGroup::Communities).is_empty();
    let users = dataset.names_of(FeatureGroup::User).into_iter().map(|name| format!("your column {name:?}"));
    let all =
        Vec::from_iter(has_communities.then(|| "the community features".into()).into_iter().chain(users));
    if all.is_empty() {
        return String::new();
    }
    format!("\nIt leaves out what `predict` could not compute: {}.", all.join(", "))
}

/// Extracts, and trains a trend model. Unless that kind was asked for, data that cannot have one leaves the
/// training to the model stage.
pub(super) fn features_and_trend(context: &Context, spec: &RunSpec) -> Result<String> {
    let study = spec.extract.clone().unwrap_or_default();
    let (output, mut posts) = extract::run(context, &study, true)?;
    if spec.model != TREND && !study.geographies.is_empty() {
        return Ok(output + "\nThere is no trend model, since that kind cannot keep to --geography.\n");
    }
    posts.log.shrink()?;
    match live::train::beside_study(
        context,
        &study,
        &posts,
        spec.learn.as_ref().map_or(0, |learn| learn.seed),
    )? {
        Ok(trained) => Ok(format!("{output}\n{trained}")),
        Err(too_little) if spec.model == TREND => Err(too_little.refusal()),
        Err(too_little) => Ok(format!("{output}\nThere is no trend model: {}.\n", too_little.cause())),
    }
}

/// Sets a stage's text apart from that of the extraction before it, if there was one.
fn paragraph(features: Option<&Features>, text: &str) -> String {
    format!("{}{}\n", if features.is_none() { "\n" } else { "" }, text.trim_end())
}

pub(super) fn study_options(
    learn: &Option<LearnOptions>,
    study: &Option<StudyOptions>,
) -> Result<groundswell_study::Options> {
    let (learn, study) = (learn.clone().unwrap_or_default(), study.clone().unwrap_or_default());
    let options = groundswell_study::Options {
        only: study.only.iter().map(|part| part.parse()).collect::<Result<_>>()?,
        undersample: word(&learn.undersample)?,
        seed: learn.seed,
        folds: study.folds,
        trees: study.trees,
        repeats: study.repeats,
    };
    options.check().map(|()| options)
}

pub(super) fn train_options(learn: &Option<LearnOptions>, kind: &str) -> Result<TrainOptions> {
    let learn = learn.clone().unwrap_or_default();
    Ok(TrainOptions { model: word(kind)?, undersample: word(&learn.undersample)?, seed: learn.seed })
}

pub(super) fn check_features(core: &Core, features: &Option<Features>) -> Result<()> {
    match features {
        Some(Features { job_id, files }) if !job_id.is_empty() && files.is_empty() => {
            results_of(core, job_id).map(drop)
        }
        Some(Features { job_id, .. }) if !job_id.is_empty() => {
            Err(Error::BadInput("give files or a job, not both".into()))
        }
        _ => require(features.as_ref().map_or(&[], |features| &features.files), "features"),
    }
}

fn dataset(context: &Context, features: Option<&Features>) -> Result<Dataset> {
    context.progress.begin("reading features", Unit::Items, None);
    match features {
        None => Dataset::read(&context.results),
        Some(Features { files, .. }) if !files.is_empty() => copy_and_read(context, files),
        Some(Features { job_id, .. }) => Dataset::read(&results_of(&context.core, job_id)?),
    }
}

fn results_of(core: &Core, job_id: &str) -> Result<PathBuf> {
    let job = core.jobs.get(job_id)?;
    if !job.files.iter().any(|file| file == FILES[0]) {
        let cause = if job.has_ended() { "wrote no features" } else { "has not written its features yet" };
        return Err(Error::NotReady(format!("job {job_id} {cause}; see `groundswell status {job_id}`")));
    }
    Ok(core.jobs.results(&job))
}

/// Reads a table and its side files from wherever each lies, by copying them into one folder. The table
/// is the file called features.csv, or else the first.
fn copy_and_read(context: &Context, files: &[Input]) -> Result<Dataset> {
    let called = |name: &str| {
        files.iter().filter(|file| Path::new(&file.name).ends_with(name)).min_by_key(|file| file.name.len())
    };
    let table = called(FILES[0]).unwrap_or(&files[0]);
    let others =
        files.iter().filter(|file| !FILES[1..].iter().any(|name| Path::new(&file.name).ends_with(name)));
    if called(FILES[0]).is_none() && others.count() > 1 {
        return Err(Error::BadInput(format!(
            "there is no {} beside {}; give the folder that `extract` wrote",
            FILES[0], table.name
        )));
    }
    let chosen = FILES.iter().map(|&name| Some((name, if name == FILES[0] { table } else { called(name)? })));
    let mut copies = HashMap::new();
    for (name, file) in chosen.flatten() {
        let copy = context.scratch.join(name);
        context.core.inputs.copy(file, &copy, &context.progress)?;
        copies.insert(copy, &file.name);
    }
    let name_of =
        |copy: &Path| copies.get(copy).map_or_else(|| copy.display().to_string(), ToString::to_string);
    Dataset::read_named(&context.scratch, &name_of)
}
