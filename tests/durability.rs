//! What a command acknowledges is fsynced first, as strace shows.

use crate::common::{Cluster, GRAPH, Sandbox, eventually};

const STRACE: &str =
    "strace -f -y -o trace -e trace=write,pwrite64,fsync,fdatasync,rename,renameat,renameat2";

/// Runs a command that loads a graph, and returns its system calls up to the one that prints its result.
fn calls_before_success(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox.run_under(STRACE, arguments).succeeded();
    let calls = Vec::from_iter(sandbox.read("trace").lines().map(String::from));
    calls[..calls.iter().position(|call| call.contains(" write(1<")).unwrap()].into()
}

/// Asserts that a path is fsynced after the last call that `changes` it, of which there must be one.
#[track_caller]
fn assert_synced(calls: &[String], path: &str, changes: impl Fn(&str) -> bool) {
    let last_change = calls.iter().rposition(|call| changes(call)).expect(path);
    let is_sync = |call: &String| call.contains(" fsync(") && call.contains(&format!("{path}>"));
    assert!(calls[last_change..].iter().any(is_sync), "{path} is not synced after {}", calls[last_change]);
}

fn writes_to(path: &str) -> impl Fn(&str) -> bool {
    move |call| (call.contains(" write(") || call.contains(" pwrite64(")) && call.contains(path)
}

#[test]
#[ignore = "needs strace"]
fn a_graph_and_its_catalog_are_synced_before_the_load_succeeds() {
    let sandbox = Sandbox::with_world();
    let calls = calls_before_success(&sandbox, &format!("graph load world {GRAPH} --data new/data"));
    for file in ["/journal/db", "/journal/conf"] {
        assert_synced(&calls, &format!("/data{file}"), writes_to(&format!("/data{file}>")));
    }
    for folder in ["/new/data/journal", "/new/data", "/new"] {
        assert_synced(&calls, folder, writes_to("/data/journal/conf>"));
    }
    for folder in ["/data/graphs", "/new/data"] {
        assert_synced(&calls, folder, |call| call.contains(" rename") && call.contains(".gss"));
    }

    let calls = calls_before_success(&sandbox, &format!("graph load again {GRAPH} --data new/data"));
    assert_synced(&calls, "/data/journal", |call| {
        call.contains(" rename") && call.contains("data/journal/snap.")
    });
}

#[test]
#[ignore = "needs strace"]
fn a_job_too_large_for_the_log_is_synced_before_it_is_acknowledged() {
    let sandbox = Sandbox::with_world();
    for part in 0..1_500 {
        sandbox.write(&format!("parts/{part:0200}.csv"), "time,user,hashtags\n");
    }
    // With -D the coordinator stays this test's own child. Its worker is dead, so the jobs wait.
    let mut cluster =
        Cluster::start_under(&sandbox, &format!("{STRACE} -D -s 200"), "--data-root . --max-running 1");
    cluster.workers[0].kill();
    cluster.until_stuck(&cluster.detach("graph load world --follows server:follows.csv"));
    cluster.detach("extract --follows server:follows.csv --posts server:parts");

    // The queue logs this just before it replies.
    let calls = eventually("the submission in the trace", || {
        let calls = Vec::from_iter(sandbox.read("trace").lines().map(String::from));
        let end = calls.iter().position(|call| call.contains("submitted") && call.contains("extract"))?;
        Some(calls[..end].to_vec())
    });
    assert_synced(&calls, "/journal/db", writes_to("/journal/db>"));
    assert_synced(&calls, "/journal/blobs", writes_to("/journal/blobs/"));
    let blobs = sandbox.list("coordinator/journal/blobs");
    assert!(!blobs.is_empty());
    for blob in blobs {
        assert_synced(&calls, &format!("/blobs/{blob}"), writes_to(&format!("/blobs/{blob}>")));
    }
}
