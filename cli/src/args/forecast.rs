//! What `predict` and `watch` both take.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::ForecastSpec;

use super::{GraphArgs, ReadArgs, values};
use crate::client::Client;
use crate::{Failure, Outcome};

#[derive(Args)]
pub(crate) struct ForecastArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// The model.gsm that `train` or `run` wrote. Its n, M and horizon hold
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    model: String,

    /// A folder that keeps the counts, so that each run carries on from the last
    #[arg(long, value_name = "DIR", help_heading = "Counting")]
    state: Option<PathBuf>,

    /// A hashtag idle for this long starts again from nothing [default: ten horizons, and 30d at least]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Counting")]
    expire_after: Option<Duration>,

    #[command(flatten)]
    read: ReadArgs,
}

impl ForecastArgs {
    pub(crate) async fn spec(&self, client: &Client, posts: &[String]) -> Outcome<Option<ForecastSpec>> {
        let state = match &self.state {
            Some(folder) => client.carry_on_from(folder).await?,
            None => Vec::new(),
        };
        Ok(Some(ForecastSpec {
            model: client.inputs(std::slice::from_ref(&self.model)).await?,
            graph: Some(self.graph.choice(client).await?),
            posts: client.inputs(posts).await?,
            read: self.read.options(),
            state,
            keep_state: self.state.is_some(),
            expire_after: self
                .expire_after
                .map(TryInto::try_into)
                .transpose()
                .map_err(Failure::wrong_call)?,
        }))
    }
}
