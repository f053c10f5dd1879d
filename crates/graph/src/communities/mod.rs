//! Communities, by the Louvain method: users move to whichever neighbouring community raises modularity most, each
//! community becomes one node, and the same is done again. On the way back, the nodes of each level move once more.
//!
//! Label propagation is the same first step without modularity's penalty on size, and on a graph with hubs it ends
//! in one community of nearly everyone.

mod moves;
mod network;
mod sample;
mod weights;

use groundswell_core::{NO_GEOGRAPHY, Progress, Result, Unit, UserSet};
use groundswell_shard::Shard;
use serde::{Deserialize, Serialize};

use network::Network;

/// A graph with more follows than this is sampled.
const MAX_FOLLOWS_UNSAMPLED: u64 = 10_000_000;
/// About how many follows a sample keeps for each user, at the least.
const FOLLOWS_KEPT_EACH: u32 = 24;
/// Real graphs need fewer than ten.
const MAX_LEVELS: u32 = 32;
const LARGEST_LISTED: usize = 5;

/// A graph's communities.
pub struct Communities {
    /// Each user's community, or `NO_GEOGRAPHY` for one without an edge.
    pub of_users: Vec<u32>,
    /// Their number and sizes.
    pub summary: CommunitiesSummary,
}

/// What summary.json says of communities.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommunitiesSummary {
    /// How many there are.
    pub communities: u64,
    /// The users in all of them.
    pub users: u64,
    /// The users in each of the largest, largest first.
    pub largest: Vec<u64>,
    /// The follows that they were found in, if those were only a sample.
    pub sampled_follows: Option<u64>,
    /// Their modularity in those follows, taken without direction.
    pub modularity: f64,
}

/// The communities among the `counted` of a graph's users. They depend on nothing but the users' order and edges.
pub fn find_communities(
    shards: &[Shard],
    counted: Option<&UserSet>,
    progress: &Progress,
) -> Result<Communities> {
    find(shards, counted, MAX_FOLLOWS_UNSAMPLED, progress)
}

fn find(
    shards: &[Shard],
    counted: Option<&UserSet>,
    most_unsampled: u64,
    progress: &Progress,
) -> Result<Communities> {
    progress.begin("finding communities", Unit::Items, None);
    let degrees = sample::degrees(shards, counted, progress)?;
    let is_sampled = degrees.iter().map(|&degree| u64::from(degree)).sum::<u64>() / 2 > most_unsampled;
    let kept_each = if is_sampled { FOLLOWS_KEPT_EACH } else { u32::MAX };
    let network = sample::network(shards, &degrees, kept_each, progress)?;
    let (labels, count) = louvain(&network, MAX_LEVELS, progress)?;

    let (mut sizes, mut of_users) = (vec![0; count], vec![NO_GEOGRAPHY; degrees.len()]);
    let with_edges = of_users.iter_mut().zip(&degrees).filter(|(_, degree)| **degree > 0);
    for ((community, _), &label) in with_edges.zip(&labels) {
        *community = label;
        sizes[label as usize] += 1;
    }
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes.truncate(LARGEST_LISTED);
    let summary = CommunitiesSummary {
        communities: count as u64,
        users: labels.len() as u64,
        largest: sizes,
        sampled_follows: is_sampled.then(|| network.volume() / 2),
        modularity: network.modularity(&labels, count),
    };
    Ok(Communities { of_users, summary })
}

/// Each node's community, numbered from 0, and how many there are.
fn louvain(network: &Network, levels: u32, progress: &Progress) -> Result<(Vec<u32>, usize)> {
    let mut labels = Vec::from_iter(0..network.nodes() as u32);
    moves::improve(network, &mut labels, progress)?;
    let count = renumber(&mut labels);
    if count == network.nodes() || levels == 1 {
        return Ok((labels, count));
    }
    let (merged, _) = louvain(&network.merged(&labels, count), levels - 1, progress)?;
    labels.iter_mut().for_each(|label| *label = merged[*label as usize]);
    moves::improve(network, &mut labels, progress)?;
    let count = renumber(&mut labels);
    Ok((labels, count))
}

/// Numbers the labels in order of appearance, and counts them. Each is below the number of nodes.
fn renumber(labels: &mut [u32]) -> usize {
    let (mut numbers, mut count) = (vec![None; labels.len()], 0);
    for label in labels {
        *label = *numbers[*label as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count as usize
}

#[cfg(test)]
mod tests;
