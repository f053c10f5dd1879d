//! Bluesky Jetstream events, in the first wire form and in the newer one that wraps them in a `payload`.
//!
//! Times are the server's, since clients can forge `createdAt`. A repost names its original and nothing
//! more: [`crate::joins`] looks that up. An unfollow names only its follow's record key, which graphs keep.

use std::borrow::Cow;
use std::sync::LazyLock;

use groundswell_core::{Key, Micros};
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::parse::{parse, required};
use super::text::Text;
use crate::output::Output;
use crate::values::time::TimeRules;
use crate::values::{Parsed, shown};
use crate::{FollowAction, FollowChange, RecordKey, Repost, TimeUnit, Timing};

const POST: &[u8] = b"app.bsky.feed.post";
const REPOST: &[u8] = b"app.bsky.feed.repost";
const FOLLOW: &[u8] = b"app.bsky.graph.follow";

/// An event, or a part of one: the newer form has the fields of `commit` beside `did`.
///
/// Its collection must be known before it is parsed, since other applications' records have any shape.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a, Record: Deserialize<'de>"))]
struct Event<'a, Record> {
    payload: Option<Box<Self>>,
    commit: Option<Box<Self>>,
    #[serde(default)]
    did: Text<'a>,
    #[serde(default)]
    time_us: Text<'a>,
    #[serde(default)]
    time: Text<'a>,
    #[serde(default)]
    operation: Text<'a>,
    #[serde(default)]
    collection: Text<'a>,
    #[serde(default)]
    rkey: Text<'a>,
    record: Option<Record>,
    account: Option<Account<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Account<'a> {
    status: Text<'a>,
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

impl<Record> Event<'_, Record> {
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

    fn record(&self) -> Parsed<&Record> {
        self.record.as_ref().ok_or_else(|| "the event has no record".to_owned())
    }

    /// The address that other records know this commit's record by.
    fn address(&self, commit: &Self, output: &mut Output) -> Parsed<Key> {
        output.id(&[b"at://", &*self.did, b"/", &*commit.collection, b"/", required(&commit.rkey, "rkey")?]
            .concat())
    }

    /// Makes a post of an event that creates one. `complete` pushes what its record holds.
    fn push(
        &self,
        output: &mut Output,
        complete: impl FnOnce(&Record, &mut Output) -> Parsed<Repost>,
    ) -> Parsed<()> {
        let (event, commit) = self.parts();
        if commit.operation.as_str() != "create" {
            output.tally.notices += 1;
            return Ok(());
        }
        let (posted, author, id) = (event.time()?, output.id(&event.did)?, event.address(commit, output)?);
        let repost = complete(commit.record()?, output)?;
        output.finish_post(posted, author, Some(id), repost);
        Ok(())
    }
}

/// A stream of events can be read as posts or as follows, unless it was filtered down to follows.
pub(crate) fn has_only_follow_events(head: &[u8]) -> bool {
    let has = |collection: &[u8]| memchr::memmem::find(head, collection).is_some();
    has(FOLLOW) && !has(b"app.bsky.feed.")
}

/// The collection of an event. Most are likes, which plainly say so and need no parsing.
fn collection(event: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    const KEY: &[u8] = b"\"collection\":\"";
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| [Finder::new(KEY), Finder::new("\"record\"")]);
    let [key, record] = &*FINDERS;
    if let Some(at) = key.find(event)
        && record.find(&event[..at]).is_none()
        && event.ends_with(b"}}")
        && let name = &event[at + KEY.len()..]
        && let Some(end) = memchr::memchr2(b'"', b'\\', name).filter(|&end| name[end] == b'"')
    {
        return Ok(name[..end].into());
    }
    Ok(parse::<Event<'_, IgnoredAny>>(event)?.parts().1.collection.to_vec().into())
}

pub(super) fn push_post(event: &[u8], output: &mut Output) -> Parsed<()> {
    match &*collection(event)? {
        POST => parse::<Event<'_, _>>(event)?.push(output, complete_post),
        REPOST => parse::<Event<'_, _>>(event)?.push(output, complete_repost),
        _ => {
            output.tally.notices += 1;
            Ok(())
        }
    }
}

fn complete_post(post: &PostRecord<'_>, output: &mut Output) -> Parsed<Repost> {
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
    Ok(Repost::No)
}

fn complete_repost(repost: &About<Reference<'_>>, output: &mut Output) -> Parsed<Repost> {
    let original = &repost.subject.uri;
    let author = original.as_str().strip_prefix("at://").and_then(|path| path.split('/').next());
    let author = author.ok_or_else(|| format!("{} is not the address of a post", shown(original)))?;
    let (author, original) = (output.id(author.as_bytes())?, output.id(original)?);
    output.links.originals.push(original);
    Ok(Repost::Of(author))
}

pub(super) fn push_follow(event: &[u8], until: Option<Micros>, output: &mut Output) -> Parsed<()> {
    // An account event has no collection.
    let is_follow = match &*collection(event)? {
        FOLLOW => true,
        b"" => false,
        _ => {
            output.tally.notices += 1;
            return Ok(());
        }
    };
    let message: Event<'_, About<Text<'_>>> = parse(event)?;
    let (event, commit) = message.parts();
    let action = if is_follow {
        let record = RecordKey::of(required(&commit.rkey, "rkey")?);
        match commit.operation.as_str() {
            "delete" => FollowAction::DeleteRecord(record),
            _ => FollowAction::Follow(output.id(&commit.record()?.subject)?, Some(record)),
        }
    } else if event.account.as_ref().is_some_and(|it| matches!(it.status.as_str(), "deleted" | "takendown")) {
        FollowAction::DeleteAccount
    } else {
        output.tally.notices += 1;
        return Ok(());
    };
    if until.map_or(Ok(true), |until| event.time().map(|time| time <= until))? {
        let (user, timing) = (output.id(&event.did)?, event.time().map_or(Timing::InputOrder, Timing::At));
        output.follows.changes.push(FollowChange { user, action, timing });
    }
    Ok(())
}
