//! What each verb does with and without a trend model.

use std::fs::File;

use super::world::{SETTINGS, TREND_MODEL, trained};
use crate::common::{GRAPH, POSTS, Ran, Sandbox, alerts, shared};
use crate::forecast::{MODEL, Posts, predictions, train};

#[test]
fn predict_needs_only_posts_and_its_rows_hold_together() {
    let sandbox = Sandbox::with_world();
    let output = sandbox.ok("predict --posts posts.csv --every 12h --out out");
    assert!(output.contains("horizon 1 day (n, M, horizon chosen from the data)"), "{output}");
    sandbox.ok("predict --posts posts.csv --all --out all");
    assert_eq!(sandbox.read("all/predictions.csv"), sandbox.read("out/predictions.csv"));
    assert!(predictions(&sandbox, "out").is_sorted_by_key(|row| -row["probability"].as_f64().unwrap()));

    let history = sandbox.rows("out/history.csv");
    let learned = Vec::from_iter(history.iter().filter(|row| row["probability"].is_f64()));
    assert!(learned.len() > 500);
    for row in learned {
        let [low, median, high, target] =
            ["expected_low", "expected_posts", "expected_high", "target"].map(|it| row[it].as_u64().unwrap());
        assert!(low <= median && median <= high, "{row}");
        assert_eq!(row["probability"].as_f64() > Some(0.5), median >= target, "{row}");
        let drivers = row["drivers"].as_str().unwrap();
        for opposites in
            [["fast pace", "slowed down"], ["far above", "no busier"], ["few reposts", "many reposts"]]
        {
            assert!(!opposites.iter().all(|words| drivers.contains(words)), "{row}");
        }
    }
}

#[test]
fn too_little_history_gives_a_ranking_by_pace_and_no_model() {
    let sandbox = Sandbox::new();
    let row = |post: i64| {
        let hashtag = if post < 20 {
            "earlier"
        } else if post < 40 {
            "later"
        } else {
            ""
        };
        format!("{},{post},{hashtag}\n", 1_700_000_000 + post * 600)
    };
    sandbox.write("posts.csv", "time,user,hashtags\n".to_owned() + &String::from_iter((0..42).map(row)));
    let output = sandbox.ok(&format!("predict --posts posts.csv {SETTINGS} --out out"));
    assert!(output.contains("too little history") && output.contains("ranked by pace"), "{output}");
    let rows = predictions(&sandbox, "out");
    assert!(rows.iter().map(|row| &row["hashtag"]).eq(["#later", "#earlier"]));
    assert!(
        rows.iter().all(|row| row["probability"] == "" && row["expected_posts"] == "" && row["posts"] == 20)
    );
    sandbox.refused("train --posts posts.csv --out out", &["too little history", "--horizon"]);
    assert_eq!(sandbox.ok("watch --posts posts.csv"), "");

    sandbox.write("none.csv", "time,user,hashtags\n");
    sandbox.ok("predict --posts none.csv --every 1h --out none");
    assert!(predictions(&sandbox, "none").is_empty());
}

#[test]
fn train_writes_its_backtest_and_says_what_the_graph_added() {
    let sandbox = trained();
    assert_eq!(sandbox.list("trend"), ["figures", "metrics.json", "model.gsm", "report.html", "tables"]);
    let backtest = sandbox.json("trend/metrics.json")["trend"]["backtest"].take();
    let (skill, error) = (&backtest["skill"], &backtest["error"]);
    assert!(skill["model"].as_f64() > skill["mastodon"].as_f64() && skill["posts_alone"] != skill["model"]);
    assert!(error["model"].as_f64() < error["no_change"].as_f64());
    assert!(backtest["alerts"][0]["alerts"].as_u64() > backtest["alerts"][0]["false_alerts"].as_u64());
    assert!(sandbox.read("trend/report.html").contains("The graph "));
    for path in sandbox.files("trend").iter().filter(|path| path.contains('/')) {
        let contents = sandbox.read(&format!("trend/{path}"));
        assert!(groundswell_core::result_files::is_result(path, contents.as_bytes()), "{path}");
    }

    // The model does without a graph if it has to, and is then the one that the posts alone give.
    sandbox.ok(&format!("train --posts posts.csv {SETTINGS} --threads 1 --out alone"));
    assert_eq!(
        sandbox.json("alone/metrics.json")["trend"]["backtest"]["skill"]["model"],
        skill["posts_alone"]
    );
    assert!(
        sandbox.ok(&format!("predict --posts posts.csv {TREND_MODEL} --out without")).contains("posts alone")
    );
    sandbox.ok("predict --posts posts.csv --model alone/model.gsm --out alone");
    sandbox.ok(&format!("predict --posts posts.csv {TREND_MODEL} {GRAPH} --out with"));
    assert_eq!(sandbox.read("without/predictions.csv"), sandbox.read("alone/predictions.csv"));
    assert_ne!(sandbox.read("with/predictions.csv"), sandbox.read("alone/predictions.csv"));
}

#[test]
fn run_trains_a_trend_model_even_from_a_pipe() {
    let sandbox = Sandbox::with_world();
    let study = "--predict-at 10 --viral-at 40 --horizon 2d";
    let mut run = sandbox.command(&format!("run {GRAPH} --posts - {study} --only data --out run"));
    let ran = Ran::from(run.stdin(File::open(sandbox.path("posts.csv")).unwrap()).output().unwrap());
    assert!(ran.status == Some(0) && ran.stdout.contains("Trained a trend model"), "{ran:?}");
    sandbox.ok(&format!("train {GRAPH} --posts posts.csv {study} --out train"));
    assert!(sandbox.bytes("run/model.gsm") == sandbox.bytes("train/model.gsm"));
    let metrics = sandbox.json("run/metrics.json");
    assert!(metrics["data"].is_object() && metrics["trend"] == sandbox.json("train/metrics.json")["trend"]);

    let output = sandbox.ok(&format!("run {GRAPH} {POSTS} --only data --model paper --out paper"));
    assert!(output.contains("Trained the paper's forest") && !output.contains("trend"), "{output}");
    sandbox.refused("train run --model trend --out wrong", &["--posts"]);
}

#[test]
fn excluding_hashtags_and_users_is_like_not_having_them() {
    let sandbox = Sandbox::with_world();
    let posts = Posts::of(&sandbox);
    let cell = |row: &str, column: usize| row.split(',').nth(column).unwrap().to_owned();
    let users = Vec::from_iter(posts.rows[..40].iter().map(|row| cell(row, 1)));
    sandbox.write("users.txt", users.join("\n"));
    sandbox.write("hashtags.txt", "#News\nmusic\n");
    let without = |row: &String| {
        let mut cells = Vec::from_iter(row.split(',').map(String::from));
        cells[2] = Vec::from_iter(cells[2].split(' ').filter(|it| !["news", "music"].contains(it))).join(" ");
        cells.join(",")
    };
    let kept = posts.rows.iter().filter(|row| !users.contains(&cell(row, 1))).map(without);
    sandbox.write("fewer.csv", posts.file(&Vec::from_iter(kept)));

    let results = |input: &str| {
        sandbox.ok(&format!("predict {input} --out out"));
        sandbox.ok(&format!("train {input} --out out"));
        let alerts = alerts(&sandbox.ok(&format!("watch {input} {SETTINGS}")));
        (sandbox.read("out/predictions.csv"), sandbox.read("out/metrics.json"), alerts)
    };
    let excluded = results("--posts posts.csv --exclude-users users.txt --exclude-hashtags hashtags.txt");
    assert!(excluded == results("--posts fewer.csv") && excluded != results("--posts posts.csv"));
    let features = |posts: &str| {
        sandbox.features(&format!("{GRAPH} --predict-at 20 --exclude-hashtags hashtags.txt {posts}"))
    };
    assert_eq!(features("--posts posts.csv --exclude-users users.txt"), features("--posts fewer.csv"));
}

#[test]
fn a_state_of_the_wrong_kind_is_named_and_left_whole() {
    let sandbox = trained();
    train(&sandbox, &format!("{GRAPH} --posts posts.csv"), "");
    let forecaster = format!("{GRAPH} {MODEL}");
    for (state, counted_with, refused, words) in [
        ("a", &forecaster[..], "", "a forecaster"),
        ("a", &forecaster, TREND_MODEL, "a forecaster"),
        ("b", TREND_MODEL, &forecaster, "a trend model"),
        ("b", TREND_MODEL, "--horizon 2d", "--horizon of 1 day"),
    ] {
        sandbox.ok(&format!("predict --posts posts.csv {counted_with} --state {state} --out out"));
        let bytes = || std::fs::read(sandbox.path(state).join("state.gsc")).unwrap();
        let before = bytes();
        for verb in ["predict --out out", "watch"] {
            sandbox.refused(&format!("{verb} --posts posts.csv {refused} --state {state}"), &[words]);
        }
        assert!(bytes() == before);
    }
    sandbox.refused(&format!("predict --posts posts.csv {MODEL} --out out"), &["needs a graph"]);
    sandbox.refused(
        &format!("predict --posts posts.csv {TREND_MODEL} --viral-at 9 --out out"),
        &["--viral-at of 15"],
    );
}

#[test]
#[ignore = "needs the shared data"]
fn predict_learns_on_each_real_set_with_no_other_flag() {
    let sandbox = Sandbox::new();
    let packed = ["congress", "trolls", "weibo", "links"].map(|set| format!("{set}/posts.csv.zst"));
    for file in packed.into_iter().chain(["ciao/posts.csv".into()]) {
        let output = sandbox.ok(&format!("predict --posts {} --out out", shared(&format!("data/{file}"))));
        assert!(output.contains("learned from"), "{file}: {output}");
        assert!(predictions(&sandbox, "out").iter().all(|row| row["probability"].is_f64()));
    }
}
