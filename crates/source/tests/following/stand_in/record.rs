//! A made-up post, as each platform would send it.

use jiff::Timestamp;
use serde_json::{Value, json};

pub const FOLLOWS: &str = "app.bsky.graph.follow";

#[derive(Clone, Debug)]
pub struct Record {
    /// Its place in the stream, from 1.
    pub number: u64,
    /// In microseconds.
    pub time: i64,
    pub author: String,
    pub hashtags: Vec<String>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Post,
    /// Of the post with this author and number. Mastodon's public stream has none, and sends a post instead.
    Repost(String, u64),
    /// Bluesky's alone: a follow of this user, the deletion of the follow with this number, and a deleted account.
    Follow(String),
    Unfollow(u64),
    Deletion,
    /// It has a field of the wrong type.
    Malformed,
    /// Bluesky sends it long after it was written, and Mastodon's author is limited or suspended.
    Uncounted,
}

fn rfc3339(time: i64) -> String {
    Timestamp::from_microsecond(time).unwrap().to_string()
}

impl Record {
    /// Its event on a Jetstream whose clock and sequence numbers are ahead by `offset`.
    pub fn jetstream(&self, is_version_2: bool, offset: i64) -> Value {
        let age = if self.kind == Kind::Uncounted { 400 * 86_400_000_000 } else { 0 };
        let tag = |tag| json!({"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": tag}]});
        let (collection, mut record) = match &self.kind {
            Kind::Repost(author, number) => {
                let uri = format!("at://did:plc:{author}/app.bsky.feed.post/{number}");
                ("app.bsky.feed.repost", json!({"subject": {"uri": uri}}))
            }
            Kind::Follow(followee) => (FOLLOWS, json!({"subject": format!("did:plc:{followee}")})),
            Kind::Unfollow(_) => (FOLLOWS, json!({})),
            Kind::Malformed => ("app.bsky.feed.repost", json!({"subject": {"uri": 7}})),
            _ => ("app.bsky.feed.post", json!({"facets": Vec::from_iter(self.hashtags.iter().map(tag))})),
        };
        record["createdAt"] = rfc3339(self.time - age).into();
        let (did, time) = (format!("did:plc:{}", self.author), self.time + offset);
        let mut commit = json!({
            "operation": "create", "collection": collection, "rkey": self.number.to_string(), "record": record,
        });
        if let Kind::Unfollow(number) = self.kind {
            commit = json!({"operation": "delete", "collection": collection, "rkey": number.to_string()});
        }
        let kind = if self.kind == Kind::Deletion { "account" } else { "commit" };
        if self.kind == Kind::Deletion {
            let account = json!({"active": false, "did": did, "status": "deleted"});
            commit = if is_version_2 { json!({"account": account}) } else { account };
        }
        if !is_version_2 {
            return json!({"did": did, "time_us": time, "kind": kind, kind: commit});
        }
        commit["$type"] = format!("network.bsky.jetstream.subscribeEvents#{kind}").into();
        (commit["did"], commit["time"]) = (did.into(), rfc3339(time).into());
        commit["seq"] = (self.number as i64 + offset).into();
        json!({"$type": "message", "payload": commit})
    }

    pub fn mastodon(&self) -> Value {
        let mut status = json!({
            "id": self.number.to_string(),
            "uri": format!("https://example.org/statuses/{}", self.number),
            "created_at": rfc3339(self.time),
            "account": {"acct": format!("{}@example.org", self.author)},
            "tags": Vec::from_iter(self.hashtags.iter().map(|name| json!({"name": name}))),
        });
        match self.kind {
            Kind::Malformed => status["created_at"] = "whenever".into(),
            Kind::Uncounted => {
                status["account"][["limited", "suspended"][self.number as usize % 2]] = true.into()
            }
            _ => {}
        }
        status
    }
}
