//! The arguments of a board.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use groundswell_proto::v1::{BoardSpec, ForecastSpec};

use super::{TrendArgs, secret, values};
use crate::Outcome;
use crate::client::Client;

#[derive(Args)]
pub(crate) struct BoardArgs {
    /// Where posts come from: bluesky, demo, push, a Jetstream address (wss://…) or a Mastodon server (https://…)
    #[arg(long, env = "GROUNDSWELL_SOURCE", hide_env_values = true, help_heading = "Input")]
    source: String,
    /// The token that a Mastodon server asks for
    #[arg(
        long,
        env = "GROUNDSWELL_SOURCE_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        help_heading = "Input"
    )]
    source_token: Option<String>,
    /// A file that holds the source's token
    #[arg(long, env = "GROUNDSWELL_SOURCE_TOKEN_FILE", value_name = "FILE", help_heading = "Input")]
    source_token_file: Option<PathBuf>,
    /// Earlier posts, in any order, to count at the board's first start. They raise no alerts
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Input")]
    history: Vec<String>,
    /// A trend model to start with, which sets n, M and the horizon [default: learn from the posts]
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    model: Option<String>,
    /// Never replace that model by a retrained one
    #[arg(long, requires = "model", help_heading = "Input")]
    keep_model: bool,
    /// Do not keep a follower graph from a Jetstream's follow events
    #[arg(long, help_heading = "Input")]
    ignore_follows: bool,
    #[command(flatten)]
    trend: TrendArgs,
    /// Wait this long, by the posts' own times, for posts that arrive out of order [default: 0; 30s for Mastodon]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Counting")]
    lateness: Option<Duration>,
    /// A hashtag idle for this long starts again from nothing [default: 140 horizons and at least 140d]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Counting")]
    expire_after: Option<Duration>,
    /// The memory to stay within, by forgetting the quietest hashtags [default: 2GiB; on a cluster, an eighth
    /// of the coordinator's plus the board's fixed needs]
    #[arg(long, env = "GROUNDSWELL_MEMORY", value_name = "SIZE", value_parser = values::memory, help_heading = "Counting")]
    pub(crate) memory: Option<usize>,
    /// Say that the board is stale once no post has come for this long [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Output")]
    stale_after: Option<Duration>,
    /// Alert from this probability up, as in 0.3 or 30% [default: 50%]
    #[arg(long, value_name = "P", value_parser = values::share, help_heading = "Output")]
    alert_at: Option<f64>,
    /// Post each alert to this address, such as an incoming webhook of Slack's. It may be given several times
    #[arg(
        long,
        env = "GROUNDSWELL_WEBHOOK",
        value_name = "URL",
        value_delimiter = ' ',
        hide_env_values = true
    )]
    #[arg(help_heading = "Output")]
    webhook: Vec<String>,
    /// The secret that signs webhook requests [default: one is generated, in the board's folder]
    #[arg(
        long,
        env = "GROUNDSWELL_WEBHOOK_SECRET",
        value_name = "SECRET",
        hide_env_values = true,
        help_heading = "Output"
    )]
    webhook_secret: Option<String>,
    /// A file that holds the webhooks' secret
    #[arg(long, env = "GROUNDSWELL_WEBHOOK_SECRET_FILE", value_name = "FILE", help_heading = "Output")]
    webhook_secret_file: Option<PathBuf>,
}

impl BoardArgs {
    pub(crate) async fn spec(&self, client: &Client, name: &str) -> Outcome<BoardSpec> {
        let forecast = ForecastSpec {
            model: client.inputs(self.model.as_slice()).await?,
            expire_after: values::api_duration(self.expire_after)?,
            ..self.trend.spec(client, &self.history).await?
        };
        Ok(BoardSpec {
            name: name.into(),
            source: self.source.clone(),
            source_token: secret(&self.source_token, &self.source_token_file)?.unwrap_or_default(),
            forecast: Some(forecast),
            alert_at: self.alert_at,
            lateness: values::api_duration(self.lateness)?,
            stale_after: values::api_duration(self.stale_after)?,
            webhooks: self
                .webhook
                .iter()
                .map(|url| url.trim().to_owned())
                .filter(|url| !url.is_empty())
                .collect(),
            webhook_secret: secret(&self.webhook_secret, &self.webhook_secret_file)?.unwrap_or_default(),
            memory_bytes: self.memory.map(|bytes| bytes as u64),
            keep_model: self.keep_model,
            ignore_follows: self.ignore_follows,
        })
    }
}
