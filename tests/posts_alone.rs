//! The paper's study on one file of posts: a graph from their first third, and thresholds that work.

use crate::common::{Cluster, GRAPH, Sandbox, shared};

const THRESHOLDS: &str = "--predict-at 20 --viral-at 80 --horizon 1d";
const QUICK: &str = "--only feature-sets,backtest --trees 10 --model forecaster";

/// The made-up world's posts, which are `time,user,hashtags,repost_of,mentions` in time order.
fn posts(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let text = sandbox.read("posts.csv");
    assert!(text.starts_with("time,user,hashtags,repost_of,mentions\n"));
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

fn write_posts(sandbox: &Sandbox, name: &str, posts: &[Vec<String>]) {
    let rows = String::from_iter(posts.iter().map(|post| post.join(",") + "\n"));
    sandbox.write(name, format!("time,user,hashtags,repost_of,mentions\n{rows}"));
}

fn time(post: &[String]) -> f64 {
    post[0].parse().unwrap()
}

/// The flags that a message proposes.
fn proposed(message: &str) -> &str {
    &message[message.rfind("--predict-at").unwrap()..message.rfind(" would suit").expect(message)]
}

#[track_caller]
fn assert_whole_study(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.ok(&format!("run {arguments} --out out"));
    let metrics = sandbox.json("out/metrics.json");
    assert!(
        metrics["skipped"] == serde_json::json!([]) && metrics["backtest"].is_object(),
        "{arguments}\n{output}"
    );
    output
}

#[test]
fn the_graph_is_that_of_the_first_third_and_only_later_hashtags_get_rows() {
    let sandbox = Sandbox::with_world();
    let posts = posts(&sandbox);
    let (first, last) = (time(&posts[0]), time(&posts[posts.len() - 1]));
    let until = first + (last - first) / 3.0;
    let mut follows = "follower,followee\n".to_owned();
    for post in posts.iter().filter(|post| time(post) <= until) {
        follows.extend(
            post[3..].iter().flat_map(|cell| cell.split_whitespace()).map(|to| format!("{},{to}\n", post[1])),
        );
    }
    sandbox.write("early.csv", follows);
    let rest = format!("--users users.csv --posts posts.csv {THRESHOLDS}");
    let all = sandbox.features(&format!("--follows early.csv {rest}"));
    let table = sandbox.table("extracted/features.csv");
    let is_late = |line: &&str| table.cell(line.split(',').next().unwrap(), "reached_at") > until;
    let expected = Vec::from_iter(all.lines().skip(1).filter(is_late));
    assert!(expected.len() > 20 && expected.len() < table.rows.len());

    let features = sandbox.features(&rest);
    assert!(features.lines().skip(1).eq(expected.iter().copied()));
    let summary = sandbox.json("extracted/summary.json");
    assert_eq!(summary["graph_origin"]["from"], "posts");
    assert_eq!(summary["hashtags"]["too_early"], table.rows.len() - expected.len());
    assert!(
        sandbox.features(&Cluster::start(&sandbox, 3, "").to(&format!("{rest} --graph-from posts")))
            == features
    );
}

#[test]
fn changing_the_posts_after_a_hashtags_nth_changes_none_of_its_features() {
    let sandbox = Sandbox::with_world();
    let (posts, features) = (posts(&sandbox), sandbox.features(&format!("--posts posts.csv {THRESHOLDS}")));
    let table = sandbox.table("extracted/features.csv");
    let mut hashtags = Vec::from_iter(table.rows.keys());
    hashtags.sort_by(|a, b| table.cell(a, "reached_at").total_cmp(&table.cell(b, "reached_at")));
    let features_of = |csv: &str, hashtag: &str| {
        let row = csv.lines().find(|line| line.starts_with(&format!("{hashtag},"))).unwrap();
        let cells = Vec::from_iter(row.split(','));
        cells[3..cells.len() - 3].join(",")
    };
    for known in [1, hashtags.len() / 2] {
        // Later posts get other authors, and every one of them reposts and mentions an earlier author.
        let (moment, mut changed) = (table.cell(hashtags[known - 1], "reached_at"), posts.clone());
        for (index, post) in changed.iter_mut().enumerate().filter(|(_, post)| time(post) > moment) {
            [post[1], post[3], post[4]] = [2, 3, 5].map(|divisor| posts[index / divisor][1].clone());
        }
        write_posts(&sandbox, "changed.csv", &changed);
        let after = sandbox.features(&format!("--posts changed.csv {THRESHOLDS}"));
        assert!(after != features);
        for hashtag in &hashtags[..known] {
            assert_eq!(features_of(&after, hashtag), features_of(&features, hashtag), "{hashtag}");
        }
    }
}

#[test]
fn posts_without_reposts_or_mentions_are_studied_without_a_graph() {
    let sandbox = Sandbox::with_world();
    let mut posts = posts(&sandbox);
    posts.iter_mut().for_each(|post| post[3..].fill(String::new()));
    write_posts(&sandbox, "bare.csv", &posts);
    let output = assert_whole_study(&sandbox, "--posts bare.csv --trees 10");
    assert!(
        output.contains("leaves out groups N and C") && output.contains("chosen to suit the data"),
        "{output}"
    );
    let metrics = sandbox.json("out/metrics.json");
    assert_eq!(metrics["feature_sets"].as_object().unwrap().len(), ["Random", "E1", "E"].len());
    assert!(sandbox.read("out/report.html").contains("There is no graph"));
    sandbox.refused(
        "extract --posts bare.csv --graph-from posts --out none",
        &["give no graph", "--graph-from none"],
    );

    sandbox.features(&format!("--posts posts.csv --graph-from none {THRESHOLDS}"));
    assert_eq!(sandbox.json("extracted/summary.json")["graph_origin"]["from"], "none");
}

#[test]
fn whatever_run_and_inspect_choose_or_propose_works_backtest_included() {
    let sandbox = Sandbox::with_world();
    for (graph, files) in [("", "posts.csv"), (GRAPH, "follows.csv posts.csv")] {
        let run = format!("{graph} --posts posts.csv {QUICK}");
        for given in ["", "--predict-at 15", "--viral-top 20%"] {
            assert_whole_study(&sandbox, &format!("{run} {given}"));
        }
        let failures = [
            "--predict-at 20 --viral-at 99999",
            "--predict-at 90000",
            "--predict-at 20 --viral-at 80 --horizon 900d",
        ];
        let refusals = failures.map(|given| sandbox.run(&format!("run {run} {given} --out out")).stderr);
        for message in refusals.into_iter().chain([sandbox.ok(&format!("inspect {files}"))]) {
            let output = assert_whole_study(&sandbox, &format!("{run} {}", proposed(&message)));
            assert!(!output.contains("chosen to suit"), "{output}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn real_posts_alone_give_a_whole_report() {
    for name in ["congress", "trolls", "weibo", "links"] {
        let posts = shared(&format!("data/{name}/posts.csv.zst"));
        assert_whole_study(&Sandbox::new(), &format!("--posts {posts} --trees 20 --model forecaster"));
    }
}
