//! `groundswell train`.

use clap::Args;
use groundswell_proto::v1::TrainSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{FeaturesArg, LearnArgs, ModelArg, TrendArgs};
use crate::client::Client;

#[derive(Args)]
#[command(mut_arg("features", |features| {
    let of_posts = ["posts", "follows", "graph", "horizon", "predict_at", "viral_at", "exclude_hashtags", "exclude_users"];
    features.required(false).required_unless_present("posts").conflicts_with_all(of_posts)
}))]
pub(crate) struct Train {
    #[command(flatten)]
    features: FeaturesArg,
    /// In place of FEATURES: the posts to train a trend model on, in any order and any number of files
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Input")]
    posts: Vec<String>,
    #[command(flatten)]
    trend: TrendArgs,

    #[command(flatten)]
    model: ModelArg,

    #[command(flatten)]
    learn: LearnArgs,

    #[command(flatten)]
    job: JobArgs,
}

impl Train {
    pub(super) async fn run(self) -> Outcome {
        let kind = async |client: &Client| {
            let trend =
                if self.posts.is_empty() { None } else { Some(self.trend.spec(client, &self.posts).await?) };
            let features = self.features.features(client).await?;
            Ok(Kind::Train(TrainSpec {
                features,
                trend,
                learn: self.learn.options(),
                model: self.model.kind(),
            }))
        };
        self.job.submit(kind).await
    }
}
