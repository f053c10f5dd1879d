//! `groundswell evaluate`.

use clap::Args;
use groundswell_proto::v1::EvaluateSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{FeaturesArg, LearnArgs, StudyArgs};

#[derive(Args)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    features: FeaturesArg,

    #[command(flatten)]
    study: StudyArgs,

    #[command(flatten)]
    learn: LearnArgs,

    #[command(flatten)]
    job: JobArgs,
}

impl Evaluate {
    pub(super) async fn run(self) -> Outcome {
        let spec =
            |features| EvaluateSpec { features, learn: self.learn.options(), study: self.study.options() };
        self.job.submit(async |client| Ok(Kind::Evaluate(spec(self.features.features(client).await?)))).await
    }
}
