//! Counts the geographies of users' neighbours.
//!
//! Each follow is a vote at both of its ends, so a mutual follow counts twice. Votes therefore add up
//! across shards, with no shard needing to know another's edges.

use std::ops::Range;

use groundswell_core::{NO_GEOGRAPHY, UserId};

use crate::Shard;

/// What is being voted on.
pub struct VoteQuery<'a> {
    /// The users whose neighbours are counted.
    pub users: Range<UserId>,
    /// The geography of every user of the graph.
    pub geographies: &'a [u32],
}

/// Sums one user's votes at a time, at a cost that does not grow with the number of geographies.
pub struct VoteTally {
    votes: Vec<u32>,
    voted_for: Vec<u32>,
}

impl VoteTally {
    /// A tally without votes.
    pub fn new(geographies: u32) -> Self {
        Self { votes: vec![0; geographies as usize], voted_for: Vec::new() }
    }

    /// Adds one or more votes.
    #[inline]
    pub fn add(&mut self, geography: u32, votes: u32) {
        let sum = &mut self.votes[geography as usize];
        if *sum == 0 {
            self.voted_for.push(geography);
        }
        *sum += votes;
    }

    /// Each geography that has votes, with their sum. Once read to its end, the tally is ready for the next user.
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, u32)> {
        self.voted_for
            .drain(..)
            .map(|geography| (geography, std::mem::take(&mut self.votes[geography as usize])))
    }
}

impl Shard {
    /// Calls `vote(user, geography)` for each follow in this shard that joins one of the query's users
    /// to a neighbour with a geography.
    pub fn votes(&self, query: &VoteQuery, mut vote: impl FnMut(UserId, u32)) {
        let geography_of =
            |user: UserId| Some(query.geographies[user as usize]).filter(|&it| it != NO_GEOGRAPHY);
        for followee in self.users() {
            if query.users.contains(&followee) {
                self.scan(followee, 0, |followers| {
                    followers.iter().filter_map(|&it| geography_of(it)).for_each(|it| vote(followee, it));
                    true
                });
            }
            let Some(geography) = geography_of(followee) else { continue };
            self.scan(followee, query.users.start, |followers| {
                followers.iter().filter(|it| query.users.contains(it)).for_each(|&it| vote(it, geography));
                followers.last() < Some(&query.users.end)
            });
        }
    }
}
