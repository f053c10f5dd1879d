//! A watch on a named graph that changes.

use super::{METHOD, MODEL, Posts, predictions, trained};
use crate::common::{Cluster, Sandbox, Watch, alerts, until};

/// Loads every other follow of the world as `world`, and leaves the rest in changes.csv.
fn load_half(sandbox: &Sandbox, cluster: &Cluster) {
    let follows = sandbox.read("follows.csv");
    let (header, rows) = follows.split_once('\n').unwrap();
    for (file, first) in [("half.csv", 0), ("changes.csv", 1)] {
        sandbox.write(
            file,
            format!("{header}\n{}\n", Vec::from_iter(rows.lines().skip(first).step_by(2)).join("\n")),
        );
    }
    cluster.ok("graph load world --follows half.csv --users users.csv");
}

#[test]
fn a_watch_moves_to_a_new_version_and_lets_go_of_the_old() {
    let sandbox = trained();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 1, ""));
    load_half(&sandbox, &cluster);
    let [before, after] = ["half", "follows"].map(|it| {
        alerts(&sandbox.ok(&format!("watch --follows {it}.csv --users users.csv {MODEL} --posts posts.csv")))
    });
    assert!(before[..=50] != after[..=50] && before[51..] != after[51..]);
    let (last, old_shards) = (before[50]["hashtag"].as_str().unwrap(), cluster.workers[0].shards());
    let cut = posts.nth_of(last, 10) + 1;

    let mut watching = Watch::start(&sandbox, &cluster.to(&format!("--graph world {MODEL}")));
    watching.send(&posts.file(&posts.rows[..cut]));
    watching.until_alert(last);
    cluster.ok("graph update world --follows changes.csv");
    watching.until_note("Moved to version 2 of graph world");
    until("the old shards to go", || cluster.workers[0].shards().iter().all(|it| !old_shards.contains(it)));
    watching.send(&posts.rows[cut..].concat());
    assert_eq!(watching.finish(), [&before[..=50], &after[51..]].concat());
}

#[test]
fn training_rows_keep_the_features_of_the_graph_of_their_time() {
    let sandbox = Sandbox::with_world();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 1, ""));
    load_half(&sandbox, &cluster);
    let (earlier, later) = posts.rows.split_at(posts.rows.len() * 3 / 4);
    sandbox.write("earlier.csv", posts.file(earlier));
    sandbox.write("later.csv", posts.file(later));
    let predict = |flags: &str| {
        cluster.ok(&format!("predict --graph world {METHOD} {flags} --out out"));
        predictions(&sandbox, "out")
    };
    let expected = predict("--posts posts.csv");

    // No post comes during version 2, so no row may have its features.
    let flags = format!("--graph world {METHOD} --history earlier.csv --state state");
    let watching = Watch::start(&sandbox, &cluster.to(&flags));
    watching.until_note("Watching");
    cluster.ok("graph update world --follows changes.csv");
    watching.until_note("Moved to version 2");
    watching.finish();
    assert!(predict("--posts posts.csv") != expected);
    cluster.ok("graph rollback world");
    assert_eq!(predict("--posts later.csv --state state"), expected);
}
