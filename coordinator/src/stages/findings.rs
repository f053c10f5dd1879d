//! metrics.json, and report.html with its figures and tables. They hold a study, a trend model's backtest, or both.

use std::fs;
use std::io::ErrorKind;

use groundswell_core::{Error, IoContext, Result};
use groundswell_model::TrendTraining;
use groundswell_study::{FORMAT_VERSION, Study};
use serde::{Deserialize, Serialize};

use super::Context;

const METRICS_FILE: &str = "metrics.json";

#[derive(Serialize)]
struct Metrics<'a> {
    /// A study begins with this itself.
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

/// What an earlier stage of this job found of trends.
pub(super) fn earlier_trend(context: &Context) -> Result<Option<TrendTraining>> {
    #[derive(Deserialize)]
    struct Earlier {
        trend: Option<TrendTraining>,
    }
    let path = context.results.join(METRICS_FILE);
    let json = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        json => json.at(&path)?,
    };
    serde_json::from_slice(&json).map(|earlier: Earlier| earlier.trend).map_err(Into::into).at(&path)
}
