//! The arguments of an extraction.

use std::time::Duration;

use clap::builder::Resettable;
use clap::{Args, ValueEnum};
use groundswell_proto::v1::ExtractSpec;
use groundswell_proto::v1::extract_spec::Virality;

use super::{GraphArgs, ReadArgs, values};
use crate::Outcome;
use crate::client::Client;

#[derive(Args)]
#[command(mut_arg("users", |users| users.requires(Resettable::Reset)))]
pub(crate) struct ExtractArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// Without follows: take the graph from the reposts and mentions in the first third of the posts, or do without
    /// one [default: posts, if they give an edge]
    #[arg(long, value_name = "SOURCE", value_parser = ["posts", "none"], conflicts_with_all = ["follows", "graph"], help_heading = "Input")]
    graph_from: Option<String>,

    /// The posts, in any order and any number of files
    #[arg(long, value_name = "FILE", num_args = 1.., required = true, help_heading = "Input")]
    posts: Vec<String>,

    #[command(flatten)]
    method: MethodArgs,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Method")]
struct MethodArgs {
    /// n: features see a hashtag's first n posts [default: 1500; `run` chooses another if that leaves too few rows]
    #[arg(long, value_name = "POSTS")]
    predict_at: Option<u32>,

    /// M: a hashtag with this many posts is viral [default: 10000, or 10n with --geography]
    #[arg(long, value_name = "POSTS")]
    viral_at: Option<u64>,

    /// Choose M so that this share of the rows is viral, as in 10%
    #[arg(long, value_name = "SHARE", conflicts_with = "viral_at", value_parser = values::share)]
    viral_top: Option<f64>,

    /// How far past the nth post a forecast looks, as in 3d [default: a tenth of the posts' time span]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    horizon: Option<Duration>,

    /// An adopter with this many followers is heavy [default: 3000]
    #[arg(long, value_name = "FOLLOWERS")]
    heavy_at: Option<u32>,

    /// Keep the hashtags that have over 5 posts in the data's first 12 hours
    #[arg(long)]
    keep_persistent: bool,

    /// Also take the features at these thresholds, for the report
    #[arg(long, value_name = "POSTS,…", value_delimiter = ',')]
    sweep: Vec<u32>,

    /// Restrict users, edges and posts to these geographies
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    geography: Vec<String>,

    /// Give a user without a geography the commonest among their neighbours
    #[arg(long)]
    infer_geography: bool,

    /// Keep only the graph's largest strongly connected component
    #[arg(long)]
    largest_scc: bool,

    /// Find communities in the graph, and take the geography features over them too, as Weng et al. do
    #[arg(long)]
    communities: bool,

    /// Another paper's settings, in place of the defaults
    #[arg(long, value_name = "NAME")]
    protocol: Option<Protocol>,

    /// Give rows only to the hashtags in this file, one on each line
    #[arg(long, value_name = "FILE")]
    only_hashtags: Vec<String>,

    /// Give no rows to the hashtags in this file
    #[arg(long, value_name = "FILE")]
    exclude_hashtags: Vec<String>,
    /// Leave out the posts of the users in this file, one on each line
    #[arg(long, value_name = "FILE")]
    exclude_users: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Protocol {
    /// --predict-at 50 --viral-top 10% --undersample none --keep-persistent
    Weng,
}

impl ExtractArgs {
    pub(crate) async fn spec(&self, client: &Client) -> Outcome<ExtractSpec> {
        let method = &self.method;
        Ok(ExtractSpec {
            graph: self.graph.choice(client).await?,
            graph_from: self.graph_from.clone().unwrap_or_default(),
            users: client.inputs(self.graph.users_without_follows()).await?,
            posts: client.inputs(&self.posts).await?,
            read: self.read.options(),
            predict_at: method.predict_at,
            virality: method.viral_at.map(Virality::ViralAt).or(method.viral_top.map(Virality::ViralTop)),
            horizon: values::api_duration(method.horizon)?,
            heavy_at: method.heavy_at,
            keep_persistent: method.keep_persistent,
            sweep: method.sweep.clone(),
            geographies: method.geography.clone(),
            infer_geography: method.infer_geography,
            largest_scc: method.largest_scc,
            communities: method.communities,
            weng_protocol: matches!(method.protocol, Some(Protocol::Weng)),
            only_hashtags: client.inputs(&method.only_hashtags).await?,
            exclude_hashtags: client.inputs(&method.exclude_hashtags).await?,
            exclude_users: client.inputs(&method.exclude_users).await?,
        })
    }
}
