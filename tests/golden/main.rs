//! Stored data that earlier releases wrote opens whole, and gives the numbers that it gave then.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use common::{Cluster, GRAPH, Sandbox};
use groundswell_core::Key;

const FINGERPRINT: &str = "3080e12904bb96cbf5b696199616d477";
const ENDED_JOB: &str = "01a2e0a24561";
const UNFINISHED_JOB: &str = "01a2e0a249ca";

/// A sandbox with a copy of one folder of golden files.
fn golden(version: &str) -> Sandbox {
    fn copy(from: &Path, sandbox: &Sandbox, to: &str) {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{to}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                copy(&entry.path(), sandbox, &name);
            } else {
                sandbox.write(&name, std::fs::read(entry.path()).unwrap());
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(version), &sandbox, ".");
    sandbox
}

#[track_caller]
fn assert_same_probabilities(sandbox: &Sandbox, expected: &str) {
    let [got, expected] = ["out/predictions.csv", expected].map(|name| sandbox.table(name));
    assert!(got.rows.keys().eq(expected.rows.keys()) && got.rows.len() > 40);
    for hashtag in expected.rows.keys() {
        assert_eq!(got.cell(hashtag, "posts"), expected.cell(hashtag, "posts"), "{hashtag}");
        let error = got.cell(hashtag, "probability") - expected.cell(hashtag, "probability");
        assert!(error.abs() < 1e-12, "{hashtag} is off by {error}");
    }
}

#[test]
fn the_id_digest_and_the_partition_hash_are_pinned() {
    let Key { low, high } = Key::text(b"did:plc:groundswell");
    assert_eq!((low, high), (0x2d6e_42e3_ee58_0574, 0x70d8_9cb1));
    assert_eq!(Key { low, high }.stable_hash(), 0x6dc6_e7cb_b3ec_582f);
    assert_eq!(Key::number(1_234_567_890).stable_hash(), 0x35df_cfd9_d03d_1e04);
}

#[test]
fn a_journal_keeps_its_ended_job_and_its_graph_and_resumes_the_other_job() {
    let sandbox = golden("v1");
    let cluster = Cluster::start(&sandbox, 2, "--keep-jobs 5000w");
    assert!(cluster.job(ENDED_JOB)["output"].as_str().unwrap().contains("300 users, 1,671 edges"));
    assert_eq!(cluster.status()["graphs"][0]["fingerprint"], FINGERPRINT);

    let expected = sandbox.table("extracted/features.csv").rows;
    let output = cluster.ok(&format!("fetch {UNFINISHED_JOB} --out resumed"));
    assert!(output.contains("Trained a forecaster on 42 hashtags"), "{output}");
    sandbox.table("resumed/features.csv").assert_begins_with(&expected, "the resumed job");

    cluster
        .ok("extract --graph world --posts posts.csv --predict-at 10 --viral-at 40 --horizon 3d --out again");
    sandbox.table("again/features.csv").assert_begins_with(&expected, "the stored graph");
}

#[test]
fn series_give_the_same_conductance_curves() {
    let sandbox = golden("v1");
    sandbox.ok("evaluate extracted --only conductance --out out");
    let curves = |json: &serde_json::Value| {
        let points = ["viral", "others"].map(|kind| json[kind].as_array().unwrap().clone()).concat();
        Vec::from_iter(points.iter().map(|point| point["median"].as_f64().unwrap()))
    };
    let expected = curves(&sandbox.json("expected/conductance.json"));
    assert_eq!(curves(&sandbox.json("out/metrics.json")["conductance"]), expected);
}

#[test]
fn both_kinds_of_model_give_the_same_probabilities() {
    let sandbox = golden("v1");
    for kind in ["forecaster", "paper"] {
        sandbox.ok(&format!("predict {GRAPH} --posts posts.csv --model {kind}.gsm --all --out out"));
        assert_same_probabilities(&sandbox, &format!("expected/{kind}.csv"));
    }
}

#[test]
fn a_state_carries_on_with_its_counts_forecasts_geographies_and_originals() {
    let sandbox = golden("v1");
    let predict =
        format!("predict {GRAPH} --posts posts.csv reposts.jsonl --model paper.gsm --state state --all");
    for posts in ["4,005 counted, 3,000 left out as counted before", " 0 counted"] {
        let output = sandbox.ok(&format!("{predict} --out out"));
        assert!(output.contains(posts), "{output}");
        assert_same_probabilities(&sandbox, "expected/resumed.csv");
    }
}
