//! `groundswell run`.

use clap::Args;
use groundswell_proto::v1::RunSpec;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::{ExtractArgs, LearnArgs, ModelArg, StudyArgs};

#[derive(Args)]
pub(crate) struct Run {
    #[command(flatten)]
    extract: ExtractArgs,

    #[command(flatten)]
    study: StudyArgs,

    #[command(flatten)]
    learn: LearnArgs,

    #[command(flatten)]
    model: ModelArg,

    #[command(flatten)]
    job: JobArgs,
}

impl Run {
    pub(super) async fn run(self) -> Outcome {
        let spec = |extract| RunSpec {
            extract: Some(extract),
            learn: self.learn.options(),
            study: self.study.options(),
            model: self.model.kind(),
        };
        self.job.submit(async |client| Ok(Kind::Run(spec(self.extract.spec(client).await?)))).await
    }
}
