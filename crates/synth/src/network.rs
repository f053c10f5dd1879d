//! Who lives where, and who follows whom.
//!
//! Picture the users in a grid, filled row by row from the most followed down. A column is a community,
//! so each has its share of celebrities, and a geography is a band of columns. A user's followers are
//! drawn from three nested bands: their column, their geography and the whole grid.

use crate::World;
use crate::names::GEOGRAPHIES;
use crate::popularity::{self, Tier, User};
use crate::rng::{Rng, Stream};

/// Adjacent communities.
#[derive(Clone, Copy)]
struct Band {
    first: u32,
    width: u32,
}

pub struct Network {
    pub users: u32,
    pub tiers: Vec<Tier>,
    communities: u32,
    /// The grid's full rows.
    community_size: u32,
    /// Each community's geography: its number and its band.
    geographies: Vec<(usize, Band)>,
    rng: Rng,
}

impl Network {
    pub fn new(world: &World) -> Network {
        let users = world.users as u32;
        let communities = users / ((world.notable_posts() * 0.8) as u32).max(30);
        let count = (communities as usize / 8).clamp(2, GEOGRAPHIES) as u32;
        let mut geographies = Vec::new();
        for number in 1..=count {
            // Every geography has a community; the others are dealt out very unevenly.
            let uneven = f64::from(communities - count) * (f64::from(number) / f64::from(count)).powi(4);
            let (first, end) = (geographies.len() as u32, number + uneven as u32);
            geographies.resize(end as usize, (number as usize - 1, Band { first, width: end - first }));
        }
        Network {
            users,
            tiers: popularity::tiers(world),
            communities,
            community_size: users / communities,
            geographies,
            rng: Rng::new(world.seed, Stream::Followers),
        }
    }

    #[inline]
    pub fn community(&self, user: User) -> u32 {
        user % self.communities
    }

    pub fn geography(&self, user: User) -> usize {
        self.geographies[self.community(user) as usize].0
    }

    /// Someone of the same community.
    pub fn neighbour(&self, user: User, rng: &mut Rng) -> User {
        rng.below(self.community_size) * self.communities + self.community(user)
    }

    pub fn followers(&self, user: User) -> u32 {
        let tier = self.tiers.partition_point(|tier| tier.first_user <= user) - 1;
        without_repeats(self.tiers[tier].rows_each)
    }

    pub fn any_follower(&self, user: User, rng: &mut Rng) -> User {
        let followers = self.followers(user);
        self.follower(user, rng.below(followers), followers)
    }

    /// The user's follower number `index` of `followers`.
    #[inline]
    pub fn follower(&self, user: User, index: u32, followers: u32) -> User {
        let community = self.community(user);
        let geography = self.geographies[community as usize].1;
        let near = (followers / 2).min(self.community_size / 3);
        let regional = (followers / 4).min(geography.width * self.community_size / 16);
        // The bands come in no order that a processor could guess, so this is a look-up and not a branch.
        let (band, skipped, drawn) = [
            (Band { first: community, width: 1 }, 0, near),
            (geography, near, regional),
            (Band { first: 0, width: self.communities }, near + regional, followers - near - regional),
        ][usize::from(index >= near) + usize::from(index >= near + regional)];

        // One follower from each of `drawn` equal stretches of the band, so that none is drawn twice.
        let stretch = f64::from(band.width * self.community_size) / f64::from(drawn);
        let start = (f64::from(index - skipped) * stretch) as u32;
        let end = (f64::from(index - skipped + 1) * stretch) as u32;
        let place = start + self.rng.of(u64::from(user) << 32 | u64::from(index)).below(end - start);
        let follower = place / band.width * self.communities + band.first + place % band.width;
        if follower == user { (user + 1) % self.users } else { follower }
    }
}

/// How many of a user's first `rows` rows name a new follower: every tenth repeats the one before.
#[inline]
pub fn without_repeats(rows: u32) -> u32 {
    rows - rows / 10
}
