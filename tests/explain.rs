//! `groundswell explain`, on posts that are few enough to trace by hand and on a made-up world.

use std::collections::BTreeMap;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, assert_says};

const FILES: [&str; 7] = [
    "adopters.csv",
    "adopters.graphml",
    "conductance.csv",
    "curves.csv",
    "explain.html",
    "geographies.csv",
    "spread.csv",
];

/// Bob reposts Ann, Cat is mentioned by her, and Dan mentions Bob. Eve follows Ann and Bob, and Ann has posted last.
/// Fay reposts an outsider, and Gus follows only Hal, who comes later. One row is a repeat.
const SMALL_POSTS: &str = "time,user,hashtags,repost_of,mentions,id
1700000000,Ann,#Straße,,cat,1
1700000010,bob,strasse,ann,,2
1700000010,bob,strasse,ann,,2
1700000020,@cat,STRASSE other,,bob,3
1700000030,dan,strasse,,hal bob,4
1700000040,ann,strasse,,,5
1700000050,eve,strasse,,,6
1700000060,fay,strasse,outsider,,7
1700000070,gus,strasse,,,8
1700000080,hal,other,,,9
1700000090,hal,strasse,cat,,10
";
const SMALL_FOLLOWS: &str = "follower,followee\neve,ann\neve,bob\ngus,hal\nbob,ann\nhal,ann\nivy,ann\n";

/// Some columns of a CSV file, as a line for each row.
fn columns(sandbox: &Sandbox, file: &str, names: &str) -> Vec<String> {
    let rows = csv::Reader::from_path(sandbox.path(file)).unwrap().into_deserialize();
    let line =
        |row: BTreeMap<String, String>| Vec::from_iter(names.split(',').map(|name| &*row[name])).join(",");
    rows.map(|row| line(row.unwrap())).collect()
}

fn small() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", SMALL_POSTS);
    sandbox.write("follows.csv", SMALL_FOLLOWS);
    sandbox.write("users.csv", "user,geography\nann,North\nbob,South\ncat,South\nivy,West\n");
    sandbox
}

#[test]
fn each_adopter_is_traced_by_the_strongest_evidence() {
    let sandbox = small();
    sandbox.ok(&format!("explain #STRAßE strasse --posts posts.csv {GRAPH} --out out"));
    assert_eq!(sandbox.list("out"), FILES);
    let wanted = "user,posts,followers,exposed_by,evidence,delay_seconds,generation,exposed,downstream";
    assert_eq!(
        columns(&sandbox, "out/adopters.csv", wanted),
        [
            "Ann,2,4,,,,0,3,5",
            "bob,1,1,Ann,repost,10,1,1,1",
            "cat,1,,Ann,mention,20,1,1,1",
            "dan,1,,bob,mention,20,2,0,0",
            "eve,1,0,Ann,follow,10,1,0,0",
            "fay,1,,,,,0,0,0",
            "gus,1,0,,,,0,0,0",
            "hal,1,1,cat,repost,70,2,0,0",
        ]
    );
    let wanted = "hashtag,posts,traced_by_repost,traced_by_mention,traced_by_follow,untraced";
    assert_eq!(columns(&sandbox, "out/spread.csv", wanted), ["#strasse,9,2,2,1,3"]);
    let wanted = "geography,adopters,posts,share_of_users";
    assert_eq!(columns(&sandbox, "out/geographies.csv", wanted), ["South,2,2,0.5", "North,1,2,0.25"]);
    let conductance = columns(&sandbox, "out/curves.csv", "conductance");
    assert_eq!(conductance[..8], ["1", "0.8", "0.8", "0.8", "0.8", "0.4", "0.4", "0.4"]);
    assert_eq!(conductance[8], (1.0 / 6.0).to_string());
    // Five exposures, and the three follows between adopters that are none of them.
    assert_eq!(sandbox.read("out/adopters.graphml").matches("<edge ").count(), 8);
}

#[test]
fn without_follows_only_reposts_and_mentions_count() {
    let sandbox = small();
    let output = sandbox.ok("explain strasse --posts posts.csv --users users.csv --out out");
    let evidence = columns(&sandbox, "out/adopters.csv", "evidence,followers");
    assert_eq!(evidence, [",", "repost,", "mention,", "mention,", ",", ",", ",", "repost,"]);
    for text in [output, sandbox.read("out/explain.html")] {
        assert!(text.contains("only reposts and mentions count") && text.contains("South has 67%"), "{text}");
    }
}

#[test]
fn nothing_is_claimed_that_the_data_does_not_show() {
    let sandbox = Sandbox::new();
    let posts = String::from_iter((0..20).map(|user| format!("{},{user},many\n", 1_700_000_000 + user)));
    sandbox.write("posts.csv", format!("time,user,hashtags\n{posts}1700000000,0,lone\n"));
    sandbox.write("follows.csv", "follower,followee\n0,1\n");
    let output = sandbox.ok("explain many lone --posts posts.csv --follows follows.csv --out out");
    assert_says(
        &output,
        &["The data does not show", "has only 2 of its 20 adopters", "only one account used it"],
    );
    assert!(columns(&sandbox, "out/curves.csv", "conductance").iter().all(String::is_empty));
    assert!(sandbox.ok("explain many --posts posts.csv --out out").contains("the early posts give no graph"));
}

#[test]
fn follows_are_no_evidence_where_any_order_would_go_along_them() {
    let sandbox = Sandbox::new();
    let post =
        |user| format!("{},{user},{}\n", 1_700_000_000 + user, if user < 30 { "clique" } else { "chain" });
    sandbox.write("posts.csv", "time,user,hashtags\n".to_owned() + &String::from_iter((0..60).map(post)));
    let clique = (0..900).map(|pair| (pair / 30, pair % 30));
    let follows = clique.chain((31..60).map(|user| (user, user - 1))).map(|(a, b)| format!("{a},{b}\n"));
    sandbox.write("follows.csv", "follower,followee\n".to_owned() + &String::from_iter(follows));
    for (hashtag, verdict, by_chance) in
        [("clique", "The data cannot tell", 29.0), ("chain", "Possibly", 14.5)]
    {
        let output =
            sandbox.ok(&format!("explain {hashtag} --posts posts.csv --follows follows.csv --out out"));
        assert!(output.contains(verdict), "{output}");
        let cell = |column| sandbox.table("out/spread.csv").cell(&format!("#{hashtag}"), column);
        assert_eq!(cell("following_earlier"), 29.0);
        assert!((cell("following_earlier_by_chance") - by_chance).abs() < 1e-9);
    }
}

#[test]
fn adopters_go_by_their_handles_and_names_are_never_formulas() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "posts.csv",
        "time,user_id,screen_name,hashtags,retweeted_user_id\n1700000000,11,Ann,x,\n1700000001,12,=1+1,x,11\n",
    );
    assert!(sandbox.ok("explain x --posts posts.csv --out out").contains("Ann (1)"));
    assert_eq!(columns(&sandbox, "out/adopters.csv", "user,handle,exposed_by"), ["11,Ann,", "12,'=1+1,11"]);

    let tweet = r##"{"created_at": "Thu Mar 14 10:00:00 +0000 2024", "text": "#x", "user": {"id_str": "11", "screen_name": "Ann"}}"##;
    sandbox.write("tweets.jsonl", tweet);
    sandbox.ok("explain x --posts tweets.jsonl --out out");
    assert_eq!(columns(&sandbox, "out/adopters.csv", "user,handle"), ["11,Ann"]);
}

#[test]
fn an_unknown_hashtag_is_refused_with_some_that_exist() {
    let sandbox = small();
    let refused = |hashtags: &str, words| {
        sandbox.refused(&format!("explain {hashtags} --posts posts.csv --out out"), &[words]);
    };
    refused("other strase", "no post has #strase; those most like it are #strasse");
    refused("zebra", "the largest hashtags are #strasse, #other");
    refused("#", "\"#\" is not a hashtag");
    refused(&"other ".repeat(21), "from 1 to 20 hashtags");
    assert!(sandbox.list("out").is_empty());
}

#[test]
fn only_earlier_results_are_replaced() {
    let (sandbox, explain) = (small(), "explain other --posts posts.csv --out out");
    sandbox.ok(explain);
    sandbox.ok(explain);
    for file in FILES.map(|file| format!("out/{file}")) {
        let result = sandbox.read(&file);
        sandbox.write(&file, "hashtag,mine\n");
        sandbox.refused(explain, &[&file, "may be real data"]);
        sandbox.write(&file, result);
    }
}

#[test]
fn conductance_is_that_of_the_extraction_and_a_cluster_writes_the_same_files() {
    let sandbox = Sandbox::with_world();
    sandbox.features(&format!("{GRAPH} {POSTS}"));
    let features = sandbox.table("extracted/features.csv");
    let hashtags =
        Vec::from_iter(features.rows.keys().filter(|it| features.cell(it, "viral") == 1.0).take(2));
    let explain = format!("explain {} {} {POSTS}", hashtags[0], hashtags[1]);
    sandbox.ok(&format!("{explain} {GRAPH} --out embedded"));

    let mut others = Vec::from_iter(features.rows.keys().filter(|it| features.cell(it, "viral") == 0.0));
    others.sort_by(|a, b| features.cell(a, "conductance").total_cmp(&features.cell(b, "conductance")));
    let middle = [others.len() - 1, others.len()].map(|it| features.cell(others[it / 2], "conductance"));
    // The table keeps each hashtag's last row, which is that of post n.
    let (compared, spread) =
        (sandbox.table("embedded/conductance.csv"), sandbox.table("embedded/spread.csv"));
    for hashtag in hashtags {
        assert_eq!(spread.cell(hashtag, "posts"), features.cell(hashtag, "posts"));
        assert_eq!(compared.cell(hashtag, "conductance"), features.cell(hashtag, "conductance"));
        assert!((compared.cell(hashtag, "others_median") - (middle[0] + middle[1]) / 2.0).abs() < 1e-6);
    }

    let cluster = Cluster::start(&sandbox, 3, "");
    cluster.ok(&format!("graph load world {GRAPH}"));
    cluster.ok(&format!("{explain} --graph world --out cluster"));
    for file in FILES {
        assert!(
            sandbox.read(&format!("embedded/{file}")) == sandbox.read(&format!("cluster/{file}")),
            "{file}"
        );
    }
}
