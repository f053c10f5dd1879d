//! Graphs that change: unfollows, updates and rollbacks.

mod naive;
mod property;

use naive::{Change, jetstream};

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, assert_says, until};

const NOON: u64 = 1_750_000_000_000_000;

fn delete(follower: &str, key: &str) -> Change {
    Change::DeleteRecord(follower.into(), key.into())
}

#[test]
fn unfollows_that_match_nothing_are_counted_in_a_load_and_in_an_update() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.csv", "follower,followee\nann,bob\nbob,cy\ncy,ann\n");
    sandbox.write(
        "keyed.csv",
        "follower,followee,rkey\nann,bob,k1\nbob,cy,at://bob/app.bsky.graph.follow/k1\ncy,ann,\n",
    );
    sandbox.write("events", jetstream(&[delete("bob", "k1"), delete("cy", "k1")], NOON));
    let load =
        |name: &str| sandbox.ok(&format!("graph load {name} --follows events {name}.csv --data graphs"));
    assert_says(&load("plain"), &["2 unfollows", "2 of the unfollows matched no follow", "3 edges"]);
    assert_says(&load("keyed"), &["1 of the unfollows matched no follow", "2 edges"]);

    let rows = "ann,bob,unfollow\nann,bob,unfollow\nbob,ann,unfollow\ncy,ann,follow\nann,dee,follow\nann,dee,unfollow\n";
    sandbox.write("changes.csv", format!("follower,followee,action\n{rows}"));
    let output = sandbox.ok("graph update plain --follows changes.csv --data graphs");
    assert_says(
        &output,
        &["6 rows read, 1 repeat dropped, 4 unfollows", "2 of the unfollows", "3 users, 2 edges;"],
    );

    sandbox.write("likes.csv", "follower,followee,action\nann,bob,like\n");
    sandbox.refused("graph update plain --follows likes.csv --data graphs", &["likes.csv, line 2", "like"]);
    sandbox.refused("graph update other --follows changes.csv --data graphs", &["no graph is called"]);
}

#[test]
fn jetstream_files_are_applied_by_the_servers_time_and_a_deactivated_account_keeps_its_follows() {
    let sandbox = Sandbox::new();
    let follow = |to: &str| Change::Follow(("ann".into(), to.into()), Some(to.into()));
    sandbox.write("early", jetstream(&[follow("bob"), follow("cy"), follow("dee")], NOON));
    let deactivated =
        jetstream(&[Change::DeleteAccount("dee".into())], NOON + 20).replace("deleted", "deactivated");
    sandbox.write(
        "late",
        jetstream(&[delete("ann", "bob"), Change::DeleteAccount("cy".into())], NOON + 10) + &deactivated,
    );
    let output = sandbox.ok("graph load sky --follows late early --data graphs");
    assert_says(&output, &["1 unfollow, 1 deleted account\n", "2 users, 1 edge\n"]);
}

#[test]
fn updates_and_replacements_roll_back_while_submitted_jobs_keep_their_version() {
    let sandbox = Sandbox::with_world();
    let follows = sandbox.read("follows.csv");
    let unfollows = follows.lines().skip(1).step_by(2).map(|row| format!("{row},unfollow\n"));
    sandbox.write("changes.csv", "follower,followee,action\n".to_owned() + &String::from_iter(unfollows));
    sandbox.write("few.csv", Vec::from_iter(follows.lines().take(600)).join("\n"));
    let mut cluster = Cluster::start(&sandbox, 2, "--max-running 1");
    cluster.ok(&format!("graph load world {GRAPH}"));
    let extract = format!("extract --graph world {POSTS}");
    let features = |cluster: &Cluster| cluster.features_of(&cluster.detach(&extract));
    let first = features(&cluster);

    // The update waits for a worker, so the extraction is submitted before the switch and runs after it.
    cluster.workers.iter_mut().for_each(|worker| worker.kill());
    cluster.until_stuck(&cluster.detach("graph update world --follows changes.csv"));
    let submitted_before = cluster.detach(&extract);
    cluster.workers.iter_mut().for_each(|worker| worker.restart());
    assert!(cluster.features_of(&submitted_before) == first);
    let second = features(&cluster);
    assert!(second != first);

    sandbox.refused(&cluster.to("graph load world --follows few.csv"), &["graph update world", "--replace"]);
    assert_says(&cluster.ok("graph load world --follows few.csv --replace"), &["graph rollback world"]);
    let shards = |cluster: &Cluster| cluster.workers[0].shards().len();
    until("a worker to drop the earlier versions", || shards(&cluster) <= 32);
    cluster.coordinator.restart();
    for (version, expected) in [("version 2", second), ("version 1", first)] {
        assert_says(&cluster.ok("graph rollback world"), &[version]);
        assert!(features(&cluster) == expected, "{version}");
    }
    assert_says(&cluster.run("graph rollback world").stderr, &["no earlier version"]);
    until("one version to be left", || sandbox.list("coordinator/graphs").len() == 1);
}
