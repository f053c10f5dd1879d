//! `--communities`, from the follows to the report.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::{Cluster, GRAPH, POSTS, Sandbox};

const COMMUNITIES: u32 = 8;
const USERS: u32 = 400;

/// A world whose geographies are its planted communities. Posts take no notice of them.
fn planted_world() -> Sandbox {
    let (sandbox, mut rng) = (Sandbox::new(), StdRng::seed_from_u64(0));
    let follows = (0..USERS * 20).map(|row| {
        let (user, other) = (row % USERS, rng.random_range(0..USERS));
        let is_within = rng.random_bool(0.8);
        format!(
            "{user},{}\n",
            if is_within { other - other % COMMUNITIES + user % COMMUNITIES } else { other }
        )
    });
    sandbox.write("follows.csv", "follower,followee\n".to_owned() + &String::from_iter(follows));
    let users = (0..USERS).map(|user| format!("{user},place{}\n", user % COMMUNITIES));
    sandbox.write("users.csv", "user,geography\n".to_owned() + &String::from_iter(users));
    let posts = (0..1_500).map(|post| {
        // The last few users are in neither file.
        let [author, other] = [(); 2].map(|()| rng.random_range(0..USERS + 20));
        let references = if rng.random() { format!("{other},") } else { format!(",{other}") };
        format!("{},{author},tag{},{references}\n", 1_700_000_000 + post * 60, post % 30)
    });
    sandbox
        .write("posts.csv", "time,user,hashtags,repost_of,mentions\n".to_owned() + &String::from_iter(posts));
    sandbox
}

#[test]
fn where_geographies_are_the_communities_both_give_the_same_features() {
    let sandbox = planted_world();
    sandbox.features(&format!("{GRAPH} {POSTS} --keep-persistent --sweep 10,40 --communities"));
    let table = sandbox.table("extracted/features.csv");
    let columns =
        Vec::from_iter(table.columns.iter().filter_map(|it| Some((it, it.strip_prefix("community_")?))));
    assert_eq!((table.rows.len(), columns.len()), (30, 7));
    for hashtag in table.rows.keys() {
        for (community, geography) in &columns {
            assert_eq!(
                table.cell(hashtag, community),
                table.cell(hashtag, geography),
                "{hashtag} {community}"
            );
        }
    }
    assert_eq!(sandbox.json("extracted/summary.json")["communities"]["communities"], COMMUNITIES);
}

#[test]
fn the_flag_only_adds_columns_and_a_cluster_finds_the_same() {
    let sandbox = Sandbox::with_world();
    sandbox.features(&format!("{GRAPH} {POSTS}"));
    let without = sandbox.table("extracted/features.csv");
    let features = sandbox.features(&format!("{GRAPH} {POSTS} --communities"));
    let with = sandbox.table("extracted/features.csv");
    assert_eq!(with.columns.len(), without.columns.len() + 7);
    for (hashtag, column) in
        without.rows.keys().flat_map(|row| without.columns.iter().map(move |it| (row, it)))
    {
        assert_eq!(with.cell(hashtag, column).to_bits(), without.cell(hashtag, column).to_bits());
    }

    let cluster = Cluster::start(&sandbox, 3, "");
    cluster.ok(&format!("extract {GRAPH} {POSTS} --communities --out cluster"));
    assert!(sandbox.read("cluster/features.csv") == features);
}

#[test]
fn a_run_compares_communities_with_geography() {
    let sandbox = Sandbox::with_world();
    let flags = "--communities --only feature-sets --trees 10 --model paper";
    let output = sandbox.ok(&format!("run {GRAPH} {POSTS} {flags} --out out"));
    assert!(output.contains("modularity") && output.contains("E+K"), "{output}");
    assert!(
        sandbox.json("out/metrics.json")["feature_sets"]["E+K"]["compared_with"].to_string().contains("E+G")
    );
    assert!(sandbox.read("out/report.html").contains("E+N+K+C"));
    sandbox.refused(&format!("extract {POSTS} --graph-from none --communities --out out"), &["need a graph"]);
}
