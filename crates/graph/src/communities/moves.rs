//! Moves nodes between communities for as long as that raises modularity.
//!
//! Nodes are taken in batches. Those of a batch choose side by side, all from the state before it, and then they all
//! move. A batch's size depends only on the network, so the result is the same for any number of threads. Nodes are
//! in the order of their users' hashes, so few neighbours share a batch.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use groundswell_core::{Progress, Result};
use rayon::prelude::*;

use super::network::Network;
use super::weights::CommunityWeights;

const BATCHES: usize = 256;
/// Fewer nodes than this are not worth another thread.
const NODES_FOR_A_THREAD: usize = 64;
/// Two neighbours in one batch may swap communities for ever.
const MAX_ROUNDS: usize = 20;

/// Improves `labels`, each of which is below the number of nodes.
pub(super) fn improve(network: &Network, labels: &mut [u32], progress: &Progress) -> Result<()> {
    let (nodes, volume) = (network.nodes(), network.volume() as f64);
    let mut volumes = network.volumes_by(labels, nodes);
    // A node is looked at again only after a neighbour has moved, and to another community than its own.
    let is_due = Vec::from_iter((0..nodes).map(|_| AtomicBool::new(true)));
    let batch_size = nodes.div_ceil(BATCHES).max(1);
    for _ in 0..MAX_ROUNDS {
        let mut has_moved = false;
        for first in (0..nodes).step_by(batch_size) {
            let due =
                Vec::from_iter((first..nodes.min(first + batch_size)).filter(|&it| is_due[it].load(Relaxed)));
            let choose = |sums: &mut CommunityWeights, &node: &usize| {
                is_due[node].store(false, Relaxed);
                Some((node, better_community(network, node, labels, &volumes, volume, sums)?))
            };
            let chosen =
                due.par_iter().with_min_len(NODES_FOR_A_THREAD).map_init(CommunityWeights::default, choose);
            let moves: Vec<(usize, u32)> = chosen.flatten_iter().collect();
            for &(node, community) in &moves {
                volumes[labels[node] as usize] -= network.volumes[node];
                volumes[community as usize] += network.volumes[node];
                labels[node] = community;
            }
            moves.par_iter().with_min_len(NODES_FOR_A_THREAD).for_each(|&(node, community)| {
                for &neighbour in network.edges(node).0 {
                    if labels[neighbour as usize] != community {
                        is_due[neighbour as usize].store(true, Relaxed);
                    }
                }
            });
            has_moved |= !moves.is_empty();
            progress.advance(due.len() as u64)?;
        }
        if !has_moved {
            break;
        }
    }
    Ok(())
}

/// The community that would raise modularity most, unless that is the node's own.
fn better_community(
    network: &Network,
    node: usize,
    labels: &[u32],
    volumes: &[u64],
    volume: f64,
    sums: &mut CommunityWeights,
) -> Option<u32> {
    sums.clear(network.edges(node).0.len());
    network.add_weights(node, labels, sums);
    let (own, share) = (labels[node], network.volumes[node] as f64 / volume);
    // The weight of the node's edges to a community, less what chance would give.
    let gain = |weight: u32, others_volume: u64| f64::from(weight) - share * others_volume as f64;
    let (mut best, mut best_gain) =
        (None, gain(sums.weight(own), volumes[own as usize] - network.volumes[node]));
    for &(community, weight) in &sums.by_community {
        if f64::from(weight) > best_gain && gain(weight, volumes[community as usize]) > best_gain {
            (best, best_gain) = (Some(community), gain(weight, volumes[community as usize]));
        }
    }
    best
}
