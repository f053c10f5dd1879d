//! Workers behind a slow link, with a full disk, and with more than one coordinator.

use std::fs;

use super::slow_link::slow_link;
use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Server, eventually, golden, until};

/// Starts a coordinator for one worker. The worker stays the caller's.
fn coordinator<'a>(sandbox: &'a Sandbox, name: &str, worker: &str, flags: &str) -> Cluster<'a> {
    let coordinator = Server::start(sandbox, name, &format!("coordinator --workers {worker} {flags}"));
    Cluster { coordinator, workers: Vec::new() }
}

/// Waits until a coordinator's first worker has a problem, and returns it.
fn problem(cluster: &Cluster) -> String {
    eventually("a problem with the worker", || {
        cluster.status()["workers"][0]["problem"].as_str().filter(|it| !it.is_empty()).map(String::from)
    })
}

fn identity(cluster: &Cluster) -> String {
    cluster.coordinator.events("looking for workers")[0]["identity"].as_str().unwrap().into()
}

#[test]
fn a_small_graph_overtakes_a_large_one_on_a_slow_link() {
    let sandbox = Sandbox::with_world();
    sandbox.ok("synth --users 40000 --follows 2000000 --only follows --out large");
    let worker = Server::start(&sandbox, "worker", "worker");
    // The large graph needs about a minute.
    let cluster = coordinator(&sandbox, "coordinator", &slow_link(&worker.address, 50_000), "");
    let large = cluster.detach("graph load large --follows large/follows.csv");
    until("its first shard", || !worker.shards().is_empty());
    cluster.features(&format!("{GRAPH} {POSTS}"));
    assert_eq!(cluster.job(&large)["state"], "JOB_STATE_RUNNING");
}

#[test]
fn a_graph_waits_for_as_long_as_smaller_ones_are_being_sent() {
    let sandbox = Sandbox::new();
    let mut worker = Server::start(&sandbox, "worker", "worker");
    let mut cluster = coordinator(&sandbox, "coordinator", &worker.address, "");
    for (name, follows) in [("first", 400_000), ("second", 450_000)] {
        sandbox.ok(&format!("synth --users 10000 --follows {follows} --out {name}"));
        cluster.ok(&format!("graph load {name} --follows {name}/follows.csv"));
    }
    cluster.coordinator.kill();
    worker.shards().iter().for_each(|shard| fs::remove_file(sandbox.path(shard)).unwrap());
    worker.restart();

    // Each graph needs over twice as long as a job would wait for a worker.
    let link = slow_link(&worker.address, 60_000);
    let cluster = coordinator(&sandbox, "coordinator", &link, "--worker-wait 4s");
    let posts = POSTS.replace("posts.csv", "first/posts.csv");
    cluster.features(&format!("--graph second {posts}"));
}

#[test]
fn a_worker_that_cannot_store_a_shard_keeps_the_others() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 2, "--worker-grace 1h");
    cluster.ok(&format!("graph load world {GRAPH}"));
    let held = |cluster: &Cluster| [0, 1].map(|index| cluster.workers[index].shards().len());
    let (before, blocked) = (cluster.workers[0].shards(), sandbox.path(&cluster.workers[0].shards()[0]));
    cluster.workers[0].kill();
    // No file can take the place of a folder.
    fs::remove_file(&blocked).and_then(|()| fs::create_dir(&blocked)).unwrap();
    cluster.workers[0].restart();

    until("the other worker to take the shard", || held(&cluster)[1] > 16);
    cluster.features(&format!("--graph world {POSTS}"));
    assert!(cluster.ok("status").contains("cannot store a shard"));
    assert_eq!((cluster.workers[0].shards(), held(&cluster)[1]), (before, 17));

    cluster.workers[0].kill();
    until("it to be missed", || cluster.ok("status").contains("down"));
    fs::remove_dir(&blocked).unwrap();
    cluster.workers[0].restart();
    until("even shares", || held(&cluster) == [16, 16]);
    assert!(!cluster.ok("status").contains("cannot store a shard"));
}

#[test]
fn a_worker_refuses_a_second_coordinator_until_that_takes_over_from_a_silent_first() {
    let sandbox = Sandbox::with_world();
    let mut first = Cluster::start(&sandbox, 1, "");
    first.ok(&format!("graph load world {GRAPH}"));
    let (id, address) = (identity(&first), first.workers[0].address.clone());
    first.workers[0].restart();
    first.coordinator.kill();
    let second = coordinator(&sandbox, "second", &address, "--take-over-from another");
    let refusal = problem(&second);
    let folder = sandbox.path("coordinator").canonicalize().unwrap().display().to_string();
    assert!(refusal.contains(&format!("--take-over-from {id}")) && refusal.contains(&folder), "{refusal}");
    drop(second);

    first.coordinator.restart();
    let second = coordinator(&sandbox, "second", &address, &format!("--take-over-from {id}"));
    assert!(problem(&second).contains("is still running"));
    first.features(&format!("--graph world {POSTS}"));
    assert_eq!(first.workers[0].shards().len(), 32);

    first.coordinator.kill();
    until("the first one's shards to go", || first.workers[0].shards().is_empty());
    second.features(&format!("{GRAPH} {POSTS}"));
    first.coordinator.restart();
    assert!(problem(&first).contains(&identity(&second)));
}

#[test]
fn a_copy_of_a_coordinator_is_served_in_its_place_but_not_beside_it() {
    let sandbox = Sandbox::with_world();
    let mut original = Cluster::start(&sandbox, 1, "");
    original.ok(&format!("graph load world {GRAPH}"));
    original.coordinator.kill();
    let [from, to] = ["coordinator", "copy"].map(|name| sandbox.path(name));
    assert!(std::process::Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
    let copy = coordinator(&sandbox, "copy", &original.workers[0].address, "");
    copy.features(&format!("--graph world {POSTS}"));

    original.coordinator.restart();
    assert!(problem(&original).contains("another copy"));
    assert_eq!(copy.status()["workers"][0]["up"], true);
}

#[test]
fn a_workers_stored_coordinator_is_read() {
    let sandbox = golden("worker-v1");
    let worker = Server::start(&sandbox, "worker", "worker");
    let refusal = problem(&coordinator(&sandbox, "second", &worker.address, ""));
    assert!(refusal.contains("4efb31853fe63c9c") && refusal.contains("127.0.0.1"), "{refusal}");
}
