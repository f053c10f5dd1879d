//! What `status` shows and checks, and the metric of the last success.

use std::collections::BTreeMap;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Watch, eventually, until};

#[test]
fn the_check_fails_for_a_worker_that_is_down_short_copies_and_a_stale_board() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 2, "--replicas 2");
    let until_healthy =
        |cluster: &Cluster| until("health", || cluster.run("status --check").status == Some(0));
    let until_failing = |cluster: &Cluster| {
        eventually("a problem", || Some(cluster.run("status --check")).filter(|ran| ran.status != Some(0)))
    };
    cluster.ok(&format!("graph load world {GRAPH}"));
    until_healthy(&cluster);

    cluster.workers[1].kill();
    let down = format!("worker {} is down", cluster.workers[1].address);
    until_failing(&cluster).assert_failed(1, &[&down, "graph world has 1 of 2 copies"]);
    cluster.workers[1].restart();
    until_healthy(&cluster);

    cluster.ok("serve --source push --name quiet --stale-after 1s");
    until_failing(&cluster).assert_failed(1, &["board quiet is stale"]);
}

#[test]
fn the_check_fails_for_a_failed_board_until_it_is_served_again() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    let serve = "serve --source push --name broken";
    let failed = cluster.detach(&format!("{serve} --model users.csv"));
    until("the board to fail", || cluster.job(&failed)["failure"].is_object());
    // These push the board's job off the list that `status` prints.
    for _ in 0..20 {
        cluster.ok("inspect users.csv");
    }
    cluster.run("status --check").assert_failed(1, &["board broken has failed", &format!("delete {failed}")]);

    let replacement = cluster.detach(serve);
    until("health", || cluster.run("status --check").status == Some(0));
    cluster.ok(&format!("cancel {replacement}"));
    until("the board to stop", || cluster.job(&replacement)["end_time"].is_string());
    cluster.ok("status --check");
}

#[test]
fn jobs_show_their_graph_and_duration_and_a_watch_is_listed_while_it_lasts() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    cluster.ok(&format!("graph load world {GRAPH}"));
    let job = cluster.detach(&format!("extract --graph world {POSTS}"));
    cluster.features_of(&job);
    let status = cluster.ok("status");
    for kind in ["graph load", "extract"] {
        let row = status.lines().find(|line| line.contains(kind)).unwrap();
        let (graph, duration) = row.trim_end().rsplit_once(' ').unwrap();
        assert!(graph.trim_end().ends_with("world") && duration.ends_with('s'), "{status}");
    }

    let flags = "--graph world --horizon 1d --predict-at 5 --viral-at 20 --alert-at 0.2";
    let mut watch = Watch::start(&sandbox, &cluster.to(flags));
    watch.send(&sandbox.read("posts.csv"));
    until("the watch's alerts", || {
        let listed = &cluster.status()["watches"][0];
        listed["graph"] == "world" && listed["alerts"].as_u64() > Some(0)
    });
    assert!(cluster.ok("status").lines().any(|line| line.starts_with("watch-") && line.contains("world")));
    watch.finish();
    until("the watch to go", || cluster.ok("status").contains("No watches."));
}

#[test]
fn the_time_of_the_last_success_outlasts_the_job_and_a_restart() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 1, "--admin-listen 127.0.0.1:0");
    let successes = |cluster: &Cluster| {
        let text = cluster.coordinator.get_admin("/metrics").body;
        let samples =
            text.lines().filter_map(|line| line.strip_prefix("groundswell_last_success_timestamp_seconds"));
        let sample = |sample: &str| {
            sample.rsplit_once(' ').map(|(kind, time)| (kind.to_owned(), time.parse::<i64>().unwrap()))
        };
        BTreeMap::from_iter(samples.filter_map(sample))
    };
    let began = jiff::Timestamp::now().as_second();
    let job = cluster.detach(&format!("extract {GRAPH} {POSTS}"));
    cluster.features_of(&job);
    cluster.ok(&format!("delete {job}"));
    cluster.run("graph load bad --follows MADE-UP.txt").assert_failed(2, &[]);
    cluster.ok("backup --out backups");

    let before = successes(&cluster);
    assert!(before.keys().eq([r#"{kind="backup"}"#, r#"{kind="extract"}"#]), "{before:?}");
    assert!(before.values().all(|time| (began..=jiff::Timestamp::now().as_second()).contains(time)));
    cluster.coordinator.restart();
    assert_eq!(successes(&cluster), before);
    assert!(cluster.ok("status").contains("backed up"));
}
