//! `groundswell watch`.

use serde_json::{Value, json};

use super::{DAY, MODEL, Posts, all_at_once, forecasts, time, trained};
use crate::common::{Cluster, GRAPH, Sandbox, Watch, alerts, assert_says, until};

fn watch(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    alerts(&sandbox.ok(&format!("watch {GRAPH} {MODEL} {arguments}")))
}

/// The alerts for all of the world's posts, and the index of the post that raises each.
fn expected(sandbox: &Sandbox, posts: &Posts) -> (Vec<Value>, Vec<usize>) {
    let alerts = watch(sandbox, "--posts posts.csv");
    let rows = alerts.iter().map(|alert| posts.nth_of(hashtag(alert), 10)).collect();
    (alerts, rows)
}

fn hashtag(alert: &Value) -> &str {
    alert["hashtag"].as_str().unwrap()
}

#[test]
fn an_alert_comes_with_the_nth_post_and_a_stopped_watch_carries_on() {
    let sandbox = trained();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 2, ""));
    let (all, rows) = expected(&sandbox, &posts);
    assert_eq!(forecasts(&all), all_at_once(&sandbox, &format!("{GRAPH} --posts posts.csv")));
    cluster.ok(&format!("graph load world {GRAPH}"));

    let mut watching = Watch::start(&sandbox, &cluster.to(&format!("--graph world {MODEL} --state state")));
    watching.send(&posts.file(&posts.rows[..=rows[50]]));
    watching.until_alert(hashtag(&all[50]));
    // Half of a line is no post, and is not counted as one.
    watching.send(&posts.rows[rows[50] + 1][..15]);
    sandbox.refused(&format!("watch {GRAPH} {MODEL} --state state"), &["another run"]);
    watching.process.signal("TERM");
    assert_eq!(watching.ended(Some(0)), all[..=50]);
    until("the uploads to go", || sandbox.list("coordinator/uploads").is_empty());

    sandbox.write("rest.csv", posts.file(&posts.rows[rows[50] + 1..]));
    assert_eq!(watch(&sandbox, "--posts rest.csv --state state"), all[51..]);
}

#[test]
fn after_a_crash_alerts_may_repeat_under_their_ids_and_none_is_lost() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let (all, rows) = expected(&sandbox, &posts);
    let mut watching = Watch::start(&sandbox, &format!("{GRAPH} {MODEL} --state state"));
    watching.send(&posts.file(&posts.rows[..=rows[40]]));
    until("a checkpoint", || sandbox.path("state/state.gsc").exists());
    watching.send(&posts.rows[rows[40] + 1..=rows[80]].concat());
    watching.until_alert(hashtag(&all[80]));
    watching.process.kill().unwrap();
    assert_eq!(watching.ended(None), all[..=80]);

    let resumed = watch(&sandbox, "--posts posts.csv --state state");
    assert!(all.ends_with(&resumed) && (all.len() - 81..all.len()).contains(&resumed.len()));
}

#[test]
fn a_checkpoint_has_the_posts_that_lateness_holds() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let (all, rows) = expected(&sandbox, &posts);
    // So few that they come as one batch, and the first checkpoint covers them all.
    let sent = rows[1] + 1;
    let arguments = format!("{GRAPH} {MODEL} --lateness 10d --state state");
    let mut watching = Watch::start(&sandbox, &arguments);
    watching.send(&posts.file(&posts.rows[..sent]));
    until("a checkpoint", || sandbox.path("state/state.gsc").exists());
    watching.process.kill().unwrap();
    assert!(watching.ended(None).is_empty());

    sandbox.write("rest.csv", posts.file(&posts.rows[sent - 3..]));
    assert_eq!(watch(&sandbox, "--posts rest.csv --lateness 10d --state state"), all);
}

#[test]
fn a_worker_outage_ends_with_a_checkpoint_that_has_every_post() {
    let sandbox = trained();
    sandbox.ok(&format!(
        "train --posts posts.csv {GRAPH} --horizon 1d --predict-at 4 --viral-at 15 --out trend"
    ));
    let posts = Posts::of(&sandbox);
    for (state, model) in [("first", MODEL), ("trend", "--model trend/model.gsm")] {
        let all = alerts(&sandbox.ok(&format!("watch {GRAPH} {model} --posts posts.csv")));
        let mut cluster = Cluster::start(&sandbox, 1, "--worker-wait 2s");
        let mut watching =
            Watch::start(&sandbox, &cluster.to(&format!("{GRAPH} {model} --state state-{state}")));
        watching.until_note("Watching");
        cluster.workers[0].kill();
        watching.send(&posts.file(&posts.rows[..1_000]));
        assert!(watching.ended(Some(1)).is_empty());

        // The counts in its summary tell how far it got, and nothing before that is sent again.
        let notes = sandbox.read("notes");
        let line = notes.lines().find(|line| line.starts_with("Posts")).unwrap().replace(',', "");
        let taken: usize = line.split(' ').filter_map(|word| word.parse::<usize>().ok()).sum();
        assert!(taken > 0 && notes.contains("gave up"), "{notes}");
        sandbox.write("rest.csv", posts.file(&posts.rows[taken..]));
        assert_eq!(
            alerts(&sandbox.ok(&format!("watch {GRAPH} {model} --posts rest.csv --state state-{state}"))),
            all
        );
    }
}

#[test]
fn a_coordinator_that_shuts_down_hands_over_a_last_checkpoint() {
    let sandbox = trained();
    let (posts, mut cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 1, ""));
    let (all, rows) = expected(&sandbox, &posts);
    let mut watching = Watch::start(&sandbox, &cluster.to(&format!("{GRAPH} {MODEL} --state state")));
    watching.send(&posts.file(&posts.rows[..=rows[60]]));
    watching.until_alert(hashtag(&all[60]));
    cluster.coordinator.signal("TERM");
    assert_eq!(watching.ended(Some(1)), all[..=60]);
    assert!(sandbox.read("notes").contains("shutting down"), "{}", sandbox.read("notes"));
    assert_eq!(cluster.coordinator.ended(), Some(0));
    assert_eq!(watch(&sandbox, "--posts posts.csv --state state"), all[61..]);
}

#[test]
fn history_raises_no_alert_and_alert_at_leaves_out_the_unlikely() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let (all, rows) = expected(&sandbox, &posts);
    sandbox.write("history.csv", posts.file(&posts.rows[..=rows[70]]));
    sandbox.write("stream.csv", posts.file(&posts.rows[rows[60]..]));
    let likely =
        Vec::from_iter(all[71..].iter().filter(|alert| alert["probability"].as_f64() >= Some(0.3)).cloned());
    assert!(!likely.is_empty() && likely.len() < all.len() - 71);
    assert_eq!(watch(&sandbox, "--history history.csv --posts stream.csv"), all[71..]);
    assert_eq!(watch(&sandbox, "--history history.csv --posts stream.csv --alert-at 30%"), likely);
    sandbox.refused(&format!("watch {GRAPH} {MODEL} --alert-at 30"), &["--alert-at", "from 0 to 1"]);
}

#[test]
fn a_bluesky_repost_finds_its_original_in_the_history_or_the_state() {
    let sandbox = trained();
    let event = |number: u64, collection: &str, record: Value| {
        let commit = json!({"operation": "create", "collection": collection, "rkey": "1", "record": record});
        let did = format!("did:{number}");
        format!(
            "{}\n",
            json!({"did": did, "time_us": 1_700_000_000_000_000 + number, "kind": "commit", "commit": commit})
        )
    };
    let subject = json!({"subject": {"uri": "at://did:0/app.bsky.feed.post/1"}});
    let reposts =
        String::from_iter((1..10).map(|number| event(number, "app.bsky.feed.repost", subject.clone())));
    sandbox.write("post.jsonl", event(0, "app.bsky.feed.post", json!({"tags": ["hot"]})));
    sandbox.write("reposts.jsonl", &reposts);
    watch(&sandbox, "--posts post.jsonl --state state");
    for earlier in ["--history post.jsonl", "--state state"] {
        assert!(
            watch(&sandbox, &format!("--posts reposts.jsonl {earlier}")).iter().map(hashtag).eq(["#hot"])
        );
    }

    let mut watching = Watch::start(&sandbox, &format!("{GRAPH} {MODEL}"));
    watching.send(
        &(event(10, "app.bsky.feed.repost", subject) + &sandbox.read("post.jsonl").replace("did:0", "did:x")),
    );
    watching.send(&reposts.replace("at://did:0", "at://did:x"));
    watching.until_alert("#hot");
    watching.process.signal("TERM");
    watching.ended(Some(0));
    assert!(sandbox.read("notes").contains("1 repost unresolved"), "{}", sandbox.read("notes"));
}

#[test]
fn lateness_puts_posts_in_order_and_a_forged_date_does_no_harm() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let all = watch(&sandbox, "--posts posts.csv");
    let mut jumbled = posts.rows.clone();
    jumbled.sort_by_key(|row| time(row) + time(row) * 7919 % 3600);
    jumbled.insert(9000, "4070908800,1,forged,,\n".into());
    sandbox.write("jumbled.csv", posts.file(&jumbled));
    assert_eq!(watch(&sandbox, "--posts jumbled.csv --lateness 1h"), all);

    let unordered = sandbox.run(&format!("watch {GRAPH} {MODEL} --posts jumbled.csv"));
    assert!(unordered.stderr.contains("out of order, 1 left out as dated far"), "{unordered:?}");
    let [unordered, all] = [alerts(&unordered.stdout), all].map(|alerts| forecasts(&alerts));
    assert!(unordered != all && unordered.keys().eq(all.keys()));
}

#[test]
fn idle_hashtags_expire_and_the_state_stops_growing() {
    let sandbox = trained();
    let state_bytes = |days: i64| {
        // One hashtag never rests, one rests for a week at a time, and the others are each used once.
        let row = |hour: i64| {
            let weekly = if hour % (7 * 24) == 0 { "weekly" } else { "" };
            format!("{},7,once{hour} steady {weekly}\n", 1_700_000_000 + hour * DAY / 24)
        };
        sandbox.write(
            "long.csv",
            "time,user,hashtags\n".to_owned() + &String::from_iter((0..days * 24).map(row)),
        );
        let alerts = watch(&sandbox, &format!("--posts long.csv --expire-after 5d --state state-{days}"));
        assert!(alerts.iter().map(hashtag).eq(["#steady"]));
        sandbox.path(&format!("state-{days}/state.gsc")).metadata().unwrap().len()
    };
    // All that grows is the memory of the latest posts, at some 18 bytes each, which has a limit of its own.
    assert!(state_bytes(400) < state_bytes(100) + 300 * 24 * 20);
    assert!(watch(&sandbox, "--posts long.csv").iter().map(hashtag).eq(["#steady", "#weekly"]));
}

#[test]
fn a_bad_row_ends_the_watch_with_its_line_unless_skipped() {
    let sandbox = trained();
    let mut posts = Posts::of(&sandbox);
    let all = watch(&sandbox, "--posts posts.csv");
    posts.rows.insert(20_000, "soon,1,tag,,\n".into());
    sandbox.write("bad.csv", posts.file(&posts.rows));
    let ran = sandbox.run(&format!("watch {GRAPH} {MODEL} --posts bad.csv --state state"));
    ran.assert_failed(2, &["bad.csv, line 20002", "--skip-bad-rows"]);
    let rest = watch(&sandbox, "--posts bad.csv --state state --skip-bad-rows");
    assert_eq!([alerts(&ran.stdout), rest].concat(), all);
}

#[test]
fn a_strangers_bad_record_is_skipped_and_resent_history_does_not_count() {
    let sandbox = Sandbox::new();
    let event = |number: i64, collection: &str, record: Value| {
        let commit =
            json!({"operation": "create", "collection": collection, "rkey": number, "record": record});
        let time = 1_750_000_000_000_000 + number;
        format!("{}\n", json!({"did": "did:plc:a", "time_us": time, "kind": "commit", "commit": commit}))
    };
    let post = |number, written| event(number, "app.bsky.feed.post", json!({"createdAt": written}));
    let events = [
        post(1, "2025-06-15T15:06:39Z"),
        event(2, "app.bsky.feed.repost", json!({"subject": {"uri": 7}})),
        post(3, "2024-01-01T00:00:00Z"),
        post(4, "2025-06-15T01:06:39Z"),
        post(5, "whenever"),
    ];
    sandbox.write("events.jsonl", events.concat());
    let settings = "--posts events.jsonl --horizon 1h --predict-at 3 --viral-at 20";
    let ran = sandbox.run(&format!("watch {settings}")).succeeded();
    assert_says(&ran.stderr, &["3 counted", "1 bad row skipped"]);
    sandbox.refused(&format!("predict {settings} --out predicted"), &["line 2", "--skip-bad-rows"]);
}
