//! The boundary query: how many followers has this adopter, and which of them are adopters too?

use foldhash::HashMap;
use groundswell_core::{UserId, UserSet};

use crate::{BLOCK, Shard};

/// Probing costs about as much for each adopter as scanning does for this many followers.
const PROBE_COST: usize = 48;

/// Bits of filter for each adopter: under one follower in a hundred passes it falsely.
const FILTER_BITS_EACH: usize = 128;

/// One hashtag's adopters, arranged to be looked up. A rank is a place in order of adoption.
pub struct Adopters {
    sorted: Vec<UserId>,
    ranks: Vec<u32>,
    rank_of: HashMap<UserId, u32>,
    /// A bit for the low end of each adopter's number, small enough to stay in the nearest cache.
    filter: Vec<u32>,
}

impl Adopters {
    /// Takes distinct users in order of adoption.
    pub fn new(users: &[UserId]) -> Self {
        let mut ranked: Vec<u64> =
            (0..).zip(users).map(|(rank, &user)| u64::from(user) << 32 | rank).collect();
        ranked.sort_unstable();
        let mut filter = vec![0; (users.len() * FILTER_BITS_EACH / 32).next_power_of_two()];
        let word_mask = filter.len() - 1;
        for &user in users {
            filter[user as usize >> 5 & word_mask] |= 1 << (user % 32);
        }
        let (sorted, ranks) = ranked.iter().map(|&pair| ((pair >> 32) as UserId, pair as u32)).unzip();
        Self { sorted, ranks, rank_of: users.iter().copied().zip(0..).collect(), filter }
    }

    /// The adopters whose followers are in `shards`, each with its shard and its rank. The shards must be in
    /// the order of their users.
    pub fn held_by<'a>(&self, shards: &[&'a Shard]) -> Vec<(&'a Shard, UserId, u32)> {
        let (mut held, mut shards) = (Vec::with_capacity(self.sorted.len()), shards.iter().peekable());
        for (&user, &rank) in self.sorted.iter().zip(&self.ranks) {
            while shards.next_if(|shard| shard.users().end <= user).is_some() {}
            let shard = shards.peek().filter(|shard| shard.users().contains(&user));
            held.extend(shard.map(|&&shard| (shard, user, rank)));
        }
        held
    }

    /// Adds the ranks of the adopters among `followers`.
    #[inline]
    fn find(&self, followers: &[UserId], ranks: &mut Vec<u32>) {
        // Without a branch for each follower, since nearly all of them fail the filter.
        let word_mask = self.filter.len() - 1;
        let filter = &self.filter[..=word_mask];
        let passes = |follower: UserId| filter[follower as usize >> 5 & word_mask] >> (follower % 32) & 1;
        for followers in followers.chunks(u64::BITS as usize) {
            let mut passed =
                followers.iter().fold(0, |bits, &follower| bits << 1 | u64::from(passes(follower)));
            while passed != 0 {
                let bit = passed.ilog2();
                passed ^= 1 << bit;
                ranks.extend(self.rank_of.get(&followers[followers.len() - 1 - bit as usize]));
            }
        }
    }
}

impl Shard {
    /// Adds to `ranks` the adopters who follow `user`, and returns the user's follower count.
    /// With `counted`, the graph is taken to hold only those users.
    pub fn boundary(
        &self,
        user: UserId,
        adopters: &Adopters,
        counted: Option<&UserSet>,
        ranks: &mut Vec<u32>,
    ) -> u32 {
        if let Some(counted) = counted {
            return self.boundary_among(user, adopters, counted, ranks);
        }
        let count = self.follower_count(user);
        if count as usize > adopters.sorted.len() * PROBE_COST {
            self.probe(user, &adopters.sorted, |index| ranks.push(adopters.ranks[index]));
        } else {
            self.scan(user, 0, |followers| {
                adopters.find(followers, ranks);
                true
            });
        }
        count
    }

    fn boundary_among(
        &self,
        user: UserId,
        adopters: &Adopters,
        counted: &UserSet,
        ranks: &mut Vec<u32>,
    ) -> u32 {
        if !counted.contains(user) {
            return 0;
        }
        let (mut count, mut kept) = (0, Vec::with_capacity(BLOCK));
        self.scan(user, 0, |followers| {
            kept.clear();
            kept.extend(followers.iter().filter(|&&follower| counted.contains(follower)));
            count += kept.len() as u32;
            adopters.find(&kept, ranks);
            true
        });
        count
    }
}
