//! Which workers hold which shards: rendezvous hashing, with a cap on any one worker's load.
//!
//! Every pair of a shard and a worker has a fixed score, and pairs are taken best first. A change of
//! workers therefore moves little more than it must, and the cap keeps a few dozen shards even.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use groundswell_core::Key;

/// For each shard, the workers that should hold it: `replicas` of them, or all if there are fewer. Those that
/// are `full` keep the shards that they have, as far as the cap allows, and get no others.
pub(super) fn place(
    shards: usize,
    workers: &BTreeSet<u64>,
    full: &BTreeMap<u64, BTreeSet<u32>>,
    replicas: usize,
) -> Vec<Vec<u64>> {
    let mut holders = vec![Vec::new(); shards];
    if workers.is_empty() {
        return holders;
    }
    let replicas = replicas.min(workers.len());
    let mut pairs: Vec<_> =
        workers.iter().flat_map(|&worker| (0..shards).map(move |shard| (worker, shard))).collect();
    pairs.retain(|(worker, shard)| full.get(worker).is_none_or(|held| held.contains(&(*shard as u32))));
    pairs.sort_by_cached_key(|&(worker, shard)| {
        Reverse((full.contains_key(&worker), Key { low: worker, high: shard as u32 }.stable_hash()))
    });

    let mut loads = BTreeMap::<u64, usize>::new();
    // A shard's last copy can find every worker with room already holding it, so the cap then gives way.
    for cap in [shards * replicas / workers.len(), (shards * replicas).div_ceil(workers.len()), shards] {
        for &(worker, shard) in &pairs {
            let load = loads.entry(worker).or_default();
            if *load < cap && holders[shard].len() < replicas && !holders[shard].contains(&worker) {
                holders[shard].push(worker);
                *load += 1;
            }
        }
    }
    holders
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workers(count: u64) -> BTreeSet<u64> {
        (0..count).map(|worker| Key::number(worker + 1).stable_hash()).collect()
    }

    #[test]
    fn every_shard_gets_its_copies_and_no_worker_gets_too_many() {
        for (count, replicas) in [(1, 1), (1, 2), (3, 1), (3, 2), (7, 3), (8, 1)] {
            let holders = place(64, &workers(count), &BTreeMap::new(), replicas);
            let copies = replicas.min(count as usize);
            assert!(holders.iter().all(|holders| BTreeSet::from_iter(holders).len() == copies));
            let load = |worker| holders.iter().filter(|holders| holders.contains(&worker)).count();
            assert!(
                workers(count).into_iter().all(|worker| load(worker) <= 64 * copies / count as usize + 3)
            );
        }
    }

    #[test]
    fn a_new_worker_moves_few_shards() {
        let [before, after] = [7, 8].map(|count| place(256, &workers(count), &BTreeMap::new(), 1));
        let moved = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        assert!((32..64).contains(&moved), "{moved} moved");
    }
}
