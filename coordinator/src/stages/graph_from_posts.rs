//! The graph of a study that has no follows: whoever reposts or mentions a user follows them.
//!
//! Reposts of a hashtag are its outcome, so a graph of all the posts would give that away. Only the first third of
//! the time span builds the graph, and only hashtags that reach n after it get rows.

use std::sync::Arc;

use groundswell_cascade::{LoggedPost, Post};
use groundswell_core::{Error, Micros, Result, UserId, time_in_words};
use groundswell_dataset::GraphOrigin;
use groundswell_input::{FollowBatch, Sink, Tally};
use groundswell_proto::v1::ExtractSpec;

use super::posts::Posts;
use super::{Context, graph};
use crate::catalog::StoredGraph;

/// The graph is built from one part in this many of the time that the posts span.
const PARTS_OF_THE_SPAN: Micros = 3;

const FROM_POSTS: &str = "posts";
const NO_GRAPH: &str = "none";

/// Refuses what cannot go with the spec's choice of graph.
pub(super) fn check(spec: &ExtractSpec) -> Result<()> {
    let has_follows = spec.graph.as_ref().is_some_and(|graph| graph.source.is_some());
    let refusal = match spec.graph_from.as_str() {
        other if !["", FROM_POSTS, NO_GRAPH].contains(&other) => "--graph-from is posts or none",
        "" if has_follows && spec.users.is_empty() => return Ok(()),
        _ if has_follows => "give either a graph, or --graph-from and its users",
        _ if !spec.geographies.is_empty() => "--geography needs --follows with --users, or --graph",
        NO_GRAPH if needs_edges(spec) => "--communities, --largest-scc and --infer-geography need a graph",
        _ => return Ok(()),
    };
    Err(Error::BadInput(refusal.into()))
}

fn needs_edges(spec: &ExtractSpec) -> bool {
    spec.communities || spec.largest_scc || spec.infer_geography
}

/// The graph that posts give by default: one of their first third if that has an edge, and else none.
pub(super) fn default_origin(context: &Context, posts: &Posts) -> Result<GraphOrigin> {
    let mut has_edge = false;
    for_each_batch(context, posts, |batch| {
        has_edge |= !batch.followers.is_empty();
        Ok(())
    })?;
    Ok(if has_edge { GraphOrigin::Posts { until_micros: last_moment(posts) } } else { GraphOrigin::None })
}

/// Stores the graph that the spec asks for, which may have no edges, and gives the posts' users its numbers.
pub(super) fn build(
    context: &Context,
    spec: &ExtractSpec,
    posts: &mut Posts,
) -> Result<(Arc<StoredGraph>, GraphOrigin)> {
    let origin =
        if spec.graph_from == NO_GRAPH { GraphOrigin::None } else { default_origin(context, posts)? };
    if origin == GraphOrigin::None && (spec.graph_from == FROM_POSTS || needs_edges(spec)) {
        return Err(Error::BadInput(format!(
            "no post up to {} reposts or mentions another user, so the posts give no graph; give --follows, or \
             --graph-from none",
            time_in_words(last_moment(posts))
        )));
    }
    let (stored, _) = graph::store(context, &spec.read, |load| {
        let edges = |sink: Sink<'_, FollowBatch>| {
            let mut tally = Tally::default();
            if origin != GraphOrigin::None {
                for_each_batch(context, posts, |batch| {
                    tally.rows += batch.followers.len() as u64;
                    sink(batch)
                })?;
            }
            Ok(tally)
        };
        groundswell_graph::load_batches(load, edges, || context.read("reading users", &spec.users))
    })?;

    let users = &stored.graph()?.users;
    let mut keys = users.keys.clone();
    let number = |&key| {
        users.find(key).unwrap_or_else(|| {
            keys.push(key);
            keys.len() as UserId - 1
        })
    };
    posts.log.renumber_users(posts.vocabulary.users.iter().map(number).collect());
    posts.vocabulary.users = keys;
    Ok((stored, origin))
}

/// The time of the last post that may give an edge.
fn last_moment(posts: &Posts) -> Micros {
    posts.span.0 + posts.span.1.saturating_sub(posts.span.0) / PARTS_OF_THE_SPAN
}

fn for_each_batch(
    context: &Context,
    posts: &Posts,
    mut visit: impl FnMut(&FollowBatch) -> Result<()>,
) -> Result<()> {
    let (until, key) = (last_moment(posts), |user: UserId| posts.vocabulary.users[user as usize]);
    posts.play_records(context, "finding reposts and mentions", |records| {
        let mut batch = FollowBatch::default();
        for post in LoggedPost::all(records).take_while(|post| post.time() <= until) {
            let users = post.users();
            let named = users.original.flatten().into_iter().chain(users.mentions.iter().copied());
            for followee in named.filter(|&followee| followee != users.author) {
                batch.followers.push(key(users.author));
                batch.followees.push(key(followee));
            }
        }
        visit(&batch)
    })
}
