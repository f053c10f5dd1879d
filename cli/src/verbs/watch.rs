//! `groundswell watch`.

use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::WatchStart;

use crate::args::{ForecastArgs, TargetArgs, values};
use crate::client::with_target;
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct Watch {
    /// The stream of posts: - for standard input, or a file or named pipe
    #[arg(long, value_name = "FILE", default_value = "-", help_heading = "Input")]
    posts: String,

    /// Earlier posts, in any order, to count before the stream. They raise no alerts
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Input")]
    history: Vec<String>,

    #[command(flatten)]
    forecast: ForecastArgs,

    /// Wait this long, by the posts' own times, for posts that arrive out of order
    #[arg(long, value_name = "TIME", default_value = "0", value_parser = values::duration, help_heading = "Counting")]
    lateness: Duration,

    /// Alert only from this probability up, as in 0.3 or 30% [default: 50%; 0 with a forecaster or the paper's forest]
    #[arg(long, value_name = "P", value_parser = values::share, help_heading = "Output")]
    alert_at: Option<f64>,

    #[command(flatten)]
    target: TargetArgs,
}

impl Watch {
    pub(super) async fn run(self) -> Outcome {
        let lateness = Some(self.lateness.try_into().map_err(Failure::wrong_call)?);
        with_target(&self.target, async |client| {
            let start =
                |forecast| WatchStart { forecast, lateness, alert_at: self.alert_at, name: String::new() };
            client
                .watch(&self.posts, async || self.forecast.spec(client, &self.history).await.map(start))
                .await
        })
        .await
    }
}
