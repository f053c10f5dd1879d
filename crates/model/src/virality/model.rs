//! A trained model, and its forecast for a hashtag.

use groundswell_core::{Error, Result, length_in_words};
use groundswell_dataset::Settings;
use serde::{Deserialize, Serialize};

use crate::virality::ModelKind;
use crate::virality::drivers::{Effect, drivers};
use crate::virality::forecaster::Forecaster;
use crate::virality::inputs::Inputs;
use crate::virality::paper::Paper;

/// A trained model, with all that it takes to use it on new posts. Its serialised form is version 1 of the
/// format of a model, and is frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    #[serde(with = "super::settings_v1")]
    pub(crate) settings: Option<Settings>,
    pub(crate) persistent: Vec<String>,
    pub(crate) inputs: Inputs,
    /// Each input's mean in training. A hashtag's value is called high or low by comparison with it.
    pub(crate) input_means: Vec<f64>,
    pub(crate) learner: Learner,
    pub(crate) rows: usize,
    pub(crate) positives: usize,
    /// Why this is the paper's forest, when nobody asked for it.
    pub(crate) fallback: Option<String>,
    #[serde(skip)]
    pub(crate) checksum: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Learner {
    Forecaster(Forecaster),
    Paper(Box<Paper>),
}

/// What a model expects of a hashtag, as of its nth post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The chance that it reaches M: within the horizon for the forecaster, and ever for the paper's forest.
    pub probability: f64,
    /// The median forecast of its posts by then.
    pub expected_posts: u64,
    /// The low end of an 80% interval of those posts.
    pub expected_low: u64,
    /// The high end.
    pub expected_high: u64,
    /// What drove the score, in words.
    pub drivers: String,
}

impl Model {
    /// Which kind it is.
    pub fn kind(&self) -> ModelKind {
        match self.learner {
            Learner::Forecaster(_) => ModelKind::Forecaster,
            Learner::Paper(_) => ModelKind::Paper,
        }
    }

    /// The settings that its features were extracted with. A model of a lone CSV has none.
    pub fn settings(&self) -> Result<&Settings> {
        self.settings.as_ref().ok_or_else(|| {
            Error::BadInput(
                "this model was trained on a lone CSV, so it does not know n; train it again on the folder \
                 that `extract` wrote, with the counts and labels in its features.csv as they were"
                    .into(),
            )
        })
    }

    /// The checksum of the file that it was read from, or 0.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// Whether its scores depend on a count, such as "reposts", that was above zero in training.
    pub fn learned_from(&self, count: &str) -> bool {
        let is_pace_alone = matches!(self.learner, Learner::Forecaster(Forecaster { weight: 0.0, .. }));
        let mut inputs = self.inputs.names().zip(&self.input_means);
        !is_pace_alone && inputs.any(|(name, &mean)| name.ends_with(count) && mean > 0.0)
    }

    /// The hashtags, with their `#`, that were persistent in training and so get no forecast.
    pub fn persistent(&self) -> &[String] {
        &self.persistent
    }

    /// Fails, with their names, if any of its inputs are not among `columns`.
    pub fn check_inputs(&self, columns: &[&str]) -> Result<()> {
        self.inputs.locate(columns).map(drop)
    }

    /// The forecast for a hashtag whose `features` are named by `columns`.
    pub fn forecast(&self, columns: &[&str], features: &[f64]) -> Result<Forecast> {
        let inputs = self.inputs.read(&self.inputs.locate(columns)?, features);
        // The forecaster predicts the posts after the nth, and the paper's forest predicts all of them.
        let ((probability, posts), counted, contributions) = match &self.learner {
            Learner::Forecaster(forecaster) => {
                let counted = self.settings.as_ref().map_or(0, |settings| settings.predict_at);
                (forecaster.predict(&inputs), counted, forecaster.contributions(&inputs))
            }
            Learner::Paper(paper) => {
                (paper.predict(&inputs), 0, paper.classifier.forest.contributions(&inputs))
            }
        };
        let [expected_low, expected_posts, expected_high] =
            posts.map(|posts| (posts + f64::from(counted)).round() as u64);
        let effects = self.inputs.names().enumerate().map(|(at, name)| Effect {
            name,
            is_high: inputs[at] >= self.input_means[at],
            size: contributions[at],
        });
        Ok(Forecast { probability, expected_posts, expected_low, expected_high, drivers: drivers(effects) })
    }

    /// The question that its probabilities answer.
    pub fn question(&self) -> String {
        let Some(Settings { predict_at, viral_at, horizon_micros, .. }) = self.settings else {
            return "the chance of going viral".into();
        };
        let when = match self.kind() {
            ModelKind::Forecaster => format!("within {}", length_in_words(horizon_micros)),
            ModelKind::Paper => "at any later time".into(),
        };
        format!("the chance that a hashtag with {predict_at} posts reaches {viral_at} {when}")
    }

    /// A line or two for the terminal.
    pub fn describe(&self) -> String {
        let (name, remark) = match (&self.learner, &self.fallback) {
            (Learner::Forecaster(Forecaster { weight: 0.0, .. }), _) => (
                "a forecaster",
                "\nIt ranks by recent pace alone: nothing else helped forward in time.".into(),
            ),
            (Learner::Forecaster(Forecaster { weight, .. }), _) => (
                "a forecaster",
                format!("\nIt ranks by recent pace, with a learned correction at weight {weight:.2}."),
            ),
            (Learner::Paper(_), Some(why)) => {
                ("the paper's forest", format!("\nIt is not the forecaster: {why}."))
            }
            (Learner::Paper(_), None) => ("the paper's forest", String::new()),
        };
        let Self { rows, positives, .. } = self;
        format!(
            "Trained {name} on {rows} hashtags, of which {positives} took off. It gives {}.{remark}",
            self.question()
        )
    }

    /// Whether the parts of a model that was read from a file agree on the number of inputs.
    pub(crate) fn is_valid(&self) -> bool {
        let inputs = self.inputs.names().len();
        let fits_inputs = match &self.learner {
            Learner::Forecaster(forecaster) => forecaster.has_inputs(inputs),
            Learner::Paper(paper) => paper.classifier.forest.columns() == inputs,
        };
        fits_inputs && self.input_means.len() == inputs
    }
}
