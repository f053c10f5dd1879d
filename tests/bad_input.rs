//! Bad input gets its cause and the way out, status 2, and harms nothing.

use std::io::Write;
use std::process::Stdio;

use crate::common::{GRAPH, POSTS, Process, Sandbox, until};

/// Asserts that `extract` is refused in these words, leaving earlier results and no temporary file.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, words: &[&str]) {
    let earlier = "hashtag,posts,viral,adopters,edges";
    sandbox.write("out/features.csv", earlier);
    sandbox.refused(&format!("extract {arguments} --out out"), words);
    assert_eq!(
        (sandbox.list("out"), sandbox.read("out/features.csv")),
        (vec!["features.csv".into()], earlier.into())
    );
    assert!(sandbox.list("tmp").is_empty());
}

#[test]
fn a_users_file_that_names_users_another_way_is_refused() {
    let sandbox = Sandbox::with_world();
    sandbox.write("users.csv", sandbox.read("users.csv").trim_end().replace('\n', "\nhandle"));
    let extract =
        "extract --follows follows.csv --users users.csv --posts posts.csv --predict-at 10 --out out";
    sandbox.refused(extract, &["all users of the users file are missing"]);
}

#[test]
fn a_malformed_row_is_named_or_skipped() {
    let sandbox = Sandbox::with_world();
    let (clean, posts) = (sandbox.features(&format!("{GRAPH} {POSTS}")), sandbox.read("posts.csv"));
    sandbox.write("posts.csv", format!("{posts}soon,1,tag,,\n"));
    let line = (posts.lines().count() + 1).to_string();
    assert_refused(&sandbox, &format!("{GRAPH} {POSTS}"), &["posts.csv", &line, "soon", "--skip-bad-rows"]);
    assert_eq!(sandbox.features(&format!("{GRAPH} {POSTS} --skip-bad-rows")), clean);
    assert_eq!(sandbox.json("extracted/summary.json")["posts"]["bad_rows"], 1);
}

#[test]
fn a_missing_column_or_file_is_named() {
    let sandbox = Sandbox::with_world();
    sandbox.write("timeless.csv", "user,hashtags\n1,tag\n");
    assert_refused(&sandbox, &format!("{GRAPH} --posts timeless.csv"), &["timeless.csv", "time", "--column"]);
    assert_refused(&sandbox, &format!("{GRAPH} --posts absent.csv"), &["absent.csv"]);
}

#[test]
fn with_no_hashtag_reaching_n_the_suggested_thresholds_work() {
    let sandbox = Sandbox::with_world();
    let too_high = format!("{GRAPH} --posts posts.csv --predict-at 90000");
    assert_refused(&sandbox, &too_high, &["no hashtag reaches n = 90,000", "would suit"]);
    let message = sandbox.run(&format!("extract {too_high} --out out")).stderr;
    let suggested = &message[message.find("--predict-at").unwrap()..message.find("would suit").unwrap()];
    sandbox
        .ok(&format!("run {GRAPH} --posts posts.csv {suggested} --only feature-sets --trees 10 --out out"));
}

#[test]
fn authors_who_are_all_missing_from_the_graph_are_refused() {
    let sandbox = Sandbox::with_world();
    sandbox.write("follows.csv", "follower,followee\nalice,bob\n");
    assert_refused(&sandbox, &format!("{GRAPH} {POSTS}"), &["missing from the graph", "same way"]);
}

#[test]
fn with_too_few_viral_rows_run_still_keeps_the_features() {
    let sandbox = Sandbox::with_world();
    let earlier = r#"{"format_version": 1}"#;
    sandbox.write("out/metrics.json", earlier);
    sandbox.refused(
        &format!(
            "run {GRAPH} --posts posts.csv --predict-at 20 --viral-at 99999 --model forecaster --out out"
        ),
        &["viral", "--viral-at"],
    );
    assert!(sandbox.table("out/features.csv").rows.len() > 20);
    assert_eq!(sandbox.read("out/metrics.json"), earlier);
}

#[test]
fn train_falls_back_only_for_a_lone_csv_or_too_few_outcomes() {
    let sandbox = Sandbox::with_world();
    let features = sandbox.features(&format!("{GRAPH} {POSTS} --horizon 1d"));
    assert!(sandbox.ok("train extracted --out good").contains("Trained a forecaster"));
    let rows = Vec::from_iter(features.lines().map(|line| Vec::from_iter(line.split(','))));
    for name in ["pace", "reach_16", "reached_at"] {
        let column = rows[0].iter().position(|it| *it == name).unwrap();
        for is_removed in [false, true] {
            let mut rows = rows.clone();
            rows[1..].iter_mut().for_each(|row| row[column] = "");
            if is_removed {
                rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
            sandbox.write(
                "extracted/features.csv",
                String::from_iter(rows.iter().map(|it| it.join(",") + "\n")),
            );
            sandbox.refused("train extracted --out bad", &[name]);
            assert!(!sandbox.path("bad").exists());
        }
    }

    sandbox.write("lone/features.csv", features);
    assert!(sandbox.ok("train lone --out out").contains("It is not the forecaster: a lone CSV"));
    sandbox.ok(&format!("extract {GRAPH} {POSTS} --horizon 50w --out few"));
    assert!(sandbox.ok("train few --out out").contains("too few to train a forecaster"));
}

#[test]
fn settings_past_their_limits_are_refused() {
    let sandbox = Sandbox::with_world();
    for flag in [
        "--predict-at 0",
        "--predict-at 100001",
        "--viral-top 100%",
        "--viral-top NaN",
        "--horizon 0",
        "--sweep 0",
    ] {
        assert_refused(
            &sandbox,
            &format!("{GRAPH} --posts posts.csv {flag}"),
            &[flag.split(' ').next().unwrap()],
        );
    }
    sandbox.refused(&format!("extract {GRAPH} {POSTS} --out posts.csv"), &["cannot write to posts.csv"]);
}

#[test]
fn ctrl_c_removes_the_temporary_files() {
    let sandbox = Sandbox::with_world();
    let mut command = sandbox.command(&format!("extract {GRAPH} --posts - --out out"));
    let mut process =
        Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    // More than a pipe holds, so that once this returns the graph is stored and posts are being read.
    let mut endless = process.stdin.take().unwrap();
    endless.write_all(sandbox.read("posts.csv").as_bytes()).unwrap();
    until("temporary files", || !sandbox.list("tmp").is_empty());
    process.signal("INT");
    process.output().assert_failed(130, &["interrupted"]);
    assert!(sandbox.list("tmp").is_empty() && !sandbox.path("out").exists());
}
