//! The arguments of `predict`, `watch` and `train --posts`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::ForecastSpec;

use super::{GraphArgs, ReadArgs, values};
use crate::Outcome;
use crate::client::Client;

/// What to count, and what counts as taking off.
#[derive(Args)]
pub(crate) struct TrendArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// H: how far a forecast looks back and ahead, as in 6h [default: chosen from the posts]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Method")]
    horizon: Option<Duration>,
    /// n: a hashtag with this many authors in the last horizon is forecast [default: chosen from the posts]
    #[arg(long, value_name = "AUTHORS", help_heading = "Method")]
    predict_at: Option<u32>,
    /// M: taking off is this many authors in the next horizon, and three times its usual number [default: chosen from the posts]
    #[arg(long, value_name = "AUTHORS", help_heading = "Method")]
    viral_at: Option<u64>,
    /// Leave out the hashtags in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    exclude_hashtags: Vec<String>,
    /// Leave out the posts of the users in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    exclude_users: Vec<String>,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Args)]
pub(crate) struct ForecastArgs {
    /// The model.gsm that `train` or `run` wrote, which sets n, M and the horizon [default: learn from the posts]
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    model: Option<String>,
    #[command(flatten)]
    trend: TrendArgs,
    /// A folder that keeps the counts, so that each run carries on from the last
    #[arg(long, value_name = "DIR", help_heading = "Counting")]
    state: Option<PathBuf>,
    /// A hashtag idle for this long starts again from nothing [default: 140 horizons and at least 140d; 10 horizons
    /// and at least 30d with a forecaster or the paper's forest]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Counting")]
    expire_after: Option<Duration>,
}

impl TrendArgs {
    pub(crate) async fn spec(&self, client: &Client, posts: &[String]) -> Outcome<ForecastSpec> {
        Ok(ForecastSpec {
            graph: self.graph.choice(client).await?,
            posts: client.inputs(posts).await?,
            read: self.read.options(),
            horizon: values::api_duration(self.horizon)?,
            predict_at: self.predict_at,
            viral_at: self.viral_at,
            exclude_hashtags: client.inputs(&self.exclude_hashtags).await?,
            exclude_users: client.inputs(&self.exclude_users).await?,
            ..ForecastSpec::default()
        })
    }
}

impl ForecastArgs {
    pub(crate) async fn spec(&self, client: &Client, posts: &[String]) -> Outcome<Option<ForecastSpec>> {
        let state = match &self.state {
            Some(folder) => client.carry_on_from(folder).await?,
            None => Vec::new(),
        };
        Ok(Some(ForecastSpec {
            model: client.inputs(self.model.as_slice()).await?,
            state,
            keep_state: self.state.is_some(),
            expire_after: values::api_duration(self.expire_after)?,
            ..self.trend.spec(client, posts).await?
        }))
    }
}
