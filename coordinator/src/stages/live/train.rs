//! Trains a trend model, and writes it with its backtest.

use groundswell_core::{Error, Result};
use groundswell_model::{
    AnyModel, FEWEST_HASHTAGS, FEWEST_MOMENTS, LiveOptions, Purpose, TrendTraining, WantedSettings,
};
use groundswell_proto::v1::{ExtractSpec, ForecastSpec, extract_spec};

use super::forecasting::Forecasting;
use super::options;
use crate::stages::posts::Posts;
use crate::stages::words::count;
use crate::stages::{Context, findings, require};

pub(crate) fn check(spec: &ForecastSpec) -> Result<()> {
    if !spec.model.is_empty() || !spec.state.is_empty() || spec.keep_state {
        return Err(Error::BadInput("training takes no model and no state".into()));
    }
    options::parse(spec, Purpose::Training).and(require(&spec.posts, "posts"))
}

/// `train --posts`.
pub(crate) fn run(context: &Context, spec: &ForecastSpec, seed: u64) -> Result<String> {
    let mut forecasting = Forecasting::open(context, spec, None, options::parse(spec, Purpose::Training)?)?;
    let posts = forecasting.read(&spec.posts)?.require_some(&spec.posts)?;
    let trained = train(&mut forecasting, &posts, seed)?.map_err(|too_little| too_little.refusal())?;
    Ok(forecasting.summary() + &trained)
}

/// The trend model of `run`, on the posts that it has read. It has the study's n, M and horizon where those were
/// given and can be learned, and else its own.
pub(crate) fn beside_study(
    context: &Context,
    study: &ExtractSpec,
    posts: &Posts,
    seed: u64,
) -> Result<Result<String, TooLittleHistory>> {
    let spec = ForecastSpec {
        horizon: study.horizon,
        predict_at: study.predict_at,
        viral_at: if let Some(extract_spec::Virality::ViralAt(posts)) = study.virality {
            Some(posts)
        } else {
            None
        },
        exclude_hashtags: study.exclude_hashtags.clone(),
        ..ForecastSpec::default()
    };
    let given = options::parse(&spec, Purpose::Training)?;
    let attempt = |options| train(&mut Forecasting::open(context, &spec, None, options)?, posts, seed);
    match attempt(given)? {
        Err(_) if given.settings != WantedSettings::default() => {
            attempt(LiveOptions { settings: WantedSettings::default(), ..given })
        }
        trained => Ok(trained),
    }
}

/// The posts hold too few moments, or too few take-offs, to learn from.
pub(crate) struct TooLittleHistory(Box<TrendTraining>);

impl TooLittleHistory {
    pub fn cause(&self) -> String {
        let (settings, moments) = (self.0.settings.in_words(), count(self.0.moments));
        format!(
            "with {settings}, the posts give {moments} moments with a known outcome, and a trend model needs {FEWEST_MOMENTS}, \
             among them {FEWEST_HASHTAGS} hashtags that took off and {FEWEST_HASHTAGS} that did not"
        )
    }

    pub fn refusal(&self) -> Error {
        let way_out = "give more posts, a shorter --horizon or a lower --viral-at; `predict` ranks by pace without a model";
        Error::BadInput(format!("there is too little history: {}; {way_out}", self.cause()))
    }
}

/// Writes the model and its findings, and returns them in words.
fn train(
    forecasting: &mut Forecasting,
    posts: &Posts,
    seed: u64,
) -> Result<Result<String, TooLittleHistory>> {
    let context = forecasting.context;
    forecasting.choose_settings(posts)?;
    forecasting.play(posts, |_| Ok(()))?;
    forecasting.live.finish(None)?;
    forecasting.check_authors(false)?;
    let (model, training) = forecasting.live.train(seed, &context.progress)?;
    let Some(model) = model else { return Ok(Err(TooLittleHistory(training.into()))) };
    AnyModel::Trend(model.into()).save(context.out.join("model.gsm"))?;
    findings::write(context, None, Some(&training))?;
    Ok(Ok(forecasting.description().concat() + "\n" + &groundswell_report::trend_text(&training)))
}
