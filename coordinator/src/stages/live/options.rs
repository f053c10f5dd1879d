//! From the API's spec of a forecast to its options.

use groundswell_core::{Error, Micros, Result};
use groundswell_model::{LiveOptions, Purpose};
use groundswell_proto::v1::ForecastSpec;

use crate::stages::{read_options, settings};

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
