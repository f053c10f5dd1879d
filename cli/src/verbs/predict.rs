//! `groundswell predict`.

use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::PredictSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{ForecastArgs, values};

#[derive(Args)]
#[command(mut_arg("state", |state| state.conflicts_with("detach")))]
pub(crate) struct Predict {
    /// The posts, in any order and any number of files
    #[arg(long, value_name = "FILE", num_args = 1.., required = true, help_heading = "Input")]
    posts: Vec<String>,

    #[command(flatten)]
    forecast: ForecastArgs,

    /// With a forecaster or the paper's forest, rank every hashtag that reached n, and not only the open ones
    #[arg(long, help_heading = "Output")]
    all: bool,
    /// Also write history.csv: the ranking at each multiple of this, as in 3h
    #[arg(long, value_name = "STEP", value_parser = values::duration, help_heading = "Output")]
    every: Option<Duration>,

    #[command(flatten)]
    job: JobArgs,
}

impl Predict {
    pub(super) async fn run(self) -> Outcome {
        let every = values::api_duration(self.every)?;
        let spec = |forecast| Kind::Predict(PredictSpec { forecast, all: self.all, every });
        self.job.submit(async |client| Ok(spec(self.forecast.spec(client, &self.posts).await?))).await
    }
}
