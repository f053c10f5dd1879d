//! The arguments of `evaluate` and `train`: the features to learn from, and how.

use std::path::Path;

use clap::Args;
use groundswell_dataset::{FEATURES_FILE, FILES};
use groundswell_proto::v1::{Features, LearnOptions, StudyOptions};

use crate::client::Client;
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct FeaturesArg {
    /// The folder that `extract` wrote, the features.csv in it, or job:ID on a cluster
    #[arg(required = true)]
    features: Option<String>,
}

impl FeaturesArg {
    pub(crate) async fn features(&self, client: &Client) -> Outcome<Option<Features>> {
        let Some(features) = &self.features else { return Ok(None) };
        if let Some(job_id) = features.strip_prefix("job:") {
            return Ok(Some(Features { job_id: job_id.into(), files: Vec::new() }));
        }
        let given = Path::new(&features);
        let table = if given.is_dir() { given.join(FEATURES_FILE) } else { given.to_owned() };
        if given.is_dir() && !table.exists() {
            return Err(Failure::wrong_call(format!(
                "there is no {FEATURES_FILE} in {features}; give the folder that `extract` wrote"
            )));
        }
        let side_files = FILES
            .iter()
            .filter(|&&name| name != FEATURES_FILE)
            .map(|name| table.with_file_name(name))
            .filter(|file| table.is_file() && file.is_file());
        let files: Vec<_> =
            [table.clone()].into_iter().chain(side_files).map(|file| file.display().to_string()).collect();
        Ok(Some(Features { files: client.feature_inputs(&files).await?, job_id: String::new() }))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Learning")]
pub(crate) struct LearnArgs {
    /// Non-viral training rows to keep for each viral one, or none to keep all [default: 4.5]
    #[arg(long, value_name = "RATIO|none")]
    undersample: Option<String>,

    /// Seeds the folds and the forests
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl LearnArgs {
    pub(crate) fn options(&self) -> Option<LearnOptions> {
        Some(LearnOptions { undersample: self.undersample.clone().unwrap_or_default(), seed: self.seed })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Learning")]
pub(crate) struct StudyArgs {
    /// Run only these parts of the study
    #[arg(long, value_name = "PART,…", value_delimiter = ',', value_parser = groundswell_study::Part::NAMES.to_vec())]
    only: Vec<String>,

    /// Folds of cross-validation [default: 10]
    #[arg(long, value_name = "COUNT")]
    folds: Option<u32>,

    /// Run every cross-validation this many times, on new folds [default: 1; with few hashtags, 2 more on smaller forests]
    #[arg(long, value_name = "COUNT")]
    repeats: Option<u32>,

    /// Trees in each of the study's forests [default: 500]
    #[arg(long, value_name = "COUNT")]
    trees: Option<u32>,
}

impl StudyArgs {
    pub(crate) fn options(&self) -> Option<StudyOptions> {
        Some(StudyOptions {
            only: self.only.clone(),
            folds: self.folds,
            trees: self.trees,
            repeats: self.repeats,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Learning")]
pub(crate) struct ModelArg {
    /// The kind of model [default: the first of these that the input can train]
    #[arg(long, value_name = "KIND", value_parser = ["trend", "forecaster", "paper"])]
    model: Option<String>,
}

impl ModelArg {
    pub(crate) fn kind(&self) -> String {
        self.model.clone().unwrap_or_default()
    }
}
