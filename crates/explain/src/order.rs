//! A permutation test of whether adopters came after those whom they follow.
//!
//! Among people who follow each other densely, nearly everyone follows an earlier adopter in any order. So that share
//! is evidence only when it is compared with random orders of the same adopters. Those are sampled, because one hub's
//! place in the order affects many adopters at once, so a formula for independent adopters would be wrong.

use groundswell_core::Key;
use groundswell_features::Edge;

/// A random order beats all of this many others one time in forty, so the test is at the level of 2.5%.
const SHUFFLES: u64 = 39;

/// How many adopters follow an earlier one.
#[derive(Clone, Copy, Debug)]
pub struct FollowOrder {
    /// In the real order of adoption.
    pub observed: usize,
    /// On average, if the same adopters had come in a random order.
    pub expected: f64,
    /// Whether more did than in every random order that was tried.
    pub beats_chance: bool,
}

impl FollowOrder {
    /// Takes the follows between some adopters, in any order.
    pub fn of(adopters: usize, follows: &[Edge]) -> Self {
        let mut followees = vec![Vec::new(); adopters];
        follows.iter().for_each(|edge| followees[edge.follower as usize].push(edge.followee as usize));
        let following_earlier = |place: &dyn Fn(u64) -> u64| {
            let places = Vec::from_iter((0..adopters as u64).map(place));
            let follows_earlier =
                |(own, place): &(&Vec<usize>, &u64)| own.iter().any(|&it| places[it] < **place);
            followees.iter().zip(&places).filter(follows_earlier).count()
        };
        let observed = following_earlier(&|rank| rank);
        let shuffled =
            |shuffle: u64| following_earlier(&|rank| Key::number(shuffle << 32 | rank).stable_hash());
        Self {
            observed,
            // Of an adopter and those whom they follow, each is as likely to come first.
            expected: followees.iter().map(|own| own.len() as f64 / (own.len() + 1) as f64).sum(),
            beats_chance: (1..=SHUFFLES).all(|shuffle| shuffled(shuffle) < observed),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hub_that_comes_early_by_luck_does_not_beat_chance() {
        let follows = (0..1_000).filter(|&rank| rank != 300).map(|follower| Edge { followee: 300, follower });
        let order = FollowOrder::of(1_000, &Vec::from_iter(follows));
        assert_eq!((order.observed, order.expected, order.beats_chance), (699, 499.5, false));
    }
}
