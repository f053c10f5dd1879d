//! What is known of one hashtag and its adopters.

use std::cmp::Reverse;

use groundswell_core::Micros;
use groundswell_dataset::{GraphOrigin, Summary};
use groundswell_features::{EarlyPost, Edge};

use crate::{Conductance, Evidence, Exposure, FollowOrder, GeographyShare, NoConductance};

/// The outcome of one `explain`.
pub struct Explanation {
    /// The hashtags, in the order in which they were asked for.
    pub spreads: Vec<Spread>,
    /// The extraction that gave the hashtags to compare them with.
    pub summary: Summary,
}

impl Explanation {
    /// Whether follows were given. A graph made from the posts is no evidence of exposure.
    pub fn has_follows(&self) -> bool {
        self.summary.graph_origin == GraphOrigin::Follows
    }
}

/// One hashtag, from its first post to its last.
pub struct Spread {
    /// The hashtag, with its `#`.
    pub hashtag: String,
    /// One more than the number of hashtags with more posts.
    pub size_rank: u64,
    /// Its posts in time order. There is at least one.
    pub posts: Vec<EarlyPost>,
    /// Its adopters, by rank.
    pub adopters: Vec<Adopter>,
    /// The follows between them, sorted by followee and then follower.
    pub follows: Vec<Edge>,
    /// Whether adopters came after those whom they follow more often than by chance.
    pub follow_order: FollowOrder,
    /// The geographies that it reached, those with the most adopters first.
    pub geographies: Vec<GeographyShare>,
    /// Its conductance, or why there is none to show.
    pub conductance: Result<Conductance, NoConductance>,
}

/// An author of a hashtag's posts.
#[derive(Clone, Debug, Default)]
pub struct Adopter {
    /// Their id, as the posts spell it.
    pub id: String,
    /// Their handle, if the posts give one beside the id.
    pub handle: Option<String>,
    /// Their geography, as it is known at the end of the posts.
    pub geography: Option<String>,
    /// Their followers, if a follow names them.
    pub followers: Option<u32>,
    /// The time of their first post with the hashtag.
    pub adopted_at: Micros,
    /// Their posts with it.
    pub posts: u32,
    /// Who probably showed it to them.
    pub exposure: Option<Exposure>,
    /// Whether their first post is a repost.
    pub began_with_repost: bool,
    /// The length of the chain of exposures that leads to them.
    pub generation: u32,
    /// The adopters whom they exposed.
    pub exposed: u32,
    /// The adopters whom they exposed directly or through others.
    pub downstream: u32,
}

impl Adopter {
    /// What a person would call them.
    pub fn name(&self) -> &str {
        self.handle.as_ref().unwrap_or(&self.id)
    }
}

impl Spread {
    /// The time of its first post.
    pub fn began_at(&self) -> Micros {
        self.posts[0].time
    }

    /// The time of its last post.
    pub fn ended_at(&self) -> Micros {
        self.posts[self.posts.len() - 1].time
    }

    /// How many of its posts are reposts.
    pub fn reposts(&self) -> usize {
        self.posts.iter().filter(|post| post.is_repost).count()
    }

    /// How many adopters there are after each post.
    pub fn adopters_by_post(&self) -> impl Iterator<Item = u32> {
        self.posts.iter().scan(0, |adopters, post| {
            *adopters = (post.adopter + 1).max(*adopters);
            Some(*adopters)
        })
    }

    /// How many adopters have an exposure.
    pub fn traced(&self) -> usize {
        self.adopters.iter().filter(|adopter| adopter.exposure.is_some()).count()
    }

    /// How many of the exposures rest on this evidence.
    pub fn traced_by(&self, evidence: Evidence) -> usize {
        self.adopters.iter().filter_map(|it| it.exposure).filter(|it| it.evidence == evidence).count()
    }

    /// The median delay of the exposures, if there are any.
    pub fn median_delay(&self) -> Option<Micros> {
        let mut delays = Vec::from_iter(self.adopters.iter().filter_map(|it| Some(it.exposure?.delay)));
        delays.sort_unstable();
        delays.get(delays.len() / 2).copied()
    }

    /// The length of the longest chain of exposures.
    pub fn generations(&self) -> u32 {
        self.adopters.iter().map(|adopter| adopter.generation).max().unwrap_or(0)
    }

    /// The ranks of up to `most` adopters with the highest `figure` above zero. The earlier of equals comes first.
    pub fn leaders(&self, most: usize, figure: impl Fn(&Adopter) -> u32) -> Vec<usize> {
        let mut ranks = Vec::from_iter((0..self.adopters.len()).filter(|&it| figure(&self.adopters[it]) > 0));
        ranks.sort_by_key(|&rank| Reverse(figure(&self.adopters[rank])));
        ranks.truncate(most);
        ranks
    }
}
