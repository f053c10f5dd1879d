//! The sharded replay gives the features of the definitions, however it is run.

mod naive;

use std::collections::BTreeSet;

use naive::{Post, World};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Table, shared};

/// Hubs, repeated edges, self-follows, tied times, repeat posters, and authors whom the graph lacks.
fn random_world(rng: &mut StdRng, n: usize) -> World {
    let users = rng.random_range(5..200_u64);
    let name = |user: u64| match user % 3 {
        0 => user.to_string(),
        1 => (u64::MAX - user).to_string(),
        _ => format!("did:plc:{user}"),
    };
    // Squaring favours the low numbers, and those past `users` are not in the graph.
    let user = |rng: &mut StdRng, among: u64| name((rng.random::<f64>().powi(2) * among as f64) as u64);
    let mut world = World::default();
    world.follows.extend((0..rng.random_range(10..users * 8)).map(|_| (user(rng, users), user(rng, users))));
    // A hub with far more followers than any hashtag has adopters is probed, and the others are scanned.
    world.follows.extend((0..1_200).filter(|_| n < 30 && rng.random_bool(0.9)).map(|it| (name(it), name(1))));
    if rng.random_bool(0.8) {
        world
            .geographies
            .extend((0..users).map(|_| (user(rng, users + 9), format!("zone {}", rng.random_range(0..6)))));
    }
    let moments = rng.random_range(20..n * 40);
    for _ in 0..n * 8 {
        world.posts.push(Post {
            seconds: 1.7e9
                + (rng.random_range(0..moments) * (8_000_000 / moments)) as f64
                + 0.25 * f64::from(rng.random_range(0..2)),
            user: user(rng, users + 9),
            hashtags: (0..rng.random_range(0..4)).map(|_| format!("tag{}", rng.random_range(0..7))).collect(),
            repost_of: rng.random_bool(0.4).then(|| user(rng, users + 9)),
            mentions: (0..rng.random_range(0..4)).map(|_| user(rng, users + 9)).collect(),
        });
    }
    world
}

/// Writes the world, with its posts in three files and in no order of time.
fn write(world: &World, sandbox: &Sandbox) {
    let pair = |(one, other): (&String, &String)| format!("{one},{other}\n");
    let follows = world.follows.iter().map(|(follower, followee)| pair((follower, followee)));
    sandbox
        .write("follows.csv", String::from_iter(["follower,followee\n".into()].into_iter().chain(follows)));
    sandbox.write(
        "users.csv",
        format!("user,geography\n{}", String::from_iter(world.geographies.iter().map(pair))),
    );
    let list = |items: &BTreeSet<String>| Vec::from_iter(items.iter().cloned()).join(" ");
    let row = |Post { seconds, user, hashtags, repost_of, mentions }: &Post| {
        format!(
            "{seconds},{user},{},{},{}\n",
            list(hashtags),
            repost_of.clone().unwrap_or_default(),
            list(mentions)
        )
    };
    for (index, posts) in world.posts.chunks(world.posts.len().div_ceil(3)).enumerate() {
        let rows = String::from_iter(posts.iter().map(row));
        sandbox
            .write(&format!("posts/{index}.csv"), format!("time,user,hashtags,repost_of,mentions\n{rows}"));
    }
}

#[test]
fn the_replay_equals_a_naive_recount() {
    for seed in 0..30 {
        let (mut rng, sandbox) = (StdRng::seed_from_u64(seed), Sandbox::new());
        let n = [7, 12, 20, 50, 90, 310][seed as usize % 6];
        let world = random_world(&mut rng, n);
        write(&world, &sandbox);
        let (viral_at, workers) = (n * 3 / 2, rng.random_range(1..8));
        let settings = format!("--predict-at {n} --viral-at {viral_at} --heavy-at 9 --workers {workers}");
        let expected = world.rows(n, viral_at, 9);
        assert!(!expected.is_empty(), "seed {seed} tests nothing");
        Table::parse(&sandbox.features(&format!("{GRAPH} --posts posts {settings}")))
            .assert_begins_with(&expected, &format!("seed {seed}"));
    }
}

#[test]
fn answers_larger_than_a_grpc_message_arrive_whole() {
    const ADOPTERS: usize = 2_000;
    let sandbox = Sandbox::new();
    let follows = (0..ADOPTERS * ADOPTERS).map(|pair| format!("{},{}\n", pair / ADOPTERS, pair % ADOPTERS));
    sandbox.write("follows.csv", format!("follower,followee\n{}", String::from_iter(follows)));
    let posts = (0..ADOPTERS).map(|user| format!("{},{user},clique\n", 100_000 + user));
    sandbox.write("posts.csv", format!("time,user,hashtags\n1,0,\n{}", String::from_iter(posts)));

    let cluster = Cluster::start(&sandbox, 1, "");
    let table = Table::parse(
        &sandbox.features(&cluster.to("--follows follows.csv --posts posts.csv --predict-at 2000")),
    );
    assert!(cluster.workers[0].events("answered")[0]["bytes"].as_u64().unwrap() > 4 << 20);
    let cells = ["edges", "adopter_followers", "self_initiated", "conductance"]
        .map(|column| table.cell("#clique", column));
    assert_eq!(cells, [3_998_000.0, 3_998_000.0, 1.0, 0.0]);
}

#[test]
fn every_file_is_the_same_for_any_workers_threads_and_memory() {
    let sandbox = Sandbox::new();
    sandbox.ok("synth --users 6000 --out .");
    let files = |flags: &str| {
        sandbox.ok(&format!("extract {GRAPH} {POSTS} --sweep 10,30 --out out {flags}"));
        Vec::from_iter(
            sandbox.list("out").iter().map(|name| std::fs::read(sandbox.path("out").join(name)).unwrap()),
        )
    };
    let (first, cluster) = (files("--workers 1 --threads 1"), Cluster::start(&sandbox, 3, ""));
    for flags in ["--workers 2 --threads 5", "--workers 7 --memory 1MiB", &cluster.to("")] {
        assert!(files(flags) == first, "{flags}");
    }
    assert!(sandbox.list("tmp").is_empty());
}

#[test]
fn a_post_counts_once_for_each_hashtag_whatever_its_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("follows.csv", "follower,followee\n1,2\n");
    sandbox.write(
        "a.csv",
        "id,time,user,hashtags\n0,0,1,\n10,90000,1,Straße\n10,90000,1,other\n11,90001,2,STRASSE strasse\n",
    );
    sandbox.write("b.csv", "id,time,user,hashtags\n11,90002,2,strasse\n12,90003,2,ｓｔｒａｓｓｅ\n");
    let table = Table::parse(&sandbox.features("--follows follows.csv --posts a.csv b.csv --predict-at 1"));
    assert_eq!([table.cell("#strasse", "posts"), table.cell("#other", "posts")], [3.0, 1.0]);
    let posts = &sandbox.json("extracted/summary.json")["posts"];
    assert_eq!([&posts["rows"], &posts["posts"], &posts["repeats"]], [6, 4, 1]);
}

#[test]
#[ignore = "needs the shared data"]
fn pheme_has_its_expected_features() {
    let (sandbox, pheme) = (Sandbox::new(), shared("data/pheme"));
    let cluster = Cluster::start(&sandbox, 3, "");
    for (n, m) in [(50, 500), (300, 1_000)] {
        let input =
            format!("--follows {pheme}/follows.csv --users {pheme}/users.csv --posts {pheme}/posts.csv");
        let features =
            |flags: &str| sandbox.features(&format!("{input} --predict-at {n} --viral-at {m} {flags}"));
        let (first, expected) =
            (features("--workers 1"), sandbox.table(&format!("{pheme}/expected-{n}.csv")));
        assert!(Table::parse(&first).columns.starts_with(&expected.columns));
        Table::parse(&first).assert_begins_with(&expected.rows, "pheme");
        for flags in ["--workers 2", "--workers 7", &cluster.to("")] {
            assert!(features(flags) == first, "{flags}");
        }
    }
}
