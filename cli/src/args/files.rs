//! The arguments that name a graph, and those that say how to read files.

use clap::Args;
use groundswell_input::{DateOrder, EdgeOrder, Format, IdCase, TimeUnit};
use groundswell_proto::v1::graph_choice::Source;
use groundswell_proto::v1::{GraphChoice, GraphFiles, ReadOptions};

use super::values;
use crate::Outcome;
use crate::client::Client;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct GraphArgs {
    /// Who follows whom: files, folders, - for standard input, or server:PATH on the coordinator
    #[arg(long, value_name = "FILE", num_args = 1..)]
    follows: Vec<String>,

    /// Users' geographies
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "follows")]
    users: Vec<String>,

    /// A graph loaded before, in place of --follows and --users
    #[arg(long, value_name = "NAME", conflicts_with_all = ["follows", "users"])]
    graph: Option<String>,
}

impl GraphArgs {
    pub(crate) fn users_without_follows(&self) -> &[String] {
        if self.follows.is_empty() { &self.users } else { &[] }
    }

    pub(crate) async fn choice(&self, client: &Client) -> Outcome<Option<GraphChoice>> {
        let source = match &self.graph {
            Some(name) => Source::Name(name.clone()),
            None if self.follows.is_empty() => return Ok(None),
            None => Source::Files(graph_files(client, &self.follows, &self.users).await?),
        };
        Ok(Some(GraphChoice { source: Some(source) }))
    }
}

pub(crate) async fn graph_files(
    client: &Client,
    follows: &[String],
    users: &[String],
) -> Outcome<GraphFiles> {
    Ok(GraphFiles { follows: client.inputs(follows).await?, users: client.inputs(users).await? })
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub(crate) struct ReadArgs {
    /// Count and skip malformed rows, instead of stopping at the first
    #[arg(long)]
    skip_bad_rows: bool,

    /// The files' format [default: recognised from each file]
    #[arg(long, value_parser = Format::NAMES.to_vec())]
    format: Option<String>,

    /// Read a column from another field, as in user=author_id or user=author.id
    #[arg(long, value_name = "OURS=THEIRS", value_parser = values::pair)]
    column: Vec<(String, String)>,

    /// Who follows whom in an edge list that does not say
    #[arg(long, value_name = "ORDER", value_parser = EdgeOrder::NAMES.to_vec())]
    edges: Option<String>,

    /// Leave out follow events after this time
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    follows_until: Option<prost_types::Timestamp>,

    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = DateOrder::NAMES.to_vec())]
    date_order: Option<String>,

    /// What a time that is a plain number counts [default: inferred from its size]
    #[arg(long, value_name = "UNIT", value_parser = TimeUnit::NAMES.to_vec())]
    time_unit: Option<String>,

    /// The encoding of text files, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// Whether letter case tells user ids apart, in a graph that is being loaded [default: ignored]
    #[arg(long, value_name = "CASE", value_parser = IdCase::NAMES.to_vec())]
    id_case: Option<String>,
}

impl ReadArgs {
    pub(crate) fn options(&self) -> Option<ReadOptions> {
        Some(ReadOptions {
            skip_bad_rows: self.skip_bad_rows,
            format: self.format.clone().unwrap_or_default(),
            columns: self.column.iter().cloned().collect(),
            edges: self.edges.clone().unwrap_or_default(),
            follows_until: self.follows_until,
            date_order: self.date_order.clone().unwrap_or_default(),
            time_unit: self.time_unit.clone().unwrap_or_default(),
            encoding: self.encoding.clone().unwrap_or_default(),
            id_case: self.id_case.clone().unwrap_or_default(),
        })
    }
}
