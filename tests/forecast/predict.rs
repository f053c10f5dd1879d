//! `groundswell predict`.

use groundswell_dataset::Dataset;
use groundswell_model::AnyModel;
use serde_json::json;

use super::{DAY, METHOD, MODEL, Posts, all_at_once, forecasts, predictions, time, train, trained};
use crate::common::{Cluster, GRAPH, Sandbox, alerts};

/// Asserts that `predict` and `watch` give what the model makes of the rows that `extract` found.
#[track_caller]
fn assert_scores_as_extracted(sandbox: &Sandbox, input: &str) {
    let dataset = Dataset::read(&sandbox.path("trained")).unwrap();
    let AnyModel::Virality(model) = AnyModel::load(sandbox.path("trained/model.gsm")).unwrap() else {
        panic!("the model is of another kind")
    };
    let columns = Vec::from_iter(dataset.column_names());
    let predicted = all_at_once(sandbox, input);
    assert!(predicted.keys().eq(dataset.rows.iter().map(|row| &row.hashtag)));
    let listed = sandbox.table("at-once/predictions.csv");
    for row in &dataset.rows {
        let expected = model.forecast(&columns, &row.features).unwrap();
        let (probability, _, drivers) = predicted[&row.hashtag].clone();
        assert_eq!((probability, drivers), (expected.probability, expected.drivers));
        let sizes = ["expected_low", "expected_posts", "expected_high"]
            .map(|it| listed.cell(&row.hashtag, it) as u64);
        let at_nth_post = [expected.expected_low, expected.expected_posts, expected.expected_high];
        assert_eq!(sizes, at_nth_post.map(|size| size.max(row.posts)));
    }
    assert_eq!(forecasts(&alerts(&sandbox.ok(&format!("watch {input} {MODEL}")))), predicted);
}

#[test]
fn live_scores_are_those_of_the_extracted_features() {
    let (sandbox, input) = (Sandbox::with_world(), format!("{GRAPH} --posts posts.csv"));
    for (scope, kind) in [
        ("", "forecaster"),
        ("", "paper"),
        ("--geography Dunwick", "paper"),
        ("--infer-geography --largest-scc --heavy-at 20", "paper"),
    ] {
        train(&sandbox, &format!("{input} {scope}"), &format!("--model {kind}"));
        assert_scores_as_extracted(&sandbox, &input);
    }
}

#[test]
fn ids_and_geographies_in_the_posts_carry_over_between_runs() {
    let sandbox = Sandbox::with_world();
    let tweet = |(id, row): (usize, &String)| {
        let cells = Vec::from_iter(row.split(','));
        // Some authors are strangers to the graph, and most tweets tell only a location, or nothing.
        let user = cells[1].parse::<u64>().unwrap() + u64::from(id % 7 == 0);
        let zone = (id % 40 == 0).then(|| ["Lima", "Quito", "Paris"][(user % 3) as usize]);
        let location = (id % 5 == 0).then(|| format!("town {}", user % 11));
        let hashtags = Vec::from_iter(cells[2].split_whitespace().map(|text| json!({"text": text})));
        let time =
            jiff::Timestamp::from_second(time(row)).unwrap().strftime("%a %b %d %T +0000 %Y").to_string();
        let user = json!({"id": user, "id_str": user.to_string(), "time_zone": zone, "location": location});
        let tweet = json!({"id": id, "id_str": id.to_string(), "created_at": time, "text": "", "user": user,
            "entities": {"hashtags": hashtags}});
        format!("{tweet}\n").repeat(1 + usize::from(id % 9 == 0))
    };
    let tweets: Vec<String> = Posts::of(&sandbox).rows.iter().enumerate().map(tweet).collect();
    sandbox.write("tweets.jsonl", tweets.concat());
    let input = "--follows follows.csv --posts tweets.jsonl";
    train(&sandbox, input, "--model paper");
    assert!(sandbox.rows("trained/features.csv").iter().any(|row| row["geographies"].as_f64() > Some(1.0)));
    assert_scores_as_extracted(&sandbox, input);

    for part in [&tweets[..12_000], &tweets[11_000..]] {
        sandbox.write("part.jsonl", part.concat());
        sandbox.ok(&format!(
            "predict --follows follows.csv --posts part.jsonl {MODEL} --state state --all --out parts"
        ));
    }
    assert_eq!(sandbox.read("parts/predictions.csv"), sandbox.read("at-once/predictions.csv"));
}

#[test]
fn thirty_overlapping_daily_runs_equal_one_monthly_run() {
    let sandbox = trained();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 2, ""));
    for day in 0..30 {
        sandbox.write("day.csv", posts.overlapping_day(day));
        let predict = format!("predict {GRAPH} --posts day.csv {MODEL} --state state --all --out daily");
        sandbox.ok(&if day % 10 == 5 { cluster.to(&predict) } else { predict });
    }
    all_at_once(&sandbox, &format!("{GRAPH} --posts posts.csv"));
    assert_eq!(sandbox.read("daily/predictions.csv"), sandbox.read("at-once/predictions.csv"));
    assert_eq!(sandbox.list("daily"), ["predictions.csv"]);

    let again =
        sandbox.ok(&format!("predict {GRAPH} --posts posts.csv {MODEL} --state state --all --out daily"));
    assert!(again.contains("0 counted, 28,000 left out as counted before"), "{again}");
    assert_eq!(sandbox.read("daily/predictions.csv"), sandbox.read("at-once/predictions.csv"));
}

#[test]
fn the_state_does_not_depend_on_the_graph_that_it_was_counted_with() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    sandbox.write(
        "old-follows.csv",
        "follower,followee\n1,2\n".to_owned() + posts.rows[0].split(',').nth(1).unwrap() + ",1\n",
    );
    sandbox.write("early.csv", posts.file(&posts.rows[..14_000]));
    sandbox.ok(&format!(
        "predict --follows old-follows.csv --posts early.csv {MODEL} --state state --all --out early"
    ));
    sandbox.ok(&format!("predict {GRAPH} --posts posts.csv {MODEL} --state state --all --out late"));

    let [early, late] = ["early", "late"].map(|folder| forecasts(&predictions(&sandbox, folder)));
    let mut expected = all_at_once(&sandbox, &format!("{GRAPH} --posts posts.csv"));
    expected.extend(early);
    assert_eq!(late, expected);
}

#[test]
fn a_wrong_date_or_other_users_ids_do_not_spoil_the_state() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let (early, late) = posts.rows.split_at(14_000);
    let predict = format!("predict {GRAPH} --posts part.csv {MODEL} --state state --out parts");
    let typos = |delay| format!("{},7,,,\n", time(&late[0]) + delay).repeat(100);
    sandbox.write("part.csv", posts.file(early) + &typos(365 * DAY));
    assert!(sandbox.ok(&predict).contains("100 left out as dated far"));
    sandbox.write("part.csv", posts.file(&Vec::from_iter(late.iter().map(|row| row.replacen(',', ",u", 1)))));
    sandbox.refused(&predict, &["missing from the graph"]);
    sandbox.write("part.csv", posts.file(late));
    sandbox.ok(&predict);

    sandbox.write("whole.csv", posts.file(&posts.rows));
    sandbox.ok(&format!("predict {GRAPH} --posts whole.csv {MODEL} --out whole"));
    let [parts, whole] = ["parts", "whole"].map(|folder| forecasts(&predictions(&sandbox, folder)));
    assert!(!whole.is_empty() && parts == whole);
}

#[test]
fn ids_tell_identical_posts_apart_where_both_runs_have_them() {
    let sandbox = trained();
    let author = Posts::of(&sandbox).rows[0].split(',').nth(1).unwrap().to_owned();
    let runs: [(&[&str], _); 4] = [
        (&["1", "2"], "2 counted\n"),
        (&["2", "3"], "1 counted, 1 left out"),
        (&["", "", "", ""], "1 counted, 3 left out"),
        (&["3", "4", "5"], "1 counted, 2 left out"),
    ];
    for (ids, words) in runs {
        let rows = Vec::from_iter(ids.iter().map(|id| format!("{id},2024-01-01,{author},tag\n")));
        sandbox.write("part.csv", format!("id,date,user,hashtags\n{}", rows.concat()));
        let output = sandbox.ok(&format!("predict {GRAPH} --posts part.csv {MODEL} --state state --out out"));
        assert!(output.contains(words), "{output}");
    }
}

#[test]
fn a_list_of_hashtags_leaves_the_persistent_ones_known() {
    let sandbox = trained();
    let rows = sandbox.table("trained/features.csv").rows;
    sandbox.write("only.txt", rows.keys().next().unwrap());
    let output = sandbox
        .ok(&format!("extract {GRAPH} --posts posts.csv {METHOD} --only-hashtags only.txt --out trained"));
    assert!(output.ends_with("not made from these features: model.gsm\n"), "{output}");
    assert_ne!(sandbox.json("trained/summary.json")["hashtags"]["persistent"], json!([]));
}

#[test]
fn candidates_are_recent_and_below_m_likeliest_first() {
    let sandbox = trained();
    let output = sandbox.ok(&format!("predict {GRAPH} --posts posts.csv {MODEL} --out now"));
    assert!(output.contains("n 10, M 40, horizon 3 days"), "{output}");
    let (rows, features) = (predictions(&sandbox, "now"), sandbox.table("trained/features.csv"));
    assert!(rows.is_sorted_by_key(|row| -row["probability"].as_f64().unwrap()));

    let since = (time(Posts::of(&sandbox).rows.last().unwrap()) - 3 * DAY) as f64;
    let recent = Vec::from_iter(features.rows.keys().filter(|it| features.cell(it, "reached_at") >= since));
    let open = Vec::from_iter(recent.iter().copied().filter(|it| features.cell(it, "posts") < 40.0));
    assert!(!open.is_empty() && open.len() < recent.len());
    assert!(forecasts(&rows).keys().eq(open));
    for row in rows {
        assert_eq!(row["posts"].as_f64().unwrap(), features.cell(row["hashtag"].as_str().unwrap(), "posts"));
    }
}

#[test]
fn a_short_file_keeps_its_hashtags_but_for_the_models_persistent_ones() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let persistent =
        sandbox.json("trained/summary.json")["hashtags"]["persistent"][0].as_str().unwrap().to_owned();
    let row =
        |row: &String| format!("{},fresh {persistent},,\n", Vec::from_iter(row.split(',').take(2)).join(","));
    let rows: Vec<String> = posts.rows[..12].iter().map(row).collect();
    for (count, expected) in [(12, &["#fresh"][..]), (9, &[]), (0, &[])] {
        sandbox.write("short.csv", posts.file(&rows[..count]));
        sandbox.ok(&format!("predict {GRAPH} --posts short.csv {MODEL} --out short"));
        assert!(forecasts(&predictions(&sandbox, "short")).keys().eq(expected));
        assert!(sandbox.read("short/predictions.csv").starts_with("hashtag,probability,expected_posts,"));
    }
}

#[test]
fn what_does_not_fit_is_refused_and_leaves_the_state_alone() {
    let sandbox = trained();
    let predict = |rest: &str| format!("predict --follows follows.csv {rest} --state state --out out");
    sandbox.write("strangers.csv", "time,user,hashtags\n1740787341,nobody,tag\n");
    sandbox.refused(&predict(&format!("--posts strangers.csv {MODEL}")), &["missing from the graph"]);
    sandbox.ok(&predict(&format!("--posts posts.csv {MODEL}")));
    let state = sandbox.bytes("state/state.gsc");

    let mut damaged = sandbox.bytes("trained/model.gsm");
    damaged[200] ^= 1;
    sandbox.write("damaged.gsm", damaged);
    sandbox.ok("train trained --model paper --out paper");
    sandbox.write("lone/table.csv", sandbox.read("trained/features.csv"));
    sandbox.ok("train lone/table.csv --out lone");
    sandbox.ok(&format!("extract {GRAPH} --posts posts.csv --predict-at 20 --viral-at 80 --out other"));
    sandbox.ok("train other --out other");
    for (model, words) in [
        ("damaged.gsm", &["damaged.gsm", "damaged:"][..]),
        ("follows.csv", &["not a Groundswell model"]),
        ("paper/model.gsm", &["adoption_entropy", "intra_geography_mentions", "--users"]),
        ("lone/model.gsm", &["lone CSV"]),
        ("other/model.gsm", &["n = 10", "n = 20"]),
    ] {
        sandbox.refused(&predict(&format!("--posts posts.csv --model {model}")), words);
    }
    assert!(sandbox.bytes("state/state.gsc") == state);

    sandbox.write("state/state.gsc", &state[..state.len() / 2]);
    sandbox.refused(&predict(&format!("--posts posts.csv {MODEL}")), &["state.gsc", "damaged"]);
}
