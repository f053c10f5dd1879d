//! `groundswell train`.

use clap::Args;
use groundswell_proto::v1::TrainSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{FeaturesArg, LearnArgs, ModelArg};

#[derive(Args)]
pub(crate) struct Train {
    #[command(flatten)]
    features: FeaturesArg,

    #[command(flatten)]
    model: ModelArg,

    #[command(flatten)]
    learn: LearnArgs,

    #[command(flatten)]
    job: JobArgs,
}

impl Train {
    pub(super) async fn run(self) -> Outcome {
        let spec = |features| TrainSpec { features, learn: self.learn.options(), model: self.model.kind() };
        self.job.submit(async |client| Ok(Kind::Train(spec(self.features.features(client).await?)))).await
    }
}
