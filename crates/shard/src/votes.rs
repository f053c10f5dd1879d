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
