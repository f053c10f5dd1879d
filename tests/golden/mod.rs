//! Stored data that earlier releases wrote opens whole, and gives the numbers that it gave then.

use groundswell_core::Key;
use groundswell_core::envelope::{Format, HEADER_BYTES};
use groundswell_proto::journal::JobRecord;
use prost::Message;

use crate::common::{Cluster, GRAPH, Sandbox, golden, until};

const FINGERPRINT: &str = "3080e12904bb96cbf5b696199616d477";
const ENDED_JOB: &str = "01a2e0a24561";
const UNFINISHED_JOB: &str = "01a2e0a249ca";

#[track_caller]
fn assert_same_probabilities(sandbox: &Sandbox, expected: &str) {
    let [got, expected] = ["out/predictions.csv", expected].map(|name| sandbox.table(name));
    assert!(got.rows.keys().eq(expected.rows.keys()) && got.rows.len() >= 10);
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
fn a_graph_keeps_its_record_keys_and_its_earlier_version() {
    let sandbox = golden("v2-graphs");
    let output = sandbox.ok("graph update sky --follows unfollows.jsonl --data graphs");
    assert!(
        output.contains("3 users, 2 edges; it had 4 users, 4 edges") && !output.contains("Warning"),
        "{output}"
    );
    for version in ["version 2: 4 users, 4 edges", "version 1: 3 users, 2 edges"] {
        assert!(sandbox.ok("graph rollback sky --data graphs").contains(version));
    }
    sandbox.ok("graph update sky --follows follows.jsonl --data graphs");

    let sandbox = golden("v2-graphs");
    let files =
        sandbox.list("graphs/graphs").into_iter().map(|graph| format!("graphs/graphs/{graph}/records.gsr"));
    files.for_each(|file| set_version(&sandbox, &file, 99));
    let ran = sandbox.run("graph update sky --follows unfollows.jsonl --data graphs");
    ran.assert_failed(1, &["this table of record keys has format version 99"]);
}

/// Changes one value in the golden journal.
fn edit_journal(sandbox: &Sandbox, key: &str, edit: impl FnOnce(&[u8]) -> Vec<u8>) {
    let journal = sled::Config::new().path(sandbox.path("coordinator/journal")).flush_every_ms(None);
    let journal = journal.open().unwrap();
    journal.insert(key, edit(&journal.get(key).unwrap().unwrap())).unwrap();
    journal.flush().unwrap();
    drop(journal);
    // sled's threads let go of its lock a little later.
    let file = std::fs::File::open(sandbox.path("coordinator/journal/db")).unwrap();
    until("the journal to be closed", || file.try_lock().is_ok());
    file.unlock().unwrap();
}

/// The golden files, as if the release had planned these stages for the unfinished job.
fn with_stages(stages: &[&str]) -> Sandbox {
    let sandbox = golden("v1");
    edit_journal(&sandbox, &format!("job/{UNFINISHED_JOB}"), |record| {
        let mut record = JobRecord::decode(record).unwrap();
        let job = record.job.as_mut().unwrap();
        job.stages.truncate(job.stages_done as usize);
        job.stages.extend(stages.iter().map(ToString::to_string));
        record.encode_to_vec()
    });
    sandbox
}

#[test]
fn a_job_resumes_with_the_stages_that_were_journalled() {
    let fetch = format!("fetch {UNFINISHED_JOB} --out out");
    let sandbox = with_stages(&["features", "model"]);
    Cluster::start(&sandbox, 1, "--keep-jobs 5000w").ok(&fetch);
    assert!(sandbox.path("out/model.gsm").exists() && !sandbox.path("out/report.html").exists());

    let sandbox = with_stages(&["features", "polishing"]);
    let ran = Cluster::start(&sandbox, 1, "--keep-jobs 5000w").run(&fetch);
    ran.assert_failed(1, &["no stage called \"polishing\""]);
}

/// Gives a file another format version, and the checksum that goes with it.
fn set_version(sandbox: &Sandbox, name: &str, version: u64) {
    let file = sandbox.bytes(name);
    let format = Format { name: "", magic: *file.first_chunk().unwrap(), version };
    let body = &file[HEADER_BYTES..file.len() - size_of::<u64>()];
    format.write(std::fs::File::create(sandbox.path(name)).unwrap(), &[body]).unwrap();
}

#[test]
fn an_unknown_version_of_any_stored_format_is_refused_by_name() {
    let extract = "extract --graph world --posts posts.csv --predict-at 10 --viral-at 40 --out out";
    for version in [0, 99] {
        let refusal = |name: &str| format!("this {name} has format version {version}");
        for (file, name) in [("users.gsu", "table of users"), ("000.gss", "shard")] {
            let sandbox = golden("v1");
            set_version(&sandbox, &format!("coordinator/graphs/{FINGERPRINT}/{file}"), version);
            let ran = sandbox.run(&format!("{extract} --data coordinator"));
            ran.assert_failed(1, &[&refusal(name)]);
        }

        let sandbox = golden("v1");
        set_version(&sandbox, "extracted/series.bin", version);
        sandbox.refused("train extracted --out out", &["extracted/series.bin", &refusal("series file")]);

        let mut summary = sandbox.json("extracted/summary.json");
        summary["format_version"] = version.into();
        sandbox.write("extracted/summary.json", summary.to_string());
        sandbox.refused("train extracted --out out", &["extracted/summary.json", &refusal("summary")]);

        edit_journal(&sandbox, "format", |_| version.to_string().into());
        sandbox.refused(&format!("{extract} --data coordinator"), &[&refusal("journal")]);
    }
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
fn a_rerun_replaces_the_results_of_an_earlier_release() {
    let sandbox = golden("v1");
    for (from, to) in [("paper.gsm", "model.gsm"), ("expected/paper.csv", "predictions.csv")] {
        std::fs::copy(sandbox.path(from), sandbox.path(&format!("extracted/{to}"))).unwrap();
    }
    sandbox.features(&format!("{GRAPH} --posts posts.csv --predict-at 10 --viral-at 40"));
    sandbox.ok("train extracted --model paper --out extracted");
    sandbox.ok(&format!("predict {GRAPH} --posts posts.csv --model paper.gsm --out extracted"));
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

#[test]
fn a_stored_graph_and_a_state_keep_telling_ids_apart_by_letter_case() {
    let sandbox = golden("v1");
    sandbox.write("capitals.csv", "time,user,hashtags\n1741899300,U1,a\n1741899301,u1,a\n");
    let output = sandbox.ok("inspect capitals.csv --graph world --data coordinator");
    assert!(output.contains("2, of whom 1 are missing"), "{output}");

    // Only while case is kept are these two users, who then have no second geography.
    sandbox.write("users.csv", sandbox.read("users.csv") + "Ann,North\nann,South\n");
    let predict = format!("predict {GRAPH} --posts posts.csv --model paper.gsm --out out --state");
    for (state, is_merged) in [("state", false), ("state", false), ("new", true), ("new", true)] {
        assert_eq!(
            sandbox.ok(&format!("{predict} {state}")).contains("different geographies"),
            is_merged,
            "{state}"
        );
    }
}

#[test]
fn a_trend_model_gives_the_same_forecasts_and_a_trend_state_carries_on() {
    let sandbox = golden("v2");
    let predict = format!("predict {GRAPH} --posts posts.csv --out out");
    for state in ["", "--state trend-state"] {
        sandbox.ok(&format!("{predict} --model trend.gsm {state}"));
        let expected = sandbox.table("expected/trend.csv").rows;
        sandbox.table("out/predictions.csv").assert_begins_with(&expected, state);
    }
}

#[test]
fn a_trend_state_keeps_its_settings_and_what_it_learned() {
    let sandbox = golden("v2");
    sandbox.write("none.csv", "time,user,hashtags\n");
    let output = sandbox.ok(&format!("predict {GRAPH} --posts none.csv --state trend-state --out out"));
    assert!(output.contains("n 4, M 12, horizon 1 day") && output.contains("learned from"), "{output}");
    assert!(output.contains("924 being counted") && output.contains("6 with 4 authors"), "{output}");
}

#[test]
fn a_state_keeps_the_posts_that_it_held() {
    let sandbox = golden("v2");
    let output = sandbox.ok(&format!(
        "predict {GRAPH} --posts posts.csv --model paper.gsm --state paper-state --all --out out"
    ));
    assert!(
        output.contains("3,000 left out as counted before") && !output.contains("4,000 counted"),
        "{output}"
    );
    assert_same_probabilities(&sandbox, "expected/paper.csv");
}
