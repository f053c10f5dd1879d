//! `groundswell explain`.

use clap::Args;
use clap::builder::Resettable;
use groundswell_proto::v1::ExplainSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{GraphArgs, ReadArgs};
use crate::client::Client;

#[derive(Args)]
#[command(
    override_usage = "groundswell explain <HASHTAG>... --posts <FILE>... --out <DIR> [OPTIONS]",
    mut_arg("users", |users| users.requires(Resettable::Reset))
)]
pub(crate) struct Explain {
    /// Up to 20 hashtags, in any letter case. Leave out the #, or quote it from the shell
    #[arg(value_name = "HASHTAG", required = true)]
    hashtags: Vec<String>,

    /// The posts, in any order and any number of files
    #[arg(long, value_name = "FILE", num_args = 1.., required = true, help_heading = "Input")]
    posts: Vec<String>,

    #[command(flatten)]
    graph: GraphArgs,

    /// n: conductance is compared with that of other hashtags over the first n posts [default: as `run` chooses]
    #[arg(long, value_name = "POSTS", help_heading = "Method")]
    predict_at: Option<u32>,

    /// M: a hashtag with this many posts is viral [default: as `run` chooses]
    #[arg(long, value_name = "POSTS", help_heading = "Method")]
    viral_at: Option<u64>,

    /// Leave out the posts of the users in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "Method")]
    exclude_users: Vec<String>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    job: JobArgs,
}

impl Explain {
    pub(super) async fn run(self) -> Outcome {
        self.job.submit(async |client| Ok(Kind::Explain(self.spec(client).await?))).await
    }

    async fn spec(&self, client: &Client) -> Outcome<ExplainSpec> {
        Ok(ExplainSpec {
            hashtags: self.hashtags.clone(),
            graph: self.graph.choice(client).await?,
            users: client.inputs(self.graph.users_without_follows()).await?,
            posts: client.inputs(&self.posts).await?,
            read: self.read.options(),
            predict_at: self.predict_at,
            viral_at: self.viral_at,
            exclude_users: client.inputs(&self.exclude_users).await?,
        })
    }
}
