//! The commands of a study, from `inspect` to `train`.

mod narrowing;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox};

#[test]
fn the_demo_says_that_it_is_made_up_and_learns_something() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("demo");
    assert!(ran.status == Some(0) && !ran.stderr.contains("WARN"), "{}", ran.stderr);
    let said = ran.stdout;
    assert!(said.contains("made up") && said.contains("E+N+G+C"), "{said}");
    for name in ["follows.csv", "users.csv", "posts.csv", "features.csv", "report.html", "model.gsm"] {
        assert!(sandbox.list("groundswell-demo").contains(&name.into()), "{name}");
    }
    let metrics = sandbox.json("groundswell-demo/metrics.json");
    let auc = |set: &str| metrics["feature_sets"][set]["auc"].as_f64().unwrap();
    assert!(auc("E+N+G+C") > 1.5 * auc("Random"));
}

#[test]
fn run_is_extract_evaluate_and_train_wherever_they_run() {
    let (sandbox, study) = (Sandbox::with_world(), "--trees 20 --folds 3");
    let extract = format!("{GRAPH} {POSTS} --sweep 10,20,30");
    sandbox.ok(&format!("run --model forecaster {extract} {study} --out together"));
    let cluster = Cluster::start(&sandbox, 2, "");
    let job = cluster.detach(&format!("extract {extract}"));
    cluster.ok(&format!("fetch {job} --out apart"));

    let same =
        |name: &str| sandbox.bytes(&format!("together/{name}")) == sandbox.bytes(&format!("apart/{name}"));
    for features in [
        "apart".into(),
        cluster.to("apart/features.csv"),
        cluster.to(&format!("job:{job}")),
        cluster.to("server:apart"),
    ] {
        sandbox.ok(&format!("evaluate {features} {study} --out apart"));
        sandbox.ok(&format!("train {features} --out apart"));
        assert!(sandbox.files("together").iter().all(|name| same(name)), "{features}");
    }
    assert!(sandbox.read("apart/figures/feature-sets.svg").starts_with("<svg"));

    let said = sandbox.ok("evaluate apart --only data --out apart");
    assert!(said.contains("not part of this report: figures/"), "{said}");
}

#[test]
fn a_column_added_to_the_features_is_studied_and_left_out_of_a_model() {
    let sandbox = Sandbox::with_world();
    let features = sandbox.features(&format!("{GRAPH} {POSTS}"));
    let with_size =
        |line: &str| format!("{},{line}\n", line.split(',').nth(1).unwrap().replace("posts", "Likes"));
    sandbox.write("extracted/features.csv", String::from_iter(features.lines().map(with_size)));

    let said =
        sandbox.ok("evaluate extracted --only feature-sets --trees 10 --folds 3 --repeats 2 --out out");
    assert!(said.contains("E+N+G+C+U") && said.contains("\"likes\" seems to give the answer away"), "{said}");
    assert_eq!(sandbox.read("out/out-of-fold.csv").lines().count(), 2 * features.lines().count() - 1);
    let said = sandbox.ok("train extracted --out out");
    assert!(said.contains("leaves out what `predict` could not compute: your column \"likes\""), "{said}");
}

#[test]
fn a_folder_keeps_named_graphs_without_a_cluster() {
    let sandbox = Sandbox::with_world();
    sandbox.ok(&format!("graph load world {GRAPH} --data kept"));
    assert!(sandbox.ok("graph list --data kept").contains("world"));
    assert!(
        sandbox.features(&format!("--graph world --data kept {POSTS}"))
            == sandbox.features(&format!("{GRAPH} {POSTS}"))
    );
    sandbox.ok("graph delete world --data kept");
    assert!(sandbox.list("kept/graphs").is_empty());
    sandbox.refused(
        &format!("extract --graph world --data kept {POSTS} --out out"),
        &["no graph is called \"world\""],
    );
}

#[test]
fn inspect_counts_what_extract_would() {
    let sandbox = Sandbox::with_world();
    let (told, extracted) = (
        sandbox.ok("inspect posts.csv follows.csv users.csv"),
        sandbox.ok(&format!("extract {GRAPH} {POSTS} --out out")),
    );
    for line in extracted.lines().take_while(|line| !line.starts_with("Hashtags")) {
        assert!(told.contains(line), "{line}\n{told}");
    }
    assert!(told.contains("posts.csv: posts, as csv") && told.contains("--predict-at"), "{told}");
}
