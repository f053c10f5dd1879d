//! Plays changes in order, to find what they come to for each edge. There is no I/O here.
//!
//! An edge stands from a follow until an unfollow. It may have several records, since Bluesky lets a user
//! follow another twice, and then deleting the last of them is the unfollow.

use foldhash::HashMap;

use crate::changes::Action;

/// The users at the two ends of an edge: the follower, then the followee.
pub(crate) type Edge = (u32, u32);

/// What the changes did to one edge.
#[derive(Default)]
pub(crate) struct EdgeHistory {
    /// Whether the first change was an unfollow, which needs the edge to have been there before.
    pub(crate) began_with_unfollow: bool,
    /// Whether it stands in the end, or nothing if no change touched it.
    pub(crate) stands: Option<bool>,
    pub(crate) records: Vec<u64>,
}

/// What playing the changes met. Some repeats and unmatched unfollows show only against the earlier edges.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChangeCounts {
    pub(crate) self_follows: u64,
    pub(crate) repeats: u64,
    pub(crate) unfollows: u64,
    pub(crate) unmatched_unfollows: u64,
}

impl std::ops::AddAssign for ChangeCounts {
    fn add_assign(&mut self, other: Self) {
        self.self_follows += other.self_follows;
        self.repeats += other.repeats;
        self.unfollows += other.unfollows;
        self.unmatched_unfollows += other.unmatched_unfollows;
    }
}

/// The edges that some followers' changes touch.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) edges: HashMap<Edge, EdgeHistory>,
    /// Whom each follower's record follows.
    followees: HashMap<(u32, u64), u32>,
    pub(crate) counts: ChangeCounts,
}

impl History {
    /// Notes a record from before the changes. It is void if either of its accounts is deleted by them.
    pub(crate) fn restore(&mut self, edge: Edge, record: u64, is_void: bool) {
        self.followees.insert((edge.0, record), edge.1);
        if !is_void {
            self.edges.entry(edge).or_default().records.push(record);
        }
    }

    /// Plays the next change. `is_void` tells whether an account of an edge is deleted after this change.
    pub(crate) fn apply(&mut self, follower: u32, action: Action, is_void: impl Fn(Edge) -> bool) {
        match action {
            Action::Follow { followee, record } => {
                let edge = (follower, followee);
                if let Some(record) = record
                    && let Some(earlier) = self.followees.insert((follower, record), followee)
                    && earlier != followee
                {
                    self.remove_record((follower, earlier), record);
                }
                if follower == followee {
                    self.counts.self_follows += 1;
                } else if !is_void(edge) {
                    let history = self.edges.entry(edge).or_default();
                    self.counts.repeats += u64::from(history.stands == Some(true));
                    history.stands = Some(true);
                    history.records.extend(record.filter(|record| !history.records.contains(record)));
                }
            }
            Action::Unfollow { followee } => {
                self.counts.unfollows += 1;
                if !is_void((follower, followee)) {
                    let history = self.edges.entry((follower, followee)).or_default();
                    self.counts.unmatched_unfollows += u64::from(history.stands == Some(false));
                    history.unfollow();
                }
            }
            Action::DeleteRecord { record } => {
                self.counts.unfollows += 1;
                match self.followees.remove(&(follower, record)) {
                    Some(followee) => self.remove_record((follower, followee), record),
                    None => self.counts.unmatched_unfollows += 1,
                }
            }
        }
    }

    fn remove_record(&mut self, edge: Edge, record: u64) {
        let Some(history) = self.edges.get_mut(&edge) else { return };
        if history.records == [record] {
            history.unfollow();
        }
        history.records.retain(|&other| other != record);
    }
}

impl EdgeHistory {
    fn unfollow(&mut self) {
        self.began_with_unfollow |= self.stands.is_none();
        self.stands = Some(false);
        self.records.clear();
    }
}
