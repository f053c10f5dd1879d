//! One small world, written in every format, gives the same features.

#[path = "../crates/input/tests/reading/world/mod.rs"]
mod world;

use world::{File, World};

use crate::common::{Sandbox, assert_says};

#[test]
fn every_format_gives_the_same_features() {
    let (world, sandbox) = (World::new(), Sandbox::new());
    let write = |files: &[File]| {
        files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
        files.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    };
    let follows: Vec<_> = world.follow_files().chunks(1).map(write).collect();
    let users: Vec<_> = world.user_files().chunks(1).map(write).collect();
    let mut plain = None;
    // There are more formats of posts than of the others, which take turns beside them.
    for (index, posts) in world.post_files().iter().enumerate() {
        let (follows, users) = (&follows[index % follows.len()], &users[index % users.len()]);
        let files = format!("--follows {follows} --users {users} --posts {}", write(posts));
        let settings = "--edges followee-first --predict-at 60 --viral-at 190 --keep-persistent";
        let features = sandbox.features(&format!("{files} {settings}"));
        assert_eq!(features.lines().count(), 1 + 24, "{files}");
        assert_eq!(plain.get_or_insert_with(|| features.clone()), &features, "{files}");
    }
}

/// A sandbox with some of the input crate's cases.
fn with_cases(names: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names.split(' ') {
        let path = format!("{}/crates/input/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"));
        sandbox.write(name, std::fs::read(path).expect("the case is there"));
    }
    sandbox
}

#[test]
fn handles_find_their_users_and_the_summary_names_the_fields() {
    let sandbox = with_cases("4cat-x.csv graph-ids.csv users-ids.csv handle-case.csv graph-handles.csv");
    let files = "--follows graph-ids.csv --users users-ids.csv --posts 4cat-x.csv";
    let output =
        sandbox.ok(&format!("extract {files} --predict-at 3 --viral-at 4 --keep-persistent --out out"));
    assert_says(
        &output,
        &["graph-ids.csv: follower, followee", "user ← author_id", "ignored: thread_id, timestamp"],
    );
    let features = sandbox.table("out/features.csv");
    assert_eq!(
        ["intra_geography_reposts", "intra_geography_mentions"].map(|it| features.cell("#kite", it)),
        [1.0; 2]
    );

    let inspect = "inspect graph-handles.csv handle-case.csv";
    assert!(sandbox.ok(inspect).contains("0 are missing from the graph"));
    assert!(sandbox.ok(&format!("{inspect} --id-case exact")).contains("1 are missing from the graph"));
}

#[test]
fn a_graph_stored_with_exact_ids_still_finds_its_users() {
    let sandbox = Sandbox::new();
    sandbox.write("follows.csv", "follower,followee\nAnn,Bo\n");
    sandbox.write("posts.csv", "time,user,hashtags\n1,Ann,a\n2,Bo,a\n");
    sandbox.ok("graph load old --follows follows.csv --id-case exact --data data");
    let output = sandbox.ok("inspect posts.csv --graph old --data data");
    assert!(output.contains("2, of whom 0 are missing"), "{output}");
}

#[test]
fn a_post_is_a_repeat_only_if_its_author_is_the_same() {
    let sandbox = with_cases("excel-rounded-post-ids.csv");
    let output = sandbox.ok("inspect excel-rounded-post-ids.csv excel-rounded-post-ids.csv");
    assert!(output.contains("10 rows read, 5 repeats dropped") && output.contains("#moss (1)"), "{output}");
}

#[test]
fn a_user_with_two_geographies_is_reported_with_or_without_follows() {
    let sandbox = Sandbox::new();
    sandbox.write("users.csv", "user,country\nAnn,DE\nann,FR\nbo,NO\nbo,no\n");
    sandbox.write("follows.csv", "follower,followee\nann,bo\n");
    for files in ["users.csv", "users.csv follows.csv"] {
        let output = sandbox.ok(&format!("inspect {files}"));
        assert!(output.contains("different geographies; the last row counts for 1 of them"), "{output}");
    }
}
