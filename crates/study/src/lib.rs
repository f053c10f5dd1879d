//! The experiments of the hashtag virality paper, run on one dataset.
//!
//! Each [`Part`] is a module with a `run` function and the types of its findings. A part that the data
//! cannot support fails with bad input, and the study records that as the reason for skipping it.

mod beyond_speed;
mod columns;
mod conductance;
mod correlation;
mod data;
mod diagnostics;
mod feature_sets;
mod information;
mod leaks;
mod options;
mod sets;
mod sweep;
mod thresholds;
mod validation;

use groundswell_core::{Error, Progress, Result};
use groundswell_dataset::{Dataset, FeatureGroup, Summary};
use groundswell_features::Group;
use groundswell_model::{Backtest, backtest};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use beyond_speed::BeyondSpeed;
pub use conductance::{ConductanceCurves, HashtagCurve, Quartiles};
pub use correlation::{Correlation, Correlations};
pub use data::DataProfile;
pub use diagnostics::{Diagnostics, GraphCoverage};
pub use feature_sets::{Comparison, FeatureSet, OutOfFoldScores, RANDOM};
pub use groundswell_model::{Interval, Undersample};
pub use information::{FeatureGain, InformationGain};
pub use leaks::Leak;
pub use options::{Options, Part};
pub use sets::EVOLUTION;
pub use thresholds::Thresholds;
pub use validation::{Estimate, PAPER_FOLDS, Validation};

/// The version of the layout of metrics.json.
pub const FORMAT_VERSION: u32 = 1;

/// Everything that `evaluate` found. As JSON, it is metrics.json.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// The version of this layout.
    pub format_version: u32,
    /// The paper's table, from Random to the set of all its features, then the sets with K or U.
    /// Empty if that part was not asked for.
    pub feature_sets: IndexMap<String, FeatureSet>,
    /// The scores behind that table, which have a file of their own.
    #[serde(skip)]
    pub out_of_fold: Option<OutOfFoldScores>,
    /// The hashtags studied.
    pub rows: usize,
    /// Those that are viral.
    pub viral: usize,
    /// How the forests were trained and tested.
    pub protocol: Validation,
    /// The parts that were asked for and could not be run.
    pub skipped: Vec<Skipped>,
    /// What limits the findings.
    pub diagnostics: Diagnostics,
    /// The columns that the user added, which are group U.
    #[serde(default)]
    pub user_columns: Vec<String>,
    /// Those of them that seem to give the answer away.
    #[serde(default)]
    pub leaks: Vec<Leak>,
    /// How forecasts fared forward in time.
    pub backtest: Option<Backtest>,
    /// Whether conductance adds anything to recent posting rates.
    pub beyond_speed: Option<BeyondSpeed>,
    /// What each feature tells about the label.
    pub information_gain: Option<InformationGain>,
    /// How each feature tracks final size as more posts are seen.
    pub correlation: Option<Correlations>,
    /// AUC as more posts are seen.
    pub thresholds: Option<Thresholds>,
    /// Conductance against post number.
    pub conductance: Option<ConductanceCurves>,
    /// The sizes and speeds of the hashtags studied.
    pub data: Option<DataProfile>,
    /// The extraction's settings and counts. A lone features.csv has none.
    pub summary: Option<Summary>,
}

impl Study {
    /// The name and figures of the set of all of the paper's features that the data has.
    pub fn paper_set(&self) -> Option<(&String, &FeatureSet)> {
        self.feature_sets.iter().rfind(|(_, set)| set.compared_with.is_none())
    }
}

/// A part that the data could not support.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// The part.
    pub part: Part,
    /// The cause, and the way out.
    pub reason: String,
}

/// Runs the parts of the study that the options ask for.
pub fn evaluate(dataset: &Dataset, options: &Options, progress: &Progress) -> Result<Study> {
    options.check()?;
    if dataset.rows.is_empty() {
        return Err(Error::BadInput(
            "there are no hashtags to study; extract with a lower --predict-at".into(),
        ));
    }
    let protocol = Validation::new(dataset, options);
    let mut parts = PartRunner {
        options,
        progress,
        has_graph: dataset.has_group(Group::Conductance),
        skipped: Vec::new(),
    };
    // This is the study's core, so data that cannot support it is an error and not a skipped part.
    let table = options.wants(Part::FeatureSets).then(|| feature_sets::run(dataset, &protocol, progress));
    let (feature_sets, out_of_fold) = table.transpose()?.unzip();
    Ok(Study {
        format_version: FORMAT_VERSION,
        feature_sets: feature_sets.unwrap_or_default(),
        out_of_fold,
        diagnostics: diagnostics::of(dataset),
        rows: dataset.rows.len(),
        viral: dataset.viral_rows(),
        user_columns: dataset.names_of(FeatureGroup::User).into_iter().map(String::from).collect(),
        leaks: leaks::find(dataset),
        backtest: parts.run(Part::Backtest, || backtest(dataset, options.seed, progress))?,
        data: parts.run(Part::Data, || Ok(data::run(dataset)))?,
        information_gain: parts.run(Part::InformationGain, || information::run(dataset, options.seed))?,
        correlation: parts.run(Part::Correlation, || correlation::run(dataset))?,
        thresholds: parts.run(Part::Thresholds, || thresholds::run(dataset, &protocol, options, progress))?,
        conductance: parts.run(Part::Conductance, || conductance::run(dataset))?,
        beyond_speed: parts.run(Part::BeyondSpeed, || beyond_speed::run(dataset, &protocol, progress))?,
        skipped: parts.skipped,
        summary: dataset.summary.clone(),
        protocol,
    })
}

/// Runs the parts that were asked for, and records those that the data cannot support.
struct PartRunner<'a> {
    options: &'a Options,
    progress: &'a Progress,
    has_graph: bool,
    skipped: Vec<Skipped>,
}

impl PartRunner<'_> {
    fn run<Findings>(
        &mut self,
        part: Part,
        run: impl FnOnce() -> Result<Findings>,
    ) -> Result<Option<Findings>> {
        self.progress.check()?;
        if !self.has_graph && matches!(part, Part::Conductance | Part::BeyondSpeed) {
            // Without a graph these parts are listed as skipped only if they were asked for by name.
            let reason = "it needs a graph; extract with --follows".into();
            self.skipped.extend(self.options.only.contains(&part).then_some(Skipped { part, reason }));
            return Ok(None);
        }
        match self.options.wants(part).then(run).transpose() {
            Err(Error::BadInput(reason)) => {
                self.skipped.push(Skipped { part, reason });
                Ok(None)
            }
            outcome => outcome,
        }
    }
}
