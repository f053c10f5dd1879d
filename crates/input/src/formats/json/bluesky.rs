//! Bluesky's events, from Jetstream or Tap.
//!
//! A repost names its original and nothing more: [`crate::joins`] looks that up. An unfollow names only its follow's
//! record key, which graphs keep.

use std::sync::LazyLock;

use groundswell_core::{Micros, SECOND};
use memchr::memmem::Finder;

use crate::fields::Column::*;
use crate::fields::{Record, RecordRow, Row};
use crate::output::Output;
use crate::scan::next_of;
use crate::table::Table;
use crate::values::time::TimeRules;
use crate::values::{Parsed, shown};
use crate::{FollowAction, FollowChange, Kind, RecordKey, Repost, Timing};

const POST: &[u8] = b"app.bsky.feed.post";
const REPOST: &[u8] = b"app.bsky.feed.repost";
const FOLLOW: &[u8] = b"app.bsky.graph.follow";

/// A record that reaches the server later than this is resent or imported history. It allows for a client whose
/// clock is in the wrong time zone.
const LONGEST_DELAY: Micros = 86_400 * SECOND;

/// Whether a stream was filtered down to follows. Any other can be read as posts too.
pub(crate) fn has_only_follow_events(head: &[u8]) -> bool {
    let has = |collection: &[u8]| memchr::memmem::find(head, collection).is_some();
    has(FOLLOW) && !has(b"app.bsky.feed.")
}

/// Whether an event is seen to be of an unwanted collection without parsing it. Most events are likes.
fn is_unwanted(event: &[u8], kind: Kind) -> bool {
    const KEY: &[u8] = b"\"collection\":\"";
    static FINDERS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| [Finder::new(KEY), Finder::new("\"record\"")]);
    let [key, record] = &*FINDERS;
    let Some(at) = key.find(event) else { return false };
    let rest = &event[at + KEY.len()..];
    let (collection, after) = rest.split_at(next_of([b'"', b'\\'], rest, 0));
    let is_wanted = matches!((collection, kind), (POST | REPOST, Kind::Posts) | (FOLLOW, Kind::Follows));
    // An event that is cut short must be reported, and a user's own record may have a key called `collection` too.
    !is_wanted && after.starts_with(b"\"") && event.ends_with(b"}}") && record.find(&event[..at]).is_none()
}

/// Pushes the post or the follow of the event that starts at `offset`, or counts it as a notice.
pub(super) fn push<'a>(
    json: &'a [u8],
    offset: usize,
    table: &Table,
    record: &mut Record<'a>,
    output: &mut Output,
) -> Parsed<()> {
    if is_unwanted(json, table.mapping.kind) {
        output.tally.notices += 1;
        return Ok(());
    }
    record.read_json(&table.plan, json)?;
    let rows = record.for_each_row(|event| {
        let pushed = match (event.text(Collection), event.text(Operation), table.mapping.kind) {
            (POST | REPOST, b"create", Kind::Posts) => push_post(event, table, output),
            (FOLLOW, _, Kind::Follows) => push_change(event, table, output),
            (b"", _, Kind::Follows) if matches!(event.text(Notice), b"deleted" | b"takendown") => {
                push_change(event, table, output)
            }
            _ => {
                output.tally.notices += 1;
                Ok(())
            }
        };
        pushed.unwrap_or_else(|cause| output.reject(offset, cause));
    });
    output.tally.notices += u64::from(rows == 0);
    Ok(())
}

fn push_post(event: &RecordRow<'_>, table: &Table, output: &mut Output) -> Parsed<()> {
    let (posted, author) = (table.times.parse(event.text(Time))?, output.user(event.text(User))?);
    let written = event.is_given(WrittenAt).then(|| TimeRules::default().parse(event.text(WrittenAt)));
    if matches!(written, Some(Ok(written)) if written < posted - LONGEST_DELAY) {
        output.tally.resent += 1;
        return Ok(());
    }
    let address = [b"at://", event.text(User), b"/", event.text(Collection), b"/", rkey(event)?].concat();
    let id = output.post_id(&address)?;
    let repost = if event.text(Collection) == REPOST {
        let original = event.text(OriginalId);
        let author = original.strip_prefix(b"at://").and_then(|path| path.get(..next_of([b'/'], path, 0)));
        let author = author.ok_or_else(|| format!("{} is not the address of a post", shown(original)))?;
        let (author, original) = (output.user(author)?, output.post_id(original)?);
        output.link_to_original(original);
        Repost::Of(author)
    } else {
        event.for_each(Hashtags, |tag, _| output.push_hashtag(tag))?;
        event.for_each(Mentions, |did, _| output.push_mention_of(did))?;
        Repost::No
    };
    output.finish_post(posted, author, Some(id), repost);
    Ok(())
}

fn push_change(event: &RecordRow<'_>, table: &Table, output: &mut Output) -> Parsed<()> {
    let action = match (event.text(Collection), event.text(Operation)) {
        (FOLLOW, b"delete") => FollowAction::DeleteRecord(RecordKey::of(rkey(event)?)),
        (FOLLOW, _) => {
            FollowAction::Follow(output.user(event.text(Followee))?, Some(RecordKey::of(rkey(event)?)))
        }
        _ => FollowAction::DeleteAccount,
    };
    if !table.is_too_late(event)? {
        let timing = table.times.parse(event.text(Time)).map_or(Timing::InputOrder, Timing::At);
        let user = output.user(event.text(Follower))?;
        output.follows.changes.push(FollowChange { user, action, timing });
    }
    Ok(())
}

fn rkey<'a>(event: &'a RecordRow<'_>) -> Parsed<&'a [u8]> {
    Some(event.text(Id)).filter(|rkey| !rkey.is_empty()).ok_or_else(|| "the event has no rkey".to_owned())
}
