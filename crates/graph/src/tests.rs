use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use groundswell_core::{Key, Progress};
use groundswell_input::{Options, Source};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use crate::*;

pub(crate) fn loaded(follows: &[(u64, u64)], memory: usize) -> (Graph, TempDir) {
    let rows: String =
        follows.iter().map(|(follower, followee)| format!("{follower},{followee}\n")).collect();
    let source =
        Source::stream("follows".into(), Box::new(Cursor::new(format!("follower,followee\n{rows}"))));
    let folder = TempDir::new().unwrap();
    let (options, progress) = (&Options::default(), &Progress::default());
    let graph =
        load(&Load { folder: folder.path(), options, memory, workers: 1, progress }, vec![source], || {
            Ok(vec![])
        });
    (graph.unwrap(), folder)
}

#[test]
fn spilling_stores_the_same_graph_as_the_rows_describe() {
    let mut rng = StdRng::seed_from_u64(0);
    // Half of the rows follow one hub, so that its partition fills pages and is sorted in slices.
    let mut row =
        || (rng.random_range(0..20_000), if rng.random() { 7 } else { rng.random_range(0..20_000) });
    let follows: Vec<_> = std::iter::repeat_with(&mut row).take(200_000).collect();
    let (in_memory, _) = loaded(&follows, 1 << 30);
    let (spilled, folder) = loaded(&follows, 100_000);
    assert_eq!(in_memory.manifest, spilled.manifest);
    assert_eq!(
        folder.path().read_dir().unwrap().count(),
        spilled.manifest.shards.len() + 1,
        "a spill was left"
    );

    let mut stored = BTreeSet::new();
    let id = |user: u32| spilled.users.keys[user as usize].low;
    for shard in spilled.open_shards(folder.path()).unwrap() {
        for user in shard.users() {
            shard.scan(user, 0, |followers| {
                followers.iter().all(|&follower| stored.insert((id(follower), id(user))))
            });
        }
    }
    assert_eq!(stored, follows.iter().copied().filter(|(a, b)| a != b).collect());
    let summary = &spilled.manifest.summary;
    assert_eq!(summary.edges, stored.len() as u64);
    assert_eq!(summary.edges + summary.repeats + summary.self_follows, 200_000);
}

#[test]
fn an_update_that_spills_stores_the_same_files_as_a_load() {
    let mut rng = StdRng::seed_from_u64(1);
    // The first rows keep every user in the graph.
    let ring = (0..2_000).map(|user| (user, (user + 1) % 2_000));
    let mut row = || (rng.random_range(0..2_000), rng.random_range(0..10) * 200);
    let follows: Vec<_> = std::iter::repeat_with(&mut row).take(10_000).chain(ring.clone()).collect();
    let (base, base_folder) = loaded(&follows, 1 << 30);

    let (mut expected, mut rows) = (BTreeSet::from_iter(follows), "follower,followee,action\n".to_owned());
    let changes =
        std::iter::repeat_with(&mut row).take(300_000).enumerate().map(|(at, edge)| (edge, at % 2 == 0));
    for (edge, is_follow) in changes.chain(ring.chain([(5_000, 0)]).map(|edge| (edge, true))) {
        _ = if is_follow { expected.insert(edge) } else { expected.remove(&edge) };
        rows += &format!("{},{},{}\n", edge.0, edge.1, if is_follow { "follow" } else { "unfollow" });
    }
    let (folder, options, progress) = (TempDir::new().unwrap(), &Options::default(), &Progress::default());
    let settings = Load { folder: folder.path(), options, memory: 100_000, workers: 1, progress };
    let changes = vec![Source::stream("changes".into(), Box::new(Cursor::new(rows)))];
    let updated = update(&settings, &base, base_folder.path(), changes, || Ok(vec![]), false).unwrap();
    assert_eq!(updated.fingerprint(), loaded(&Vec::from_iter(expected), 1 << 30).0.fingerprint());
    assert_eq!(
        folder.path().read_dir().unwrap().count(),
        updated.manifest.shards.len() + 1,
        "a spill was left"
    );
}

#[test]
fn the_largest_component_is_that_of_mutual_reachability() {
    for seed in 0..30 {
        let mut rng = StdRng::seed_from_u64(seed);
        let follows: Vec<_> =
            (0..40 + seed * 2).map(|_| (rng.random_range(0..40), rng.random_range(0..40))).collect();
        let mut reaches: BTreeMap<u64, BTreeSet<u64>> =
            follows.iter().flat_map(|&(a, b)| [a, b]).map(|user| (user, [user].into())).collect();
        for _ in 0..40 {
            for (a, b) in &follows {
                let onward = reaches[b].clone();
                reaches.get_mut(a).unwrap().extend(onward);
            }
        }
        let component = |user: &u64| {
            Vec::from_iter(reaches[user].iter().copied().filter(|it| reaches[it].contains(user)))
        };
        let expected =
            reaches.keys().rev().map(component).max_by_key(|it| (it.len(), u64::MAX - it[0])).unwrap();

        let (graph, folder) = loaded(&follows, 1 << 20);
        let shards = graph.open_shards(folder.path()).unwrap();
        let members = largest_component(&shards, &graph.users.keys, None, &Progress::default()).unwrap();
        let is_member = |id: &u64| members.contains(graph.users.find(Key::number(*id)).unwrap());
        assert_eq!(Vec::from_iter(reaches.keys().copied().filter(is_member)), expected, "seed {seed}");
    }
}
