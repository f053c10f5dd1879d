//! Failures that take root to stage: a cut network between namespaces, and a full disk.

use std::process::Command;

use crate::common::{Board, Cluster, GRAPH, POSTS, Sandbox, Server, until};

use crate::serve::world::{SETTINGS, days, joined};

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

/// Runs a script when dropped.
struct Undo(String);

impl Drop for Undo {
    fn drop(&mut self) {
        Command::new("sh").args(["-c", &self.0]).status().ok();
    }
}

#[test]
#[ignore = "needs root, iproute2 and nftables"]
fn a_worker_that_is_cut_off_is_replaced_and_taken_back() {
    let sandbox = Sandbox::with_world();
    let expected = sandbox.features(&format!("{GRAPH} {POSTS}"));
    // Two namespaces of our own, joined to each other and to nothing else.
    let [near, far] = ["near", "far"].map(|side| format!("groundswell-{side}-{}", std::process::id()));
    let _namespaces = Undo(format!("ip netns del {near}; ip netns del {far}"));
    shell(&format!(
        "ip netns add {near}; ip netns add {far}; ip -n {near} link add cable type veth peer name cable netns {far}"
    ));
    for (side, host) in [(&near, 1), (&far, 2)] {
        shell(&format!(
            "ip -n {side} addr add 192.0.2.{host}/24 dev cable; ip -n {side} link set cable up; ip -n {side} link set lo up"
        ));
    }
    let [in_near, in_far] = [near, far].map(|side| format!("ip netns exec {side}"));
    let near_worker = Server::start_at(&sandbox, "near", &in_near, "127.0.0.1:7401", "worker");
    let far_worker = Server::start_at(&sandbox, "far", &in_far, "192.0.2.2:7401", "worker --insecure");
    let flags = "coordinator --workers 127.0.0.1:7401,192.0.2.2:7401 --insecure --worker-grace 1s";
    let coordinator = Server::start_at(&sandbox, "coordinator", &in_near, "127.0.0.1:7400", flags);
    let ok = |arguments: String| {
        sandbox.run_under(&in_near, &format!("{arguments} --coordinator 127.0.0.1:7400")).succeeded();
    };
    ok(format!("graph load world {GRAPH}"));

    // Packets are dropped silently: first the queries, and then only the answers.
    for (cuts, hook) in (1..).zip(["input", "output"]) {
        until("even shares", || near_worker.shards().len() == 16 && far_worker.shards().len() == 16);
        shell(&format!(
            "{in_far} nft 'add table inet cut; add chain inet cut cable {{ type filter hook {hook} priority 0; policy drop; }}'"
        ));
        ok(format!("extract --graph world {POSTS} --out out"));
        assert!(sandbox.read("out/features.csv") == expected);
        assert_eq!(near_worker.shards().len(), 32);
        assert!(coordinator.events("a query failed, and will be asked again").len() >= cuts);
        shell(&format!("{in_far} nft delete table inet cut"));
    }
    until("the far worker's share to return", || near_worker.shards().len() == 16);
}

fn small_disk(sandbox: &Sandbox, name: &str, size: &str) -> Undo {
    let folder = sandbox.path(name).display().to_string();
    shell(&format!("mkdir {folder}; mount -t tmpfs -o size={size} tmpfs {folder}"));
    Undo(format!("umount -l {folder}"))
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_fails_the_job_and_harms_nothing_stored() {
    let sandbox = Sandbox::with_world();
    sandbox.ok("synth --users 40000 --only posts --out large");
    let _disk = small_disk(&sandbox, "coordinator", "32m");
    let mut cluster = Cluster::start(&sandbox, 1, "--memory 1MiB");
    cluster.ok(&format!("graph load world {GRAPH}"));
    let small = format!("extract --graph world {POSTS}");
    let earlier = cluster.detach(&small);
    let expected = cluster.features_of(&earlier);

    // Filled by the job's own spill, by an upload, and by somebody else while a job is running.
    for posts in ["server:large/posts.csv", "large/posts.csv"] {
        cluster
            .run(&format!("extract --graph world --posts {posts} --out out"))
            .assert_failed(1, &["the disk is full"]);
    }
    cluster.workers[0].kill();
    let running = cluster.detach("extract --graph world --posts server:posts.csv --predict-at 20");
    cluster.until_stuck(&running);
    std::fs::write(sandbox.path("coordinator/filler"), vec![1; 32 << 20]).unwrap_err();
    cluster.workers[0].restart();
    cluster.run(&format!("fetch {running} --out out")).assert_failed(1, &["the disk is full"]);
    cluster.run(&format!("{small} --detach")).assert_failed(1, &["the disk is full"]);

    cluster.coordinator.restart();
    assert!(cluster.features_of(&earlier) == expected);
    std::fs::remove_file(sandbox.path("coordinator/filler")).unwrap();
    assert!(cluster.features_of(&cluster.detach(&small)) == expected);
}

#[test]
#[ignore = "needs root"]
fn the_shards_of_a_worker_whose_disk_is_full_go_to_others() {
    let sandbox = Sandbox::with_world();
    let _disk = small_disk(&sandbox, "worker-0", "16k");
    let cluster = Cluster::start(&sandbox, 2, "");
    cluster.ok(&format!("graph load world {GRAPH}"));
    assert!(cluster.ok("status").contains("cannot store a shard"));
    assert!(
        sandbox.features(&cluster.to(&format!("--graph world {POSTS}")))
            == sandbox.features(&format!("{GRAPH} {POSTS}"))
    );
}

#[test]
#[ignore = "needs root"]
fn a_full_temporary_folder_is_named() {
    let sandbox = Sandbox::with_world();
    std::fs::remove_dir(sandbox.path("tmp")).unwrap();
    let _disk = small_disk(&sandbox, "tmp", "16k");
    std::fs::write(sandbox.path("tmp/filler"), vec![1; 32 << 10]).unwrap_err();
    sandbox.run("inspect posts.csv").assert_failed(1, &["the disk is full at", "/tmp/groundswell-"]);
}

#[test]
#[ignore = "needs root"]
fn a_board_with_a_full_disk_refuses_pushes_and_loses_none_that_it_took() {
    let (sandbox, days) = (Sandbox::new(), days(6));
    let _disk = small_disk(&sandbox, "board", "32m");
    let board = Board::start(&sandbox, SETTINGS);
    let push = |posts: &str| board.http.call("POST", "/v1/boards/main/posts", &[], posts);
    let (first, rest) = (&days[0], joined(&days[1..]));
    assert_eq!(push(first).status, 200);
    std::fs::write(sandbox.path("board/filler"), vec![1; 32 << 20]).unwrap_err();
    let refused = push(&rest);
    assert!(refused.status != 200 && refused.body.contains("the disk is full"), "{}", refused.body);
    std::fs::remove_file(sandbox.path("board/filler")).unwrap();
    until("the board to take pushes again", || push(&rest).status == 200);
    drop(board);
    let posts = joined(&days).lines().count() as u64 - 1;
    assert_eq!(Board::start(&sandbox, SETTINGS).count("posts"), posts);
}
