//! `groundswell graph`.

use clap::Subcommand;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{DeleteGraphRequest, GraphFiles, ListGraphsRequest, LoadGraphSpec};

use crate::args::{ReadArgs, SubmitArgs, TargetArgs};
use crate::client::{submit, with_target};
use crate::{Failure, Outcome, print, tables};

#[derive(Subcommand)]
pub(crate) enum Graph {
    /// Load a graph once, for many jobs
    Load {
        /// What to call it
        name: String,

        /// Who follows whom: files, folders, - for standard input, or server:PATH on the coordinator
        #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
        follows: Vec<String>,

        /// Users' geographies
        #[arg(long, value_name = "FILE", num_args = 1..)]
        users: Vec<String>,

        /// If the name is taken, switch it to this graph; jobs submitted before keep the old one
        #[arg(long)]
        replace: bool,

        #[command(flatten)]
        read: Box<ReadArgs>,

        #[command(flatten)]
        submit: SubmitArgs,
    },
    /// List the graphs
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,

        #[command(flatten)]
        target: TargetArgs,
    },
    /// Forget a graph, once the jobs that use it have ended
    Delete {
        /// Its name
        name: String,

        #[command(flatten)]
        target: TargetArgs,
    },
}

impl Graph {
    pub(super) async fn run(self) -> Outcome {
        let (Self::Load { submit: SubmitArgs { target, .. }, .. }
        | Self::List { target, .. }
        | Self::Delete { target, .. }) = &self;
        if target.cluster.coordinator.is_none() && target.data.is_none() {
            return Err(Failure::wrong_call(
                "named graphs need a place to be stored: give --data DIR, or --coordinator ADDR",
            ));
        }
        match self {
            Self::Load { name, follows, users, replace, read, submit: args } => {
                submit(&args, None, async |client| {
                    let files = GraphFiles {
                        follows: client.inputs(&follows).await?,
                        users: client.inputs(&users).await?,
                    };
                    Ok(Kind::LoadGraph(LoadGraphSpec {
                        name,
                        files: Some(files),
                        read: read.options(),
                        replace,
                    }))
                })
                .await
            }
            Self::List { json, target } => {
                with_target(&target, async |client| {
                    let list = client
                        .call(async || client.graphs().list_graphs(ListGraphsRequest {}).await)
                        .await?
                        .into_inner();
                    print(&if json {
                        tables::json("ListGraphsResponse", &list)?
                    } else {
                        tables::graphs(&list.graphs)
                    });
                    Ok(())
                })
                .await
            }
            Self::Delete { name, target } => {
                with_target(&target, async |client| {
                    client
                        .call(async || {
                            client.graphs().delete_graph(DeleteGraphRequest { name: name.clone() }).await
                        })
                        .await?;
                    print(&format!("Deleted graph {name}.\n"));
                    Ok(())
                })
                .await
            }
        }
    }
}
