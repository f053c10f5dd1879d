//! Reads the model and the state that a forecast names.

use groundswell_core::{Error, Result};
use groundswell_model::{AnyModel, Checkpoint};
use groundswell_proto::v1::ForecastSpec;

use crate::stages::Context;

/// A model past this size is not one of ours.
const LARGEST_MODEL: u64 = 2 << 30;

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
