//! The key of a user whom a row names by id, by handle, or by both.

use groundswell_core::Key;

use crate::fields::{Column, Row};
use crate::output::Output;
use crate::values::{Parsed, is_missing};

#[inline(always)]
pub(super) fn user(row: &impl Row, column: Column, output: &mut Output) -> Parsed<Key> {
    match row.number(column) {
        Some(number) => Ok(Key::number(number)),
        None => output.user(row.text(column)),
    }
}

/// The user in the column `id`, who may be called `handle` elsewhere.
#[inline(always)]
pub(super) fn user_with_handle(
    row: &impl Row,
    id: Column,
    handle: Column,
    output: &mut Output,
) -> Parsed<Key> {
    if !row.is_given(handle) {
        return user(row, id, output);
    }
    match row.number(id) {
        Some(number) => Ok(with_alias(Key::number(number), row.text(handle), output)),
        None => of_pair([row.text(id), row.text(handle)], output),
    }
}

/// The user with an id, a handle or both. The handle of a Mastodon account is its profile's address.
pub(super) fn of_pair([id, handle]: [&[u8]; 2], output: &mut Output) -> Parsed<Key> {
    if let Some(address) = handle.strip_prefix(b"https://").or(handle.strip_prefix(b"http://")) {
        return mastodon_account(id, address.split(|&byte| byte == b'/').next().unwrap_or(address), output);
    }
    if is_missing(id) {
        return output.user(handle);
    }
    output.user(id).map(|key| with_alias(key, handle, output))
}

/// A server leaves its own domain out of an account's name, so its web domain is used. Other servers give the
/// account's real domain, which may differ.
fn mastodon_account(account: &[u8], web_domain: &[u8], output: &mut Output) -> Parsed<Key> {
    let at_web_domain = |name: &[u8]| [name, b"@", web_domain].concat();
    match memchr::memchr(b'@', account) {
        _ if account.is_empty() => output.user(account),
        None => output.user(&at_web_domain(account)),
        Some(at) if account[at + 1..] == *web_domain => output.user(account),
        Some(at) => output.user(account).map(|key| with_alias(key, &at_web_domain(&account[..at]), output)),
    }
}

/// Records another name of a user, if the file's posts may refer to users by it, and returns the user.
fn with_alias(user: Key, alias: &[u8], output: &mut Output) -> Key {
    if output.links.aliasing.is_some()
        && !alias.is_empty()
        && let Ok(alias) = output.user(alias)
    {
        output.links.aliases.push((alias, user));
    }
    user
}
