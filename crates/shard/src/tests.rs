use std::collections::BTreeSet;

use groundswell_core::{NO_GEOGRAPHY, UserId, UserSet};
use rand::rngs::StdRng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use tempfile::NamedTempFile;

use crate::*;

const GRAPH_USERS: u32 = 9_000;
const FIRST_USER: u32 = 4_000;

fn distinct_users(rng: &mut StdRng, count: usize) -> Vec<UserId> {
    index::sample(rng, GRAPH_USERS as usize, count).iter().map(|user| user as UserId).collect()
}

/// Lists that are empty, short, on the edge of a block, and hubs.
fn random_shard(rng: &mut StdRng) -> (NamedTempFile, Vec<BTreeSet<UserId>>) {
    let lengths = [0, 0, 1, 5, 127, 128, 129, 256, 700, 8_000];
    let mut builder = ShardBuilder::new(FIRST_USER, GRAPH_USERS);
    let mut lists = Vec::new();
    for _ in 0..rng.random_range(1..30) {
        let length = lengths[rng.random_range(0..lengths.len())];
        let list = BTreeSet::from_iter(distinct_users(rng, length));
        builder.push(&Vec::from_iter(list.iter().copied()));
        lists.push(list);
    }
    let file = NamedTempFile::new().unwrap();
    builder.finish(&file).unwrap();
    (file, lists)
}

#[test]
fn scanning_and_probing_agree_with_a_set() {
    let even = UserSet::of(GRAPH_USERS, |user| user % 2 == 0);
    for seed in 0..40 {
        let mut rng = StdRng::seed_from_u64(seed);
        let (file, lists) = random_shard(&mut rng);
        let shard = Shard::open(file.path()).unwrap();
        let users = distinct_users(&mut rng, [1, 3, 60, 2_000][seed as usize % 4]);
        let adopters = Adopters::new(&users);
        for (user, list) in (FIRST_USER..).zip(&lists) {
            for counted in [None, Some(&even)] {
                let counts =
                    |follower: &UserId| counted.is_none() || (user % 2 == 0 && follower.is_multiple_of(2));
                let list: BTreeSet<_> = list.iter().copied().filter(counts).collect();
                let expected: Vec<u32> =
                    (0..users.len() as u32).filter(|&r| list.contains(&users[r as usize])).collect();
                let mut ranks = Vec::new();
                assert_eq!(shard.boundary(user, &adopters, counted, &mut ranks) as usize, list.len());
                ranks.sort_unstable();
                assert_eq!(ranks, expected, "seed {seed}, user {user}");
            }
        }
    }
}

#[test]
fn each_follow_votes_at_both_ends() {
    let geographies: Vec<u32> =
        (0..GRAPH_USERS).map(|user| if user % 4 == 0 { NO_GEOGRAPHY } else { user % 7 }).collect();
    let query = VoteQuery { users: 3_500..FIRST_USER + 5, geographies: &geographies };
    let (file, lists) = random_shard(&mut StdRng::seed_from_u64(1));
    let follows = (FIRST_USER..).zip(&lists).flat_map(|(user, list)| list.iter().map(move |&it| (user, it)));
    let mut expected: Vec<_> = follows
        .flat_map(|(a, b)| [(a, geographies[b as usize]), (b, geographies[a as usize])])
        .filter(|(user, geography)| query.users.contains(user) && *geography != NO_GEOGRAPHY)
        .collect();
    let mut votes = Vec::new();
    Shard::open(file.path()).unwrap().votes(&query, |user, geography| votes.push((user, geography)));
    expected.sort_unstable();
    votes.sort_unstable();
    assert!(!votes.is_empty());
    assert_eq!(votes, expected);
}

#[test]
fn damage_is_noticed_before_and_after_opening() {
    let (file, _) = random_shard(&mut StdRng::seed_from_u64(2));
    let shard = Shard::open(file.path()).unwrap();
    assert!(shard.is_unchanged());
    std::io::Write::write_all(&mut file.as_file(), b"x").unwrap();
    assert!(!shard.is_unchanged());
    assert!(matches!(Shard::open(file.path()), Err(OpenError::Refused(_))));
}
