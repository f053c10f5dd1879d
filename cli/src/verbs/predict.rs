//! `groundswell predict`.

use clap::Args;
use groundswell_proto::v1::PredictSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::ForecastArgs;

#[derive(Args)]
#[command(mut_arg("state", |state| state.conflicts_with("detach")))]
pub(crate) struct Predict {
    /// The posts, in any order and any number of files
    #[arg(long, value_name = "FILE", num_args = 1.., required = true, help_heading = "Input")]
    posts: Vec<String>,

    #[command(flatten)]
    forecast: ForecastArgs,

    /// Rank every hashtag that reached n, not only those whose outcome is still open
    #[arg(long, help_heading = "Output")]
    all: bool,

    #[command(flatten)]
    job: JobArgs,
}

impl Predict {
    pub(super) async fn run(self) -> Outcome {
        let spec = |forecast| Kind::Predict(PredictSpec { forecast, all: self.all });
        self.job.submit(async |client| Ok(spec(self.forecast.spec(client, &self.posts).await?))).await
    }
}
