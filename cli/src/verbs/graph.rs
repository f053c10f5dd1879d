//! `groundswell graph`.

use clap::Subcommand;
use groundswell_core::count;
use groundswell_proto::v1::job_spec::Kind;
use groundswell_proto::v1::{
    DeleteGraphRequest, GetGraphRequest, ListGraphsRequest, LoadGraphSpec, RollbackGraphRequest,
    UpdateGraphSpec,
};

use crate::args::{ReadArgs, SubmitArgs, TargetArgs, graph_files};
use crate::client::{Client, submit, with_target};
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

        /// If the name is taken, switch it to this graph; `graph rollback` returns to the old one
        #[arg(long)]
        replace: bool,

        #[command(flatten)]
        read: Box<ReadArgs>,

        #[command(flatten)]
        submit: SubmitArgs,
    },
    /// Apply follows and unfollows to a graph; jobs submitted before keep their version
    Update {
        /// Its name
        name: String,

        /// The changes, in order: Jetstream events, or tables whose action column says follow, unfollow or
        /// delete_account
        #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "users")]
        follows: Vec<String>,

        /// New or changed geographies
        #[arg(long, value_name = "FILE", num_args = 1..)]
        users: Vec<String>,

        #[command(flatten)]
        read: Box<ReadArgs>,

        #[command(flatten)]
        submit: SubmitArgs,
    },
    /// Return a graph to the version before its last update or replacement
    Rollback {
        /// Its name
        name: String,

        #[command(flatten)]
        target: TargetArgs,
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
    pub(super) async fn run(&self) -> Outcome {
        let target = self.target();
        if target.cluster.coordinator.is_none() && target.data.is_none() {
            return Err(Failure::wrong_call(
                "named graphs need a place to be stored: give --data DIR, or --coordinator ADDR",
            ));
        }
        match self {
            Self::Load { name, follows, users, replace, read, submit: args } => {
                let spec = |files| LoadGraphSpec {
                    name: name.clone(),
                    files: Some(files),
                    read: read.options(),
                    replace: *replace,
                };
                submit(args, None, async |client| {
                    Ok(Kind::LoadGraph(spec(graph_files(client, follows, users).await?)))
                })
                .await
            }
            Self::Update { name, follows, users, read, submit: args } => {
                let spec = |changes| UpdateGraphSpec {
                    name: name.clone(),
                    changes: Some(changes),
                    read: read.options(),
                    known_users_only: false,
                };
                submit(args, None, async |client| {
                    Ok(Kind::UpdateGraph(spec(graph_files(client, follows, users).await?)))
                })
                .await
            }
            Self::Rollback { name, .. } => {
                with_target(target, async |client| roll_back(client, name).await).await
            }
            Self::List { json, .. } => with_target(target, async |client| list(client, *json).await).await,
            Self::Delete { name, .. } => with_target(target, async |client| delete(client, name).await).await,
        }
    }

    fn target(&self) -> &TargetArgs {
        match self {
            Self::Load { submit, .. } | Self::Update { submit, .. } => &submit.target,
            Self::Rollback { target, .. } | Self::List { target, .. } | Self::Delete { target, .. } => target,
        }
    }
}

async fn list(client: &Client, as_json: bool) -> Outcome {
    let list =
        client.call(async || client.graphs().list_graphs(ListGraphsRequest {}).await).await?.into_inner();
    print(&if as_json { tables::json("ListGraphsResponse", &list)? } else { tables::graphs(&list.graphs) });
    Ok(())
}

async fn delete(client: &Client, name: &str) -> Outcome {
    client
        .call(async || client.graphs().delete_graph(DeleteGraphRequest { name: name.into() }).await)
        .await?;
    print(&format!("Deleted graph {name}.\n"));
    Ok(())
}

async fn roll_back(client: &Client, name: &str) -> Outcome {
    // The call names the version to leave, so that it goes back only once if it has to be sent again.
    let present =
        client.call(async || client.graphs().get_graph(GetGraphRequest { name: name.into() }).await).await?;
    let from_version = present.into_inner().graph.unwrap_or_default().version;
    let request = RollbackGraphRequest { name: name.into(), from_version };
    let reply = client.call(async || client.graphs().rollback_graph(request.clone()).await).await?;
    let graph = reply.into_inner().graph.unwrap_or_default();
    let (version, users, edges) = (graph.version, count(graph.users), count(graph.edges));
    print(&format!("Rolled {name} back to version {version}: {users} users, {edges} edges.\n"));
    Ok(())
}
