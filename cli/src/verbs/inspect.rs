//! `groundswell inspect`.

use clap::Args;
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{GraphChoice, GraphFiles, InspectSpec};

use crate::Outcome;
use crate::args::{ReadArgs, SubmitArgs};
use crate::client::submit;

#[derive(Args)]
pub(crate) struct Inspect {
    /// Posts, follows and users, in any mix
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,

    /// Look the authors up in these follows
    #[arg(long, value_name = "FILE")]
    follows: Vec<String>,

    /// Look the authors up in a graph loaded before
    #[arg(long, value_name = "NAME", conflicts_with = "follows")]
    graph: Option<String>,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    submit: SubmitArgs,
}

impl Inspect {
    pub(super) async fn run(self) -> Outcome {
        submit(&self.submit, None, async |client| {
            let follows = client.inputs(&self.follows).await?;
            let files =
                (!follows.is_empty()).then(|| Source::Files(GraphFiles { follows, users: Vec::new() }));
            let graph = Some(GraphChoice { source: self.graph.map(Source::Name).or(files) });
            Ok(Kind::Inspect(InspectSpec {
                files: client.inputs(&self.files).await?,
                read: self.read.options(),
                graph,
            }))
        })
        .await
    }
}
