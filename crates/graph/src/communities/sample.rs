//! From shards, which list only followers, to an undirected network of the users who have an edge.
//!
//! A large graph is sampled, so that time and memory follow its users and not its follows. A follow is kept with a
//! probability of k over the smaller degree of its two users, so a user with up to k edges keeps them all, any other
//! keeps about k or more, and the whole sample has no more than about k follows for each user.

use std::cell::RefCell;

use groundswell_core::{Key, Progress, Result, UserId, UserSet};
use groundswell_shard::Shard;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use super::network::{Block, NODES_IN_A_BLOCK, Network, starts};

/// How many runs of followees are sampled side by side.
const SAMPLED_PARTS: usize = 64;

/// Each user's followers and followees among the `counted` users.
pub(super) fn degrees(shards: &[Shard], counted: Option<&UserSet>, progress: &Progress) -> Result<Vec<u32>> {
    let users = shards.last().map_or(0, |shard| shard.users().end as usize);
    let counts = |user| counted.is_none_or(|counted| counted.contains(user));
    let parts = ThreadLocal::<RefCell<Vec<u32>>>::new();
    shards.par_iter().try_for_each(|shard| {
        let degrees = &mut parts.get_or(|| vec![0; users].into()).borrow_mut()[..];
        for user in shard.users().filter(|&user| counts(user)) {
            let mut own = 0;
            shard.scan(user, 0, |followers| {
                for &follower in followers {
                    let edge = u32::from(counts(follower));
                    degrees[follower as usize] += edge;
                    own += edge;
                }
                true
            });
            degrees[user as usize] += own;
        }
        progress.check()
    })?;
    let mut degrees = vec![0; users];
    for part in parts {
        degrees.iter_mut().zip(part.into_inner()).for_each(|(degree, more)| *degree += more);
    }
    Ok(degrees)
}

/// The network of a sample with `kept_each` as k. Its nodes are the users with a degree above zero, in order.
pub(super) fn network(
    shards: &[Shard],
    degrees: &[u32],
    kept_each: u32,
    progress: &Progress,
) -> Result<Network> {
    // Each user's node, and the chance in 2³² that their degree gives an edge. One without an edge has none.
    let (mut users, mut nodes) = (Vec::new(), Vec::with_capacity(degrees.len()));
    for (user, &degree) in (0..).zip(degrees) {
        let chance = (u64::from(kept_each) << u32::BITS).checked_div(degree.into()).unwrap_or(0);
        nodes.push((users.len() as u32, u32::try_from(chance).unwrap_or(u32::MAX)));
        users.extend((degree > 0).then_some(user));
    }
    // Each follow that is kept is noted once for either end, under that end's block.
    let blocks = users.len().div_ceil(NODES_IN_A_BLOCK);
    let sampled = users.par_chunks(users.len().div_ceil(SAMPLED_PARTS).max(1)).map(|followees| {
        let mut ends = vec![Ends::default(); blocks];
        for &followee in followees {
            sample_followers(shards, followee, &nodes, |one, other| {
                ends[one as usize / NODES_IN_A_BLOCK].push(one, other);
                ends[other as usize / NODES_IN_A_BLOCK].push(other, one);
            });
        }
        progress.check().map(|()| ends)
    });
    let mut by_block = vec![Vec::new(); blocks];
    for ends in sampled.collect::<Result<Vec<_>>>()? {
        by_block.iter_mut().zip(ends).for_each(|(parts, ends)| parts.push(ends));
    }
    let size = |block: usize| NODES_IN_A_BLOCK.min(users.len() - block * NODES_IN_A_BLOCK);
    let blocks: Vec<Block> =
        by_block.into_par_iter().enumerate().map(|(block, parts)| sorted(size(block), &parts)).collect();
    let volumes =
        blocks.iter().flat_map(|block| block.starts.windows(2).map(|list| (list[1] - list[0]) as u64));
    Ok(Network { volumes: volumes.collect(), blocks })
}

/// Edges whose first end is in one block.
#[derive(Clone, Default)]
struct Ends {
    /// That end's place in the block.
    places: Vec<u16>,
    others: Vec<u32>,
}

impl Ends {
    #[inline(always)]
    fn push(&mut self, node: u32, other: u32) {
        self.places.push((node as usize % NODES_IN_A_BLOCK) as u16);
        self.others.push(other);
    }
}

/// Shows `keep` the nodes of a user and of each of their followers who is in the sample.
#[inline(always)]
fn sample_followers(shards: &[Shard], user: UserId, nodes: &[(u32, u32)], mut keep: impl FnMut(u32, u32)) {
    let (node, own_chance) = nodes[user as usize];
    Shard::holding(shards, user).scan(user, 0, |followers| {
        for &follower in followers {
            groundswell_core::prefetch(&nodes[follower as usize]);
        }
        for &follower in followers {
            let (other, chance) = nodes[follower as usize];
            let draw = Key::number(u64::from(node) << u32::BITS | u64::from(other)).stable_hash() as u32;
            if chance > 0 && draw <= chance.max(own_chance) {
                keep(node, other);
            }
        }
        true
    });
}

/// The lists of a block of `size` nodes, by a counting sort.
fn sorted(size: usize, parts: &[Ends]) -> Block {
    let mut lengths = vec![0; size];
    parts.iter().flat_map(|ends| &ends.places).for_each(|&place| lengths[usize::from(place)] += 1);
    let starts = starts(lengths.into_iter());
    let (mut next, mut neighbours) = (starts.clone(), vec![0; starts[size]]);
    for ends in parts {
        for (&place, &other) in ends.places.iter().zip(&ends.others) {
            neighbours[next[usize::from(place)]] = other;
            next[usize::from(place)] += 1;
        }
    }
    Block { starts, neighbours, weights: Vec::new() }
}
