//! How many rows of the follows file each user is the followee of.
//!
//! Users are numbered from the most followed down, and grouped in a few hundred tiers of equal counts.
//! That table is all that is kept of the graph, and it fits in the fastest cache.

use crate::World;

/// A user's rank by followers, from 0.
pub type User = u32;

/// The tail of the counts falls off with the power 1 / 0.7, about as on Twitter.
const TAIL_EXPONENT: f64 = 0.7;

/// Consecutive users with the same count.
#[derive(Clone, Copy)]
pub struct Tier {
    pub first_user: User,
    pub users: u32,
    pub rows_each: u32,
}

impl Tier {
    pub fn rows(&self) -> u64 {
        u64::from(self.users) * u64::from(self.rows_each)
    }
}

/// Tiers whose rows add up to exactly the world's follows.
pub fn tiers(world: &World) -> Vec<Tier> {
    let rows = |tiers: &[Tier]| tiers.iter().map(Tier::rows).sum::<u64>();
    let (mut low, mut high) = (0.0, world.users as f64);
    for _ in 0..64 {
        let median = (low + high) / 2.0;
        if rows(&tiers_around(median, world.users as u32)) <= world.follows {
            low = median;
        } else {
            high = median;
        }
    }
    let rounded_down = tiers_around(low, world.users as u32);
    let mut missing = world.follows - rows(&rounded_down);
    let mut exact = Vec::new();
    for tier in rounded_down {
        let raised = missing.min(tier.users.into()) as u32;
        missing -= u64::from(raised);
        exact.push(Tier { users: raised, rows_each: tier.rows_each + 1, ..tier });
        exact.push(Tier { first_user: tier.first_user + raised, users: tier.users - raised, ..tier });
    }
    exact.retain(|tier| tier.users > 0);
    exact
}

/// The quantiles of a log-logistic distribution, from one follower up to a quarter of all users.
fn tiers_around(median: f64, all_users: u32) -> Vec<Tier> {
    let mut tiers = Vec::new();
    let mut first_user = 0;
    while first_user < all_users {
        let users = first_user.min(all_users - first_user) / 32 + 1;
        let share_above = (f64::from(first_user) + f64::from(users) / 2.0) / f64::from(all_users);
        let count = median * ((1.0 - share_above) / share_above).powf(TAIL_EXPONENT);
        tiers.push(Tier { first_user, users, rows_each: (count as u32).clamp(1, all_users / 4) });
        first_user += users;
    }
    tiers
}
