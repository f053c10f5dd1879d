//! From the API's spec of a forecast to its options, its model and its state.

use groundswell_core::{Error, Micros, Result};
use groundswell_model::{AnyModel, Checkpoint, LiveOptions, Purpose};
use groundswell_proto::v1::ForecastSpec;

use crate::stages::{Context, read_options, settings};

/// A model past this size is not one of ours.
const LARGEST_MODEL: u64 = 2 << 30;

/// Checks a spec, without reading any input.
pub(crate) fn parse(spec: &ForecastSpec, purpose: Purpose) -> Result<LiveOptions> {
    read_options::parse(&spec.read)?;
    Ok(LiveOptions {
        purpose,
        settings: settings::wanted(spec.horizon, spec.predict_at, spec.viral_at)?,
        expire_after: micros(spec.expire_after, "--expire-after", 1)?,
        ..LiveOptions::default()
    })
}

pub(crate) fn micros(
    length: Option<prost_types::Duration>,
    flag: &str,
    least: Micros,
) -> Result<Option<Micros>> {
    let micros = length.map(groundswell_rpc::micros::of_duration);
    if micros.is_some_and(|micros| micros < least) {
        return Err(Error::BadInput(format!("{flag} is too short")));
    }
    Ok(micros)
}

/// Reads the model, if there is one. A watch does this before it loads a graph, to refuse a wrong file at once.
pub(crate) fn read_model(context: &Context, spec: &ForecastSpec) -> Result<Option<AnyModel>> {
    let file = match &spec.model[..] {
        [] => return Ok(None),
        [file] => file,
        _ => return Err(Error::BadInput("give one model: the model.gsm that `train` or `run` wrote".into())),
    };
    if file.bytes > Some(LARGEST_MODEL) {
        return Err(Error::BadInput(format!("{}: this is not a Groundswell model", file.name)));
    }
    let model = AnyModel::from_bytes(&context.whole_file(file)?, &file.name)?;
    if let AnyModel::Virality(model) = &model {
        model.settings()?;
    }
    Ok(Some(model))
}

pub(super) fn read_state(context: &Context, spec: &ForecastSpec) -> Result<Option<Checkpoint>> {
    match &spec.state[..] {
        [] => Ok(None),
        [state] => Checkpoint::from_bytes(&context.whole_file(state)?, &state.name).map(Some),
        _ => Err(Error::BadInput("the state is one file".into())),
    }
}
