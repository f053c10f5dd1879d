//! `groundswell extract`.

use clap::Args;
use groundswell_proto::v1::job_spec::Kind;

use super::JobArgs;
use crate::Outcome;
use crate::args::ExtractArgs;

#[derive(Args)]
pub(crate) struct Extract {
    #[command(flatten)]
    extract: ExtractArgs,

    #[command(flatten)]
    job: JobArgs,
}

impl Extract {
    pub(super) async fn run(self) -> Outcome {
        self.job.submit(async |client| Ok(Kind::Extract(self.extract.spec(client).await?))).await
    }
}
