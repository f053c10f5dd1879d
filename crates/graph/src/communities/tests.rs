use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::tests::loaded;

/// The planted community of each user of a world: 24 of them, of 30 to 260 users.
fn planted() -> Vec<u64> {
    (0..24).flat_map(|community| std::iter::repeat_n(community, 30 + 10 * community as usize)).collect()
}

/// Each user follows `each` others: six in ten from their own community, two of five hubs, and two from anywhere.
fn follows(planted: &[u64], each: usize) -> Vec<(u64, u64)> {
    let (mut rng, mut follows) = (StdRng::seed_from_u64(0), Vec::new());
    for (user, community) in planted.iter().enumerate() {
        let own = planted.partition_point(|it| it < community)..planted.partition_point(|it| it <= community);
        for _ in 0..each {
            let followee = match rng.random_range(0..10) {
                ..6 => rng.random_range(own.clone()),
                6..8 => rng.random_range(0..5) * planted.len() / 5,
                _ => rng.random_range(0..planted.len()),
            };
            follows.push((user as u64, followee as u64));
        }
    }
    follows
}

/// The communities that are found, in the order of the users' ids.
fn found(follows: &[(u64, u64)], counts: fn(u64) -> bool, most_unsampled: u64) -> Communities {
    let (graph, folder) = loaded(follows, 1 << 30);
    let (keys, shards) = (&graph.users.keys, graph.open_shards(folder.path()).unwrap());
    let counted = UserSet::of(graph.users.count(), |user| counts(keys[user as usize].low));
    let found = find(&shards, Some(&counted), most_unsampled, &Progress::default()).unwrap();
    let mut by_id = Vec::from_iter(keys.iter().zip(found.of_users));
    by_id.sort_unstable();
    Communities { of_users: by_id.into_iter().map(|(_, community)| community).collect(), ..found }
}

/// Normalised mutual information, by the mean of the two entropies.
fn nmi(planted: &[u64], found: &[u32]) -> f64 {
    let entropy = |class: fn((&u64, &u32)) -> (u64, u32)| {
        let mut shares = HashMap::<_, f64>::new();
        planted
            .iter()
            .zip(found)
            .for_each(|it| *shares.entry(class(it)).or_default() += 1.0 / found.len() as f64);
        -shares.values().map(|share| share * share.ln()).sum::<f64>()
    };
    2.0 - 2.0 * entropy(|(&a, &b)| (a, b)) / (entropy(|(&a, _)| (a, 0)) + entropy(|(_, &b)| (0, b)))
}

#[test]
fn planted_communities_are_found_despite_hubs_in_the_whole_graph_and_in_a_sample() {
    let planted = planted();
    for (each, most_unsampled) in [(10, u64::MAX), (60, u64::MAX), (60, 0)] {
        let Communities { of_users, summary } = found(&follows(&planted, each), |_| true, most_unsampled);
        let nmi = nmi(&planted, &of_users);
        println!("{each} follows each: NMI {nmi:.4}, {summary:?}");
        assert!(nmi > 0.95, "NMI {nmi} with {each} follows each: {summary:?}");
        assert_eq!(summary.sampled_follows.is_some(), most_unsampled == 0);
        assert!(summary.sampled_follows.unwrap_or(0) <= u64::from(FOLLOWS_KEPT_EACH) * summary.users);
    }
}

#[test]
fn threads_change_nothing() {
    // There is no structure to settle on, and there are enough users for a batch to be split.
    let mut rng = StdRng::seed_from_u64(1);
    let follows = Vec::from_iter((0..120_000).map(|row| (row % 40_000, rng.random_range(0..40_000))));
    let [one, several] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| found(&follows, |_| true, 0))
    });
    assert!(one.of_users == several.of_users && one.summary == several.summary);
}

#[test]
fn users_who_do_not_count_might_as_well_not_be_there() {
    let (all, counts) = (follows(&planted(), 40), |user| user % 3 != 0);
    let among = Vec::from_iter(all.iter().copied().filter(|&(a, b)| counts(a) && counts(b)));
    let (mut restricted, alone) = (found(&all, counts, 0), found(&among, |_| true, 0));
    restricted.of_users.retain(|&community| community != NO_GEOGRAPHY);
    assert!(restricted.of_users == alone.of_users && restricted.summary == alone.summary);
}

#[test]
fn two_triangles_with_a_bridge_have_the_modularity_of_the_formula() {
    let follows = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (2, 3)];
    let summary = found(&follows, |_| true, u64::MAX).summary;
    assert_eq!(summary.largest, [3, 3]);
    assert!((summary.modularity - (6.0 / 7.0 - 0.5)).abs() < 1e-12);
    assert_eq!(found(&follows, |_| false, u64::MAX).summary, CommunitiesSummary::default());
}
