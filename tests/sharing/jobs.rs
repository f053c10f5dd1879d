//! A small job beside one that never ends, and inputs that change once they have been read.

use super::s3::S3;
use crate::common::{Cluster, GRAPH, POSTS, Sandbox, until};

#[track_caller]
fn assert_small_job_ends_beside(cluster: &Cluster, endless: &str) {
    let small = cluster.detach(&format!("extract {GRAPH} {POSTS}"));
    until("the small job to end", || cluster.job(&small)["state"] == "JOB_STATE_SUCCEEDED");
    assert_eq!(cluster.job(endless)["state"], "JOB_STATE_RUNNING");
}

#[test]
fn a_small_job_ends_beside_one_whose_threads_all_wait_for_input() {
    let (sandbox, s3) = (Sandbox::with_world(), S3::start());
    s3.put("follows/a.csv", "follower,followee\n");
    s3.put("follows/b.csv", "follower,followee\n");
    s3.state().stalls = true;
    let cluster = Cluster::start_under(&sandbox, &s3.launcher(), "--allow-bucket bucket --threads 2");
    let stalled = cluster.detach("graph load stalled --follows s3://bucket/follows");
    until("a read for each thread", || s3.state().stalled.len() >= 2);
    assert_small_job_ends_beside(&cluster, &stalled);
}

#[test]
fn a_small_job_ends_beside_a_study_that_would_compute_for_hours() {
    let sandbox = Sandbox::with_world();
    sandbox.ok(&format!("extract {GRAPH} --posts posts.csv --predict-at 2 --viral-at 4 --out out"));
    let cluster = Cluster::start(&sandbox, 1, "--threads 2");
    let study = cluster.detach("evaluate out --trees 2000 --folds 100 --undersample none");
    until("forests to grow", || cluster.job(&study)["progress"]["total"].is_u64());
    assert_small_job_ends_beside(&cluster, &study);
}

#[test]
fn inputs_may_change_once_they_have_been_read() {
    let sandbox = Sandbox::with_world();
    let expected = sandbox.features(&format!("{GRAPH} {POSTS}"));
    let mut cluster = Cluster::start(&sandbox, 1, "");
    cluster.workers[0].kill();
    let inputs = format!("{GRAPH} {POSTS}");
    let inputs = inputs.replace("posts.csv", "server:posts.csv").replace("follows.csv", "server:follows.csv");
    let job = cluster.detach(&format!("run {inputs} --model paper --only feature-sets --trees 10"));
    cluster.until_stuck(&job);
    for name in ["posts.csv", "follows.csv"] {
        sandbox.write(name, sandbox.read(name) + "half a li");
    }
    cluster.workers[0].restart();
    assert!(cluster.features_of(&job) == expected);
    assert!(sandbox.path("fetched/model.gsm").exists());
}
