//! Inputs and results in buckets, against the real S3 server that `deploy/test/with-s3.sh` starts.

use std::process::Command;

use crate::common::{Cluster, GRAPH, POSTS, Ran, Sandbox, split_rows};

const THRESHOLDS: &str = "--predict-at 20 --viral-at 80";

fn endpoint() -> String {
    std::env::var("GROUNDSWELL_TEST_S3").expect("run under deploy/test/with-s3.sh")
}

/// A launcher that gives the binary the server's endpoint and keys.
fn with_keys() -> String {
    format!("env AWS_ENDPOINT_URL={} AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test-secret", endpoint())
}

fn run_with_keys(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.run_under(&with_keys(), arguments)
}

/// Asks through another S3 client than ours. An object that does not exist gives `None`.
fn curl(key: &str, flags: &[&str]) -> Option<String> {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--fail", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "test:test-secret"]);
    curl.args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", &format!("{}/{key}", endpoint())]);
    let ran = Ran::from(curl.args(flags).output().expect("curl is installed"));
    (ran.status == Some(0)).then_some(ran.stdout)
}

fn get(key: &str) -> Option<String> {
    curl(key, &[])
}

fn put(sandbox: &Sandbox, file: &str, key: &str) {
    curl(key, &["--upload-file", &sandbox.path(file).to_string_lossy()]).expect("an upload");
}

/// Puts the world in a folder, with its posts in two parts, and returns the arguments that extract it.
fn world_in(sandbox: &Sandbox, folder: &str) -> String {
    for (index, posts) in split_rows(&sandbox.read("posts.csv"), 2).iter().enumerate() {
        sandbox.write(&format!("part-{index}.csv"), posts);
    }
    for (file, below) in
        [("follows.csv", ""), ("users.csv", ""), ("part-1.csv", "posts/"), ("part-0.csv", "posts/")]
    {
        put(sandbox, file, &format!("{folder}/{below}{file}"));
    }
    let at = format!("s3://{folder}");
    format!("--follows {at}/follows.csv --users {at}/users.csv --posts {at}/posts/ {THRESHOLDS}")
}

#[test]
#[ignore = "needs an S3 server"]
fn an_embedded_job_goes_from_bucket_to_bucket() {
    let sandbox = Sandbox::with_world();
    let world = world_in(&sandbox, "allowed/embedded");
    let ran = run_with_keys(&sandbox, &format!("extract {world} --out s3://allowed/embedded/out"));
    assert!(ran.stdout.contains("to s3://allowed/embedded/out"), "{ran:?}");
    assert_eq!(get("allowed/embedded/out/features.csv"), Some(sandbox.features(&format!("{GRAPH} {POSTS}"))));
    assert_eq!(get("allowed/embedded/out/_SUCCESS"), Some(sandbox.list("extracted").join("\n") + "\n"));
    assert_eq!(get("allowed/embedded/out/_UNFINISHED"), None);

    let study = "--only feature-sets --trees 10";
    run_with_keys(&sandbox, &format!("evaluate s3://allowed/embedded/out {study} --out from-bucket"))
        .succeeded();
    sandbox.ok(&format!("evaluate extracted {study} --out from-disk"));
    assert_eq!(sandbox.read("from-bucket/metrics.json"), sandbox.read("from-disk/metrics.json"));

    for _ in 0..2 {
        run_with_keys(&sandbox, &format!("evaluate extracted {study} --out s3://allowed/embedded/study"))
            .succeeded();
    }
    let listed = get("allowed/embedded/study/_SUCCESS").unwrap();
    for path in sandbox.files("from-disk") {
        assert_eq!(
            get(&format!("allowed/embedded/study/{path}")),
            Some(sandbox.read(&format!("from-disk/{path}")))
        );
        assert!(listed.lines().any(|line| line == path), "{path}");
    }
}

#[test]
#[ignore = "needs an S3 server"]
fn a_run_that_fails_halfway_leaves_its_features_marked_unfinished() {
    let sandbox = Sandbox::with_world();
    let nothing_viral = format!("run {GRAPH} --posts posts.csv --predict-at 20 --viral-at 9000");
    let ran = run_with_keys(&sandbox, &format!("{nothing_viral} --out s3://allowed/halfway"));
    ran.assert_failed(2, &["viral", "_UNFINISHED"]);
    assert!(get("allowed/halfway/features.csv").is_some() && get("allowed/halfway/_UNFINISHED").is_some());
    assert_eq!(get("allowed/halfway/_SUCCESS"), None);
    run_with_keys(&sandbox, "train s3://allowed/halfway --out model").assert_failed(2, &["unfinished"]);
}

#[test]
#[ignore = "needs an S3 server"]
fn wrong_addresses_and_bad_rows_are_bad_input() {
    let sandbox = Sandbox::with_world();
    sandbox.write("bad.csv", "time,user,hashtags\n1740787200,1,a\nnoon,2,b\n");
    put(&sandbox, "bad.csv", "allowed/wrong/bad.csv");
    for (arguments, words) in [
        ("--posts s3://allowed/wrong/bad.csv --out out", ["s3://allowed/wrong/bad.csv", "3"]),
        ("--posts s3://allowed/wrong/none --out out", ["s3://allowed/wrong/none", "no files"]),
        ("--posts s3://no-such-bucket/posts --out out", ["no-such-bucket", "does not exist"]),
    ] {
        run_with_keys(&sandbox, &format!("extract {GRAPH} {arguments}")).assert_failed(2, &words);
    }
}

#[test]
#[ignore = "needs an S3 server"]
fn a_cluster_lends_its_keys_for_the_allowed_folders_only() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start_under(&sandbox, &with_keys(), "--allow-bucket allowed/cluster");
    let world = world_in(&sandbox, "allowed/cluster");
    let job = cluster.detach(&format!("extract {world} --out s3://allowed/cluster/out"));
    assert_eq!(cluster.features_of(&job), sandbox.features(&format!("{GRAPH} {POSTS}")));
    assert_eq!(get("allowed/cluster/out/features.csv"), Some(cluster.features_of(&job)));

    for folder in ["other/cluster", "allowed/cluster2"] {
        let elsewhere = world_in(&sandbox, folder);
        cluster.run(&format!("extract {elsewhere} --out out")).assert_failed(2, &["--allow-bucket"]);
        cluster.run(&format!("extract {world} --out s3://{folder}")).assert_failed(2, &["--allow-bucket"]);
        assert_eq!(get(&format!("{folder}/features.csv")), None);
    }
    let to = |folder| {
        cluster.run(&format!("extract {world} --request-id one --out s3://allowed/cluster/{folder}"))
    };
    to("first").succeeded();
    to("second").assert_failed(2, &["request id"]);
    assert!(!cluster.coordinator.log().contains("test-secret"));
}

#[test]
#[ignore = "needs an S3 server"]
fn a_resumed_job_publishes_unless_its_input_has_changed() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start_under(&sandbox, &with_keys(), "--allow-bucket allowed --max-running 1");
    cluster.workers[0].kill();
    let [kept, changed] = ["allowed/kept", "allowed/changed"].map(|folder| {
        cluster.detach(&format!("extract {} --out s3://{folder}/out", world_in(&sandbox, folder)))
    });
    cluster.until_stuck(&kept);
    cluster.coordinator.kill();
    put(&sandbox, "part-0.csv", "allowed/changed/posts/part-1.csv");
    cluster.workers[0].restart();
    cluster.coordinator.restart();

    assert_eq!(cluster.features_of(&kept), sandbox.features(&format!("{GRAPH} {POSTS}")));
    assert_eq!(get("allowed/kept/out/features.csv"), Some(cluster.features_of(&kept)));
    cluster.run(&format!("fetch {changed} --out out")).assert_failed(2, &["part-1.csv has changed"]);
    assert_eq!(get("allowed/changed/out/features.csv"), None);
}

#[test]
#[ignore = "needs an S3 server"]
fn only_earlier_results_are_replaced_in_a_bucket() {
    let sandbox = Sandbox::with_world();
    let extract = |flags: &str| run_with_keys(&sandbox, &format!("extract {GRAPH} {POSTS} {flags}"));
    for _ in 0..2 {
        extract("--out s3://allowed/rerun").succeeded();
    }
    for _ in 0..2 {
        run_with_keys(&sandbox, "train s3://allowed/rerun --out s3://allowed/rerun").succeeded();
    }
    extract("--only-hashtags s3://allowed/rerun/features.csv --out s3://allowed/rerun")
        .assert_failed(2, &["features.csv is an input"]);

    sandbox.write("empty", "");
    let features = get("allowed/rerun/features.csv").unwrap();
    sandbox.write("added.csv", features.replace('\n', ",mine\n"));
    for (file, name) in [("users.csv", "features.csv"), ("added.csv", "features.csv"), ("empty", "_SUCCESS")]
    {
        let folder = format!("allowed/theirs/{file}");
        put(&sandbox, file, &format!("{folder}/{name}"));
        extract(&format!("--out s3://{folder}")).assert_failed(2, &[name, "may be real data"]);
        assert_eq!(get(&format!("{folder}/{name}")), Some(sandbox.read(file)));
        assert_eq!(get(&format!("{folder}/summary.json")), None);
    }
}

#[test]
fn commands_that_are_no_jobs_do_not_take_a_bucket_for_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.refused("synth --size tiny --out s3://allowed/world", &["local --out"]);
    assert_eq!(sandbox.list("."), ["tmp"]);
}

#[test]
#[ignore = "needs an S3 server"]
fn predictions_go_to_a_bucket_while_the_state_stays_on_the_client() {
    let sandbox = Sandbox::with_world();
    sandbox.features(&format!("{GRAPH} {POSTS}"));
    run_with_keys(&sandbox, "train extracted --model paper --out s3://allowed/model").succeeded();
    let predict = format!("predict {GRAPH} --posts posts.csv --model s3://allowed/model/model.gsm --all");
    run_with_keys(&sandbox, &format!("{predict} --state state --out s3://allowed/predicted")).succeeded();
    assert_eq!(get("allowed/predicted/_SUCCESS").unwrap(), "predictions.csv\n");
    assert!(sandbox.path("state/state.gsc").exists());
    run_with_keys(&sandbox, &format!("{predict} --state s3://allowed/state --out out"))
        .assert_failed(2, &["--state"]);
}

#[test]
#[ignore = "needs an S3 server"]
fn a_backup_goes_to_a_bucket_with_the_keys_of_its_command_and_the_newest_is_restored() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    let back_up = |folder: &str| run_with_keys(&sandbox, &cluster.to(&format!("backup --out {folder}")));
    for (graph, folder) in [("first", ""), ("second", ""), ("third", "/of-another")] {
        cluster.ok(&format!("graph load {graph} {GRAPH}"));
        back_up(&format!("s3://other/backups{folder}")).succeeded();
    }
    cluster.run("backup --out s3://other/backups").assert_failed(2, &["no keys"]);

    let restored = run_with_keys(&sandbox, "restore s3://other/backups --data restored");
    assert!(restored.stdout.contains("2 graphs"), "{restored:?}");
    let features = |graph: &str| sandbox.features(&format!("{graph} {POSTS}"));
    assert!(features("--graph second --data restored") == features(GRAPH));
}
