//! metrics.json, and report.html with its figures and tables. They hold a study, a trend model's backtest, or both.

use std::fs;

use groundswell_core::{Error, IoContext, Result};
use groundswell_model::TrendTraining;
use groundswell_study::{FORMAT_VERSION, Study};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::disk::read_if_exists;

const METRICS_FILE: &str = "metrics.json";

#[derive(Serialize)]
struct Metrics<'a> {
    /// It is left out beside a study, which has this field itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    format_version: Option<u32>,
    #[serde(flatten)]
    study: Option<&'a Study>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trend: Option<&'a TrendTraining>,
}

pub(super) fn write(context: &Context, study: Option<&Study>, trend: Option<&TrendTraining>) -> Result<()> {
    let metrics = Metrics { format_version: study.is_none().then_some(FORMAT_VERSION), study, trend };
    let metrics =
        serde_json::to_string_pretty(&metrics).map_err(|error| Error::Internal(error.to_string()))?;
    let metrics = (METRICS_FILE.into(), (metrics + "\n").into());
    for (name, contents) in groundswell_report::files(study, trend).into_iter().chain([metrics]) {
        let path = context.out.join(name);
        fs::write(&path, contents).at(&path)?;
    }
    Ok(())
}

/// The trend model's backtest, if an earlier stage of this job wrote one.
pub(super) fn earlier_trend(context: &Context) -> Result<Option<TrendTraining>> {
    #[derive(Deserialize)]
    struct Earlier {
        trend: Option<TrendTraining>,
    }
    let path = context.results.join(METRICS_FILE);
    let Some(json) = read_if_exists(&path)? else { return Ok(None) };
    serde_json::from_slice(&json).map(|earlier: Earlier| earlier.trend).map_err(Into::into).at(&path)
}
