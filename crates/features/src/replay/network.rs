//! Group N: the shape of the graph among the adopters.

use super::Replay;
use crate::cascade::Edge;

impl Replay<'_> {
    pub(crate) fn heavy_adopters(&self) -> f64 {
        self.followers.iter().filter(|&&count| count >= self.parameters.heavy_at).count() as f64
    }

    pub(crate) fn adopter_followers(&self) -> f64 {
        self.followers.iter().copied().map(u64::from).sum::<u64>() as f64
    }

    /// For each adopter, whether nobody that they follow adopted earlier.
    pub(super) fn self_initiated(&self) -> &[bool] {
        self.shared.self_initiated.get_or_init(|| {
            let mut self_initiated = vec![true; self.adopters()];
            for edge in self.edges {
                self_initiated[edge.follower as usize] &= edge.followee > edge.follower;
            }
            self_initiated
        })
    }

    /// The follower count of each self-initiated adopter.
    pub(crate) fn initiators(&self) -> impl Iterator<Item = u32> {
        self.followers.iter().zip(self.self_initiated()).filter(|(_, is)| **is).map(|(&count, _)| count)
    }

    pub(crate) fn components(&self) -> &[usize] {
        self.shared.components.get_or_init(|| component_sizes(self.adopters(), self.edges))
    }

    /// The size of the component of this rank, or 0.
    pub(crate) fn component(&self, rank: usize) -> usize {
        self.components().get(rank).copied().unwrap_or(0)
    }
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
