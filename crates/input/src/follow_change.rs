//! Follows that have an order: follows with record keys, unfollows and deleted accounts.

use groundswell_core::{Key, Micros};

use crate::values::{Parsed, is_missing, is_one_of, shown};

/// One change to a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FollowChange {
    /// Who follows, unfollows or is deleted.
    pub user: Key,
    /// What they do.
    pub action: FollowAction,
    /// Its place among the other changes.
    pub timing: Timing,
}

/// What a user does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FollowAction {
    /// Follows a user, under a record key if the input has one.
    Follow(Key, Option<RecordKey>),
    /// Stops following a user.
    Unfollow(Key),
    /// Deletes a follow's record, which is all that a Bluesky unfollow says.
    DeleteRecord(RecordKey),
    /// Deletes the account.
    DeleteAccount,
}

/// What is known of when a change happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// It is a row of a snapshot: a table without an `action` column.
    Snapshot,
    /// It comes after the rows before it.
    InputOrder,
    /// A server stamped it with this time.
    At(Micros),
}

/// A digest of the name that a follow has among its follower's records. Graphs store it, so how it is made is
/// part of their format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordKey(pub u64);

impl RecordKey {
    /// Takes a record key, or an `at://` URI that ends in one.
    pub(crate) fn of(text: &[u8]) -> Self {
        let start = memchr::memrchr(b'/', text).map_or(0, |slash| slash + 1);
        Self(Key::text(&text[start..]).low)
    }
}

impl FollowAction {
    /// Reads a table's row from its `action` and `rkey` cells. `followee` is `None` if that cell is empty.
    pub(crate) fn of_row(action: &[u8], followee: Option<Key>, record: &[u8]) -> Parsed<Self> {
        let record = (!is_missing(record)).then(|| RecordKey::of(record));
        if is_one_of(action, &["follow", "create", "add"]) {
            let followee = followee.ok_or("the follow has no followee")?;
            Ok(Self::Follow(followee, record))
        } else if is_one_of(action, &["unfollow", "delete", "remove"]) {
            let unfollow = followee.map(Self::Unfollow).or(record.map(Self::DeleteRecord));
            Ok(unfollow.ok_or("the unfollow has neither a followee nor an rkey")?)
        } else if is_one_of(action, &["delete_account"]) {
            Ok(Self::DeleteAccount)
        } else {
            Err(format!(
                "the action {} is not follow, unfollow or delete_account (--column action= ignores the column)",
                shown(action)
            ))
        }
    }

    /// The user who is followed or unfollowed, if the change names one.
    pub fn followee(self) -> Option<Key> {
        match self {
            Self::Follow(followee, _) | Self::Unfollow(followee) => Some(followee),
            Self::DeleteRecord(_) | Self::DeleteAccount => None,
        }
    }

    /// The word for it in an `action` column.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Follow(..) => "follow",
            Self::Unfollow(_) | Self::DeleteRecord(_) => "unfollow",
            Self::DeleteAccount => "delete_account",
        }
    }
}

impl FollowChange {
    /// The same change in the other direction, for a table of mutual follows.
    pub(crate) fn reversed(&self) -> Option<Self> {
        let (user, action) = match self.action {
            FollowAction::Follow(followee, _) => (followee, FollowAction::Follow(self.user, None)),
            FollowAction::Unfollow(followee) => (followee, FollowAction::Unfollow(self.user)),
            FollowAction::DeleteRecord(_) | FollowAction::DeleteAccount => return None,
        };
        Some(Self { user, action, timing: self.timing })
    }
}
