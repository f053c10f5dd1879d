//! The largest strongly connected component, by Tarjan's algorithm over the shard files.
//!
//! Memory is a few words for each user. The edges stay packed: the search keeps only its place in each
//! list, and enters the list there again when it comes back.

use groundswell_core::{Key, Progress, Result, Unit, UserId, UserSet};
use groundswell_shard::Shard;

const UNSEEN: u32 = 0;
/// The order of a user who is in a finished component, or who does not count. It lowers nobody's low link.
const CLOSED: u32 = u32::MAX;

/// A user whose followers are being searched.
struct Visit {
    user: UserId,
    /// The first follower not looked at yet.
    resume_at: UserId,
    /// The earliest open user that the search has reached from here.
    low_link: u32,
}

/// The members of the largest component among the `counted` users. Of equals, the one with the lowest key.
pub fn largest_component(
    shards: &[Shard],
    keys: &[Key],
    counted: Option<&UserSet>,
    progress: &Progress,
) -> Result<UserSet> {
    let users = keys.len() as u32;
    progress.begin("finding the largest component", Unit::Items, Some(users.into()));
    let counts = |user| counted.is_none_or(|counted| counted.contains(user));
    // When each user was first seen, from 1.
    let mut order: Vec<u32> = (0..users).map(|user| if counts(user) { UNSEEN } else { CLOSED }).collect();
    let (mut path, mut open, mut largest) = (Vec::<Visit>::new(), Vec::new(), Vec::new());
    let rank = |members: &[UserId]| {
        (members.len(), std::cmp::Reverse(members.iter().map(|&it| keys[it as usize]).min()))
    };
    let (mut seen, mut largest_rank) = (0, rank(&largest));

    for start in 0..users {
        let mut next = Some(start).filter(|&user| order[user as usize] == UNSEEN);
        loop {
            if let Some(user) = next {
                progress.advance(1)?;
                seen += 1;
                order[user as usize] = seen;
                open.push(user);
                path.push(Visit { user, resume_at: 0, low_link: seen });
            }
            let Some(visit) = path.last_mut() else { break };
            next = visit.next_unseen(shards, &order);
            if next.is_some() {
                continue;
            }
            let Visit { user, low_link, .. } = *visit;
            path.pop();
            if let Some(parent) = path.last_mut() {
                parent.low_link = parent.low_link.min(low_link);
            }
            if low_link == order[user as usize] {
                let members = open.split_off(open.partition_point(|&it| order[it as usize] < low_link));
                members.iter().for_each(|&member| order[member as usize] = CLOSED);
                if rank(&members) > largest_rank {
                    (largest_rank, largest) = (rank(&members), members);
                }
            }
        }
    }
    largest.iter().for_each(|&member| order[member as usize] = UNSEEN);
    Ok(UserSet::of(users, |user| order[user as usize] == UNSEEN))
}

impl Visit {
    /// Goes on through the user's followers as far as one who is unseen.
    fn next_unseen(&mut self, shards: &[Shard], order: &[u32]) -> Option<UserId> {
        let (from, mut unseen) = (self.resume_at, None);
        Shard::holding(shards, self.user).scan(self.user, from, |followers| {
            for &follower in followers.iter().skip_while(|&&follower| follower < from) {
                if order[follower as usize] == UNSEEN {
                    (unseen, self.resume_at) = (Some(follower), follower + 1);
                    return false;
                }
                self.low_link = self.low_link.min(order[follower as usize]);
            }
            true
        });
        unseen
    }
}
