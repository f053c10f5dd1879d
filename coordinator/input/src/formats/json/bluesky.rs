//! Bluesky Jetstream events, in the first wire form and in the newer one that wraps them in a `payload`.
//!
//! Times are the server's, since clients can forge `createdAt`. A repost names its original and an
//! unfollow its follow, and nothing more: [`crate::joins`] looks those up.

use std::sync::LazyLock;

use groundswell_core::{Key, Micros};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::text::Text;
use super::{json_fault, parse, required};
use crate::joins::bluesky::FollowRecord;
use crate::output::Output;
use crate::values::time::TimeRules;
use crate::values::{Parsed, shown};
use crate::{Repost, TimeUnit};

const POST: &str = "app.bsky.feed.post";
const REPOST: &str = "app.bsky.feed.repost";
const FOLLOW: &str = "app.bsky.graph.follow";

/// An event, or a part of one: the newer form has the fields of `commit` beside `did`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    payload: Option<Box<Event<'a>>>,
    commit: Option<Box<Event<'a>>>,
    did: Text<'a>,
    time_us: Text<'a>,
    time: Text<'a>,
    operation: Text<'a>,
    collection: Text<'a>,
    rkey: Text<'a>,
    /// Left unparsed until the collection is known, since other applications' records have any shape.
    record: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PostRecord<'a> {
    facets: Option<Vec<Facet<'a>>>,
    tags: Option<Vec<Text<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Facet<'a> {
    features: Vec<Feature<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Feature<'a> {
    #[serde(rename = "$type")]
    kind: Text<'a>,
    tag: Text<'a>,
    did: Text<'a>,
}

#[derive(Deserialize)]
struct About<T> {
    subject: T,
}

#[derive(Deserialize)]
struct Reference<'a> {
    #[serde(borrow)]
    uri: Text<'a>,
}

impl<'a> Event<'a> {
    /// The event proper, and its commit.
    fn parts(&self) -> (&Self, &Self) {
        let event = self.payload.as_deref().unwrap_or(self);
        (event, event.commit.as_deref().unwrap_or(event))
    }

    fn time(&self) -> Parsed<Micros> {
        let mut rules = TimeRules::default();
        rules.unit = Some(TimeUnit::Microseconds);
        rules.parse(required(self.time_us.or(&self.time), "time_us")?)
    }

    fn record<T: Deserialize<'a>>(&self) -> Parsed<T> {
        serde_json::from_str(self.record.ok_or("the event has no record")?.get()).map_err(json_fault)
    }

    /// The address that other records know this commit's record by.
    fn address(&self, commit: &Self, output: &mut Output) -> Parsed<Key> {
        output.id(&[b"at://", &*self.did, b"/", &*commit.collection, b"/", required(&commit.rkey, "rkey")?]
            .concat())
    }
}

/// A stream of events can be read as posts or as follows, unless it was filtered down to follows.
pub(crate) fn has_only_follow_events(head: &[u8]) -> bool {
    let has = |collection: &str| memchr::memmem::find(head, collection.as_bytes()).is_some();
    has(FOLLOW) && !has("app.bsky.feed.")
}

/// Whether an event is plainly of a collection other than `wanted`. Most are likes, and need no parsing.
fn is_of_another_collection(event: &[u8], wanted: &[&str]) -> bool {
    const KEY: &[u8] = b"\"collection\":\"";
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| [Finder::new(KEY), Finder::new("\"record\"")]);
    let [collection, record] = &*FINDERS;
    collection.find(event).is_some_and(|at| {
        let name = &event[at + KEY.len()..];
        let is_wanted = wanted.iter().any(|wanted| name.starts_with(wanted.as_bytes()));
        !is_wanted && record.find(&event[..at]).is_none() && event.ends_with(b"}}")
    })
}

pub(super) fn push_post(record: &[u8], output: &mut Output) -> Parsed<()> {
    if is_of_another_collection(record, &[POST, REPOST]) {
        output.tally.notices += 1;
        return Ok(());
    }
    let message: Event<'_> = parse(record)?;
    let (event, commit) = message.parts();
    let is_repost = match (commit.operation.as_str(), commit.collection.as_str()) {
        ("create", POST) => false,
        ("create", REPOST) => true,
        _ => {
            output.tally.notices += 1;
            return Ok(());
        }
    };
    let (posted, author, id) = (event.time()?, output.id(&event.did)?, event.address(commit, output)?);
    if is_repost {
        let original = commit.record::<About<Reference<'_>>>()?.subject.uri;
        let original_author = original.as_str().strip_prefix("at://").and_then(|path| path.split('/').next());
        let original_author =
            original_author.ok_or_else(|| format!("{} is not the address of a post", shown(&original)))?;
        let (original_author, original) = (output.id(original_author.as_bytes())?, output.id(&original)?);
        output.links.originals.push(original);
        output.finish_post(posted, author, Some(id), Repost::Of(original_author));
        return Ok(());
    }
    let post: PostRecord<'_> = commit.record()?;
    for feature in post.facets.iter().flatten().flat_map(|facet| &facet.features) {
        match feature.kind.as_str() {
            "app.bsky.richtext.facet#tag" => output.push_hashtag(&feature.tag)?,
            "app.bsky.richtext.facet#mention" if !feature.did.is_empty() => {
                output.push_mention_of(&feature.did)?
            }
            _ => {}
        }
    }
    post.tags.iter().flatten().try_for_each(|tag| output.push_hashtag(tag))?;
    output.finish_post(posted, author, Some(id), Repost::No);
    Ok(())
}

pub(super) fn push_follow(record: &[u8], until: Option<Micros>, output: &mut Output) -> Parsed<()> {
    if is_of_another_collection(record, &[FOLLOW]) {
        output.tally.notices += 1;
        return Ok(());
    }
    let message: Event<'_> = parse(record)?;
    let (event, commit) = message.parts();
    if commit.collection.as_str() != FOLLOW {
        output.tally.notices += 1;
        return Ok(());
    }
    if let Some(until) = until
        && event.time()? > until
    {
        return Ok(());
    }
    let address = event.address(commit, output)?;
    if commit.operation.as_str() == "delete" {
        output.links.unfollows.push(address);
        return Ok(());
    }
    let (follower, followee) =
        (output.id(&event.did)?, output.id(&commit.record::<About<Text<'_>>>()?.subject)?);
    output.links.follows.push(FollowRecord { address, follower, followee });
    Ok(())
}
