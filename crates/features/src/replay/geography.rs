//! Group G: how the adopters are spread over geographies. Users without one are left out.

use super::Replay;
use crate::cascade::Share;
use crate::statistics::ratio;

impl Replay<'_> {
    pub(crate) fn adopters_by_geography(&self) -> &[usize] {
        self.shared.adopters_by_geography.get_or_init(|| self.by_geography(0..self.adopters()))
    }

    pub(crate) fn posts_by_geography(&self) -> Vec<usize> {
        self.by_geography((0..self.posts.len()).map(|post| self.author(post)))
    }

    pub(crate) fn self_initiated_geography_ratio(&self) -> f64 {
        let (mut reached, mut begun_by_initiator) = (0, 0);
        for (&geography, &self_initiated) in self.geographies.of_adopters.iter().zip(self.self_initiated()) {
            if geography == Some(reached) {
                reached += 1;
                begun_by_initiator += usize::from(self_initiated);
            }
        }
        ratio(begun_by_initiator, reached as usize)
    }

    pub(crate) fn cross_geography_edge_ratio(&self) -> f64 {
        let (geography_of, mut edges) = (&self.geographies.of_adopters, Share::default());
        for edge in self.edges {
            edges.count(geography_of[edge.followee as usize], geography_of[edge.follower as usize]);
        }
        ratio(edges.located - edges.same, edges.located)
    }

    /// How many of some adopters are in each geography.
    fn by_geography(&self, adopters: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut counts = Vec::new();
        for geography in adopters.filter_map(|adopter| self.geographies.of_adopters[adopter]) {
            counts.resize(counts.len().max(geography as usize + 1), 0);
            counts[geography as usize] += 1;
        }
        counts
    }
}
