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

pub(crate) fn check_alert_at(alert_at: Option<f64>) -> Result<()> {
    if alert_at.is_some_and(|probability| !(0.0..=1.0).contains(&probability)) {
        return Err(Error::BadInput("--alert-at is a probability, from 0 to 1".into()));
    }
    Ok(())
}

/// The length of time that a flag gives, which must be `least` or more.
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
