//! Node-link JSON: one object that holds a graph's `nodes` and its edges, as NetworkX and D3 write it.

use std::borrow::Cow;

use foldhash::HashSet;
use groundswell_core::Key;

use crate::fields::{Lexed, Lexer};
use crate::output::Output;
use crate::values::{Parsed, id};

/// The keys under which a node may have its id, the most trusted first.
const ID_KEYS: [&[u8]; 3] = [b"id", b"key", b"name"];

/// Whether the graph says that its edges are undirected.
pub(super) fn is_undirected(graph: &[u8]) -> bool {
    value_of(graph, b"directed").is_some_and(|mut value| value.accept(b"false"))
}

/// Replaces the ends of the follows from `first` on with the ids of the graph's nodes, if they are indices into its
/// list of nodes. They are taken for indices if they all could be, and some are no node's id.
pub(super) fn replace_indices(graph: &[u8], first: usize, output: &mut Output) -> Parsed<()> {
    let Some(ids) = node_ids(graph) else { return Ok(()) };
    let mut ends = [&output.follows.followers[first..], &output.follows.followees[first..]].concat();
    let known = HashSet::from_iter(ids.iter().filter_map(|text| id::key(text, output.id_case).ok()));
    let may_be_index = |end: &Key| end.high == 0 && end.low < ids.len() as u64;
    if !ends.iter().all(may_be_index) || ends.iter().all(|end| known.contains(end)) {
        return Ok(());
    }
    for end in &mut ends {
        *end = output.user(&ids[end.low as usize]).map_err(|cause| {
            output.is_fatal = true;
            format!("in node {}, {cause}", { end.low })
        })?;
    }
    let (followers, followees) = ends.split_at(ends.len() / 2);
    output.follows.followers[first..].copy_from_slice(followers);
    output.follows.followees[first..].copy_from_slice(followees);
    Ok(())
}

/// The id of each node, if every node has one.
fn node_ids(graph: &[u8]) -> Option<Vec<Cow<'_, [u8]>>> {
    let (mut nodes, mut ids) = (value_of(graph, b"nodes")?, Vec::new());
    nodes.peek().ok().filter(|&byte| byte == b'[')?;
    let walked = nodes.elements(|node| {
        node.peek()?;
        let start = node.at;
        node.skip()?;
        let value = ID_KEYS.iter().find_map(|key| value_of(&graph[start..node.at], key));
        ids.push(scalar(value.ok_or("a node has no id")?)?);
        Ok(())
    });
    walked.ok().map(|()| ids)
}

fn scalar(mut value: Lexer<'_>) -> Lexed<Cow<'_, [u8]>> {
    if value.peek()? == b'"' { value.string() } else { value.word().map(Cow::from) }
}

/// A lexer that stands at the value of one of an object's own keys.
fn value_of<'a>(object: &'a [u8], wanted: &[u8]) -> Option<Lexer<'a>> {
    let (mut json, mut start) = (Lexer::new(object), None);
    json.peek().ok().filter(|&byte| byte == b'{')?;
    let walked = json.members(|json, key| {
        json.peek()?;
        if key == wanted {
            start = Some(json.at);
        }
        json.skip()
    });
    json.at = walked.ok().and(start)?;
    Some(json)
}
