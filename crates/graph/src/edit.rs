//! Edits follower lists on their way into a shard.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use groundswell_core::{UserId, UserSet};

use crate::history::ChangeCounts;

/// What the changes to an edge come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edit {
    /// Removes it. If it was not there, the unfollow is unmatched.
    Unfollow,
    /// Removes it. If it was there, the follow was a repeat.
    FollowThenUnfollow,
    /// Adds it. If it is there, the follow is a repeat.
    Follow,
}

/// In the order in which they are applied.
pub(crate) const EDIT_KINDS: [Edit; 3] = [Edit::Unfollow, Edit::FollowThenUnfollow, Edit::Follow];

impl Edit {
    /// What its spill files are called.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unfollow => "unfollows",
            Self::FollowThenUnfollow => "undone-follows",
            Self::Follow => "follows",
        }
    }
}

/// What the edits of all shards share.
pub(crate) struct EditedUsers {
    /// The deleted accounts, if there are any. They keep none of their earlier edges.
    deleted: Option<UserSet>,
    has_edge: Vec<AtomicBool>,
}

impl EditedUsers {
    pub(crate) fn new(users: u32, deleted: impl Iterator<Item = UserId>) -> Self {
        let mut is_deleted = vec![false; users as usize];
        deleted.for_each(|user| is_deleted[user as usize] = true);
        Self {
            deleted: is_deleted.contains(&true).then(|| UserSet::of(users, |user| is_deleted[user as usize])),
            has_edge: (0..users).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// The users who are left with an edge, once every list is edited.
    pub(crate) fn with_edges(&self) -> UserSet {
        UserSet::of(self.has_edge.len() as u32, |user| self.has_edge[user as usize].load(Relaxed))
    }

    fn note_edge_of(&self, user: UserId) {
        // Writing only once keeps the threads from taking cache lines from each other.
        let has_edge = &self.has_edge[user as usize];
        if !has_edge.load(Relaxed) {
            has_edge.store(true, Relaxed);
        }
    }
}

/// A sorted list of followers for each of a partition's users.
#[derive(Default)]
pub(crate) struct Lists {
    followers: Vec<UserId>,
    ends: Vec<usize>,
}

impl Lists {
    pub(crate) fn push(&mut self, followers: &[UserId]) {
        self.followers.extend_from_slice(followers);
        self.ends.push(self.followers.len());
    }

    fn get(&self, place: usize) -> &[UserId] {
        &self.followers[place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]]
    }
}

/// Edits the lists of one partition's users, in turn.
pub(crate) struct Editor<'a> {
    users: &'a EditedUsers,
    first_user: UserId,
    /// For each of [`EDIT_KINDS`].
    edits: Vec<Lists>,
    place: usize,
    list: Vec<UserId>,
    spare: Vec<UserId>,
    pub(crate) counts: ChangeCounts,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(users: &'a EditedUsers, first_user: UserId, edits: Vec<Lists>) -> Self {
        Self {
            users,
            first_user,
            edits,
            place: 0,
            list: Vec::new(),
            spare: Vec::new(),
            counts: ChangeCounts::default(),
        }
    }

    /// The next user's followers after the changes, given those before.
    pub(crate) fn next(&mut self, before: &[UserId]) -> &[UserId] {
        let user = self.first_user + self.place as UserId;
        self.list.clear();
        self.list.extend_from_slice(before);
        if let Some(deleted) = &self.users.deleted {
            let is_deleted = deleted.contains(user);
            self.list.retain(|&follower| !is_deleted && !deleted.contains(follower));
        }
        for (kind, lists) in EDIT_KINDS.into_iter().zip(&self.edits) {
            let followers = lists.get(self.place);
            if followers.is_empty() {
                continue;
            }
            let found = splice(&self.list, followers, kind == Edit::Follow, &mut self.spare);
            std::mem::swap(&mut self.list, &mut self.spare);
            match kind {
                Edit::Unfollow => self.counts.unmatched_unfollows += followers.len() as u64 - found,
                Edit::FollowThenUnfollow | Edit::Follow => self.counts.repeats += found,
            }
        }
        if !self.list.is_empty() {
            self.users.note_edge_of(user);
        }
        self.list.iter().for_each(|&follower| self.users.note_edge_of(follower));
        self.place += 1;
        &self.list
    }
}

/// Copies `list` to `out`, with `users` or without them, and returns how many of those it had. All are sorted.
fn splice(mut list: &[UserId], users: &[UserId], with: bool, out: &mut Vec<UserId>) -> u64 {
    out.clear();
    let mut found = 0;
    for &user in users {
        let (lower, rest) = list.split_at(list.partition_point(|&follower| follower < user));
        out.extend_from_slice(lower);
        out.extend(with.then_some(user));
        list = rest.strip_prefix(&[user]).unwrap_or(rest);
        found += (rest.len() - list.len()) as u64;
    }
    out.extend_from_slice(list);
    found
}
