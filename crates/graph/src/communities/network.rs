//! An undirected, weighted graph in memory: the users, or at a higher level their communities.

use rayon::prelude::*;

use super::weights::CommunityWeights;

/// How many nodes' lists are built together, and share an allocation.
pub(super) const NODES_IN_A_BLOCK: usize = 4096;

pub(super) struct Network {
    pub(super) blocks: Vec<Block>,
    /// The weight of each node's edges. One inside a merged node counts twice, and is in no list.
    pub(super) volumes: Vec<u64>,
}

/// The neighbours of consecutive nodes.
pub(super) struct Block {
    /// Where each node's list starts, and where the last ends.
    pub(super) starts: Vec<usize>,
    pub(super) neighbours: Vec<u32>,
    /// Empty if every edge weighs one.
    pub(super) weights: Vec<u32>,
}

impl Network {
    pub(super) fn nodes(&self) -> usize {
        self.volumes.len()
    }

    /// Twice the weight of all edges.
    pub(super) fn volume(&self) -> u64 {
        self.volumes.iter().sum()
    }

    /// A node's neighbours, and their weights unless all are one.
    #[inline(always)]
    pub(super) fn edges(&self, node: usize) -> (&[u32], &[u32]) {
        let (block, index) = (&self.blocks[node / NODES_IN_A_BLOCK], node % NODES_IN_A_BLOCK);
        let list = block.starts[index]..block.starts[index + 1];
        (&block.neighbours[list.clone()], block.weights.get(list).unwrap_or_default())
    }

    /// Adds a node's edges to `sums`, by the label of their other end.
    #[inline(always)]
    pub(super) fn add_weights(&self, node: usize, labels: &[u32], sums: &mut CommunityWeights) {
        let (neighbours, weights) = self.edges(node);
        // The labels are all asked for at once, or each miss of the cache would wait for the one before.
        for &neighbour in neighbours {
            groundswell_core::prefetch(&labels[neighbour as usize]);
        }
        for (index, &neighbour) in neighbours.iter().enumerate() {
            sums.add(labels[neighbour as usize], weights.get(index).copied().unwrap_or(1));
        }
    }

    /// The volume of each of `count` communities.
    pub(super) fn volumes_by(&self, labels: &[u32], count: usize) -> Vec<u64> {
        let mut volumes = vec![0; count];
        labels.iter().zip(&self.volumes).for_each(|(&label, volume)| volumes[label as usize] += volume);
        volumes
    }

    /// The network in which each of `count` communities is one node.
    pub(super) fn merged(&self, labels: &[u32], count: usize) -> Self {
        let mut nodes = Vec::from_iter(labels.iter().copied().zip(0..));
        nodes.par_sort_unstable();
        let communities: Vec<&[(u32, u32)]> = nodes.chunk_by(|a, b| a.0 == b.0).collect();
        let list = |sums: &mut CommunityWeights, members: &&[(u32, u32)]| {
            let nodes = || members.iter().map(|&(_, node)| node as usize);
            sums.clear(nodes().map(|node| self.edges(node).0.len()).sum::<usize>().min(count));
            nodes().for_each(|node| self.add_weights(node, labels, sums));
            Vec::from_iter(sums.by_community.iter().copied().filter(|sum| sum.0 != members[0].0))
        };
        let block = |communities: &[&[(u32, u32)]]| {
            let lists: Vec<_> = communities.par_iter().map_init(CommunityWeights::default, list).collect();
            let (neighbours, weights) = lists.concat().into_iter().unzip();
            Block { starts: starts(lists.iter().map(Vec::len)), neighbours, weights }
        };
        let blocks = communities.par_chunks(NODES_IN_A_BLOCK).map(block).collect();
        Self { blocks, volumes: self.volumes_by(labels, count) }
    }

    /// The share of the edges that lie within `count` communities, less the share that would by chance. Every edge
    /// must weigh one.
    pub(super) fn modularity(&self, labels: &[u32], count: usize) -> f64 {
        let inside = |node: usize| {
            self.edges(node).0.iter().filter(|&&it| labels[it as usize] == labels[node]).count()
        };
        let volume = self.volume().max(1) as f64;
        let by_chance = self.volumes_by(labels, count).into_iter().map(|own| (own as f64 / volume).powi(2));
        (0..self.nodes()).into_par_iter().map(inside).sum::<usize>() as f64 / volume - by_chance.sum::<f64>()
    }
}

/// Where each of some lists starts when they are laid end to end, and where the last ends.
pub(super) fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}
