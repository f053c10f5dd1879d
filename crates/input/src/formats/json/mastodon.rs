//! Mastodon statuses.
//!
//! Numeric ids differ from one server to the next. So that crawls of several servers join up, a user is
//! `name@server` and a post is its `uri`.

use groundswell_core::Key;
use serde::Deserialize;

use super::parse::{parse, required, time};
use super::text::Text;
use crate::Repost;
use crate::output::Output;
use crate::values::Parsed;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Status<'a> {
    id: Text<'a>,
    uri: Text<'a>,
    created_at: Text<'a>,
    account: Account<'a>,
    reblog: Option<Box<Status<'a>>>,
    tags: Option<Vec<Tag<'a>>>,
    mentions: Option<Vec<Account<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Account<'a> {
    acct: Text<'a>,
    url: Text<'a>,
}

#[derive(Deserialize)]
struct Tag<'a> {
    #[serde(borrow)]
    name: Text<'a>,
}

pub(super) fn push(record: &[u8], output: &mut Output) -> Parsed<()> {
    let status: Status<'_> = parse(record)?;
    let posted = time(&status.created_at, "created_at")?;
    let author = status.account.key(output)?;
    let id = output.id(required(status.uri.or(&status.id), "id")?)?;
    for tag in status.reblog.as_deref().unwrap_or(&status).tags.iter().flatten() {
        output.push_hashtag(&tag.name)?;
    }
    if let Some(original) = &status.reblog {
        let original_author = original.account.key(output)?;
        output.finish_post(posted, author, Some(id), Repost::Of(original_author));
        return Ok(());
    }
    for account in status.mentions.iter().flatten() {
        let mentioned = account.key(output)?;
        output.push_mention(mentioned)?;
    }
    output.finish_post(posted, author, Some(id), Repost::No);
    Ok(())
}

impl Account<'_> {
    /// A server leaves its own domain out of `acct`, so it is taken from the profile's address.
    fn key(&self, output: &mut Output) -> Parsed<Key> {
        let name = required(&self.acct, "account.acct")?;
        if name.contains(&b'@') {
            return output.id(name);
        }
        match self.url.as_str().split('/').nth(2) {
            Some(server) => output.id(&[name, b"@", server.as_bytes()].concat()),
            None => output.id(name),
        }
    }
}
