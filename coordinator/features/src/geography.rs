//! Group G: how the adopters are spread over geographies. Users without one are left out.

use crate::{Replay, Share, ratio};

impl Replay<'_> {
    pub(crate) fn geography(&self) -> [f64; 7] {
        let geography_of = &self.geographies.of_adopters;

        let mut adopters_in: Vec<usize> = Vec::new();
        let mut begun_by_initiator = 0;
        for (geography, &self_initiated) in geography_of.iter().zip(&self.self_initiated) {
            let Some(geography) = *geography else { continue };
            if geography as usize == adopters_in.len() {
                adopters_in.push(0);
                begun_by_initiator += usize::from(self_initiated);
            }
            adopters_in[geography as usize] += 1;
        }

        let mut posts_in = vec![0; adopters_in.len()];
        for geography in self.posts.iter().filter_map(|post| geography_of[post.adopter as usize]) {
            posts_in[geography as usize] += 1;
        }

        let mut edges = Share::default();
        for edge in self.edges {
            edges.count(geography_of[edge.followee as usize], geography_of[edge.follower as usize]);
        }

        let local = |share: Share| ratio(share.same, share.located);
        [
            adopters_in.len() as f64,
            ratio(begun_by_initiator, adopters_in.len()),
            ratio(edges.located - edges.same, edges.located),
            entropy(&adopters_in),
            entropy(&posts_in),
            local(self.geographies.local_reposts),
            local(self.geographies.local_mentions),
        ]
    }
}

/// −Σ p ln p, of counts that are all above zero.
fn entropy(counts: &[usize]) -> f64 {
    let total = counts.iter().sum();
    counts.iter().map(|&count| ratio(count, total)).fold(0.0, |entropy, p| entropy - p * p.ln())
}
