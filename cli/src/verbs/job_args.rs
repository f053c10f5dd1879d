//! `--out`, and the submission of a job that writes there.

use clap::Args;
use groundswell_proto::v1::job_spec::Kind;

use crate::Outcome;
use crate::args::SubmitArgs;
use crate::client::{Client, submit};

/// The arguments of every verb whose job writes files.
#[derive(Args)]
pub(super) struct JobArgs {
    /// The folder for the results, which may be s3://BUCKET/KEY
    #[arg(long, value_name = "DIR", required_unless_present = "detach", help_heading = "Output")]
    out: Option<String>,

    #[command(flatten)]
    submit: SubmitArgs,
}

impl JobArgs {
    pub(super) async fn submit(&self, kind: impl AsyncFnOnce(&Client) -> Outcome<Kind>) -> Outcome {
        submit(&self.submit, self.out.as_deref(), kind).await
    }
}
