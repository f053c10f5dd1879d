//! Group N: the shape of the graph among the adopters.

use crate::{Edge, Replay, ratio};

impl Replay<'_> {
    pub(crate) fn network(&self, heavy_at: u32) -> [f64; 10] {
        let adopters = self.followers.len();
        let heavy = self.followers.iter().filter(|&&count| count >= heavy_at).count();
        let volume: u64 = self.followers.iter().map(|&count| u64::from(count)).sum();

        let initiators = || self.followers.iter().zip(&self.self_initiated).filter(|(_, is)| **is);
        let initiator_count = initiators().count();
        let initiator_volume: u64 = initiators().map(|(&count, _)| u64::from(count)).sum();

        let sizes = component_sizes(adopters, self.edges);
        let (largest, second) = (sizes[0], sizes.get(1).copied().unwrap_or(0));
        [
            heavy as f64,
            volume as f64,
            self.edges.len() as f64,
            ratio(self.edges.len(), adopters),
            initiator_count as f64,
            initiator_volume as f64,
            ratio(initiator_count, adopters),
            ratio(sizes.len(), adopters),
            largest as f64,
            ratio(second, largest),
        ]
    }
}

/// For each adopter, whether nobody that they follow adopted earlier.
pub(crate) fn self_initiated(adopters: usize, edges: &[Edge]) -> Vec<bool> {
    let mut self_initiated = vec![true; adopters];
    for edge in edges {
        self_initiated[edge.follower as usize] &= edge.followee > edge.follower;
    }
    self_initiated
}

/// The sizes of the weakly connected components, largest first.
fn component_sizes(adopters: usize, edges: &[Edge]) -> Vec<usize> {
    let mut parents: Vec<u32> = (0..adopters as u32).collect();
    for edge in edges {
        let (one, other) = (root(&mut parents, edge.followee), root(&mut parents, edge.follower));
        parents[one.max(other) as usize] = one.min(other);
    }
    let mut sizes = vec![0; adopters];
    for adopter in 0..adopters as u32 {
        sizes[root(&mut parents, adopter) as usize] += 1;
    }
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes
}

fn root(parents: &mut [u32], mut adopter: u32) -> u32 {
    while parents[adopter as usize] != adopter {
        let grandparent = parents[parents[adopter as usize] as usize];
        parents[adopter as usize] = grandparent;
        adopter = grandparent;
    }
    adopter
}
