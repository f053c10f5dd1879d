//! No command replaces its input, or a file that Groundswell did not write.

use std::fs;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox};

const FOREIGN: &str = "may be real data";
const INPUT: &str = "is an input";

/// Asserts that a command is refused for the sake of a file, and leaves it as it was.
#[track_caller]
fn assert_kept(sandbox: &Sandbox, arguments: &str, file: &str, cause: &str) {
    let before = sandbox.bytes(file);
    sandbox.refused(arguments, &[file.rsplit('/').next().unwrap(), cause]);
    assert!(sandbox.bytes(file) == before, "{file} has changed");
}

#[test]
fn made_up_data_replaces_only_made_up_data() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/posts.csv", "time,user,hashtags,repost_of,mentions\n");
    assert_kept(&sandbox, "synth --size tiny --out mine", "mine/posts.csv", FOREIGN);
    sandbox.ok("synth --size tiny --only follows --out mine");
    assert_kept(&sandbox, "synth --size tiny --out mine", "mine/posts.csv", FOREIGN);

    for flags in ["", "--seed 2 --only users", "--seed 3 --only posts", "--seed 4"] {
        sandbox.ok(&format!("synth --size tiny {flags} --out world"));
    }
    assert_eq!(sandbox.list("world"), ["MADE-UP.txt", "follows.csv", "posts.csv", "users.csv"]);
    sandbox.write("world/posts.csv", sandbox.read("world/posts.csv") + "1,2,mine,,\n");
    assert_kept(&sandbox, "demo --out world", "world/posts.csv", FOREIGN);

    sandbox.write("notes/MADE-UP.txt", "my notes");
    assert_kept(&sandbox, "synth --size tiny --out notes", "notes/MADE-UP.txt", FOREIGN);
}

#[test]
fn a_world_without_checksums_is_kept() {
    let sandbox = Sandbox::with_world();
    sandbox.write("MADE-UP.txt", sandbox.read("MADE-UP.txt").lines().next().unwrap());
    assert_kept(&sandbox, "synth --size tiny --only posts --out .", "posts.csv", FOREIGN);
}

#[test]
fn an_input_is_kept_however_it_is_named() {
    let sandbox = Sandbox::with_world();
    sandbox.write("features.csv", sandbox.read("posts.csv"));
    assert_kept(&sandbox, &format!("extract {GRAPH} --posts features.csv --out ."), "features.csv", INPUT);

    sandbox.features(&format!("{GRAPH} {POSTS}"));
    std::os::unix::fs::symlink("extracted/features.csv", sandbox.path("link.csv")).unwrap();
    for input in ["extracted/features.csv", "tmp/../extracted", "link.csv"] {
        let extract = format!("extract {GRAPH} {POSTS} --only-hashtags {input} --out extracted");
        assert_kept(&sandbox, &extract, "extracted/features.csv", INPUT);
    }
}

#[test]
fn every_result_is_replaced_by_a_rerun_and_no_other_file_of_its_name_is() {
    let sandbox = Sandbox::with_world();
    let run = format!("run {GRAPH} {POSTS} --only feature-sets --trees 10 --out out");
    let predict = format!("predict {GRAPH} --posts posts.csv --model out/model.gsm --out out");
    for command in [&run, &predict, &run, &predict] {
        sandbox.ok(command);
    }
    let mut results = sandbox.files("out");
    assert!(results.len() >= 12 && results.iter().all(|name| !name.starts_with('.')), "{results:?}");
    // One figure and one table stand for the others, each of which would take a whole run to refuse.
    results.retain(|name| !name.contains('/') || name.contains("/feature-sets."));
    for name in results {
        let file = format!("out/{name}");
        let ours = sandbox.bytes(&file);
        sandbox.write(&file, "mine");
        assert_kept(
            &sandbox,
            if ["predictions.csv", "history.csv"].contains(&&*name) { &predict } else { &run },
            &file,
            FOREIGN,
        );
        sandbox.write(&file, ours);
    }
}

#[test]
fn a_cluster_gets_no_job_whose_results_have_no_place_and_fetch_checks_too() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    sandbox.write("out/summary.json", r#"{"format_version": 1, "mine": true}"#);
    let extract = format!("extract {GRAPH} {POSTS}");
    assert_kept(&sandbox, &cluster.to(&format!("{extract} --out out")), "out/summary.json", FOREIGN);
    assert!(cluster.coordinator.events("submitted").is_empty());

    let job = cluster.detach(&extract);
    assert_kept(&sandbox, &cluster.to(&format!("fetch {job} --out out")), "out/summary.json", FOREIGN);
    assert_eq!(sandbox.list("out"), ["summary.json"]);
}

#[test]
fn a_state_folder_keeps_the_files_that_it_had() {
    let sandbox = Sandbox::with_world();
    sandbox.features(&format!("{GRAPH} {POSTS}"));
    sandbox.ok("train extracted --model paper --out .");
    let predict = format!("predict {GRAPH} --posts posts.csv --model model.gsm --out out --state state");
    for (file, cause) in [("state/arriving", FOREIGN), ("state/state.gsc", "not a Groundswell")] {
        sandbox.write(file, "mine");
        assert_kept(&sandbox, &predict, file, cause);
        fs::remove_file(sandbox.path(file)).unwrap();
    }
    sandbox.write("state/lock", "mine");
    sandbox.write("state/arriving", "GSWSTATE, cut short");
    sandbox.ok(&predict);
    assert_eq!(sandbox.read("state/lock"), "mine");
}

#[test]
fn features_with_a_column_of_the_users_are_kept() {
    let sandbox = Sandbox::with_world();
    let extract = format!("extract {GRAPH} {POSTS} --out out");
    sandbox.ok(&format!("{extract} --communities"));
    sandbox.ok(&extract);
    sandbox.write("out/features.csv", sandbox.read("out/features.csv").replace('\n', ",likes\n"));
    assert_kept(&sandbox, &extract, "out/features.csv", FOREIGN);
}
