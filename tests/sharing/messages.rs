//! What a person is told, and how a server stops.

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Watch, golden};

/// Characters that clear a terminal, ring its bell and reverse the text after them.
const HOSTILE: &str = "\u{1b}[2J\u{7}\u{9b}\u{202e}";

#[track_caller]
fn assert_harmless(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{text:?}");
}

#[test]
fn users_text_is_shown_without_control_and_direction_characters() {
    let sandbox = Sandbox::with_world();
    let users = sandbox.read("users.csv");
    let (header, rows) = users.split_once('\n').unwrap();
    sandbox.write("users.csv", format!("{header}\n{}", rows.replace(',', &format!(",near{HOSTILE}by"))));
    let ran = sandbox.run(&format!("run {GRAPH} {POSTS} --model paper --trees 5 --out out"));
    for text in [sandbox.ok("inspect users.csv"), sandbox.read("out/report.html")] {
        assert!(text.contains("near[2J") || text.contains("near [2J"), "{text}");
        assert_harmless(&text);
    }
    assert_harmless(&(ran.stdout + &ran.stderr));

    let missing = sandbox.run(&format!("inspect no{HOSTILE}file"));
    missing.assert_failed(2, &["no[2Jfile"]);
    assert_harmless(&missing.stderr);
}

#[test]
fn an_alert_escapes_those_characters() {
    let sandbox = golden("v1");
    let post = |index| format!("{},{index},a\u{9b}\u{202e}b\n", 1_800_000_000 + index);
    sandbox.write("new.csv", format!("time,user,hashtags\n{}", String::from_iter((1..=12).map(post))));
    let line = sandbox.ok(&format!("watch {GRAPH} --model paper.gsm --posts new.csv --alert-at 0"));
    assert_harmless(&line);
    let alert: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert!(alert["hashtag"].as_str().unwrap().contains('\u{9b}'), "{line}");
}

#[test]
fn a_watch_says_that_its_coordinator_is_lost() {
    let sandbox = Sandbox::new();
    let mut cluster = Cluster::start(&sandbox, 1, "");
    let watch = Watch::start(&sandbox, &cluster.to(""));
    watch.until_note("Watching");
    cluster.coordinator.kill();
    watch.ended(Some(1));
    let lost = format!("lost the coordinator at {}", cluster.coordinator.address);
    assert!(sandbox.read("notes").contains(&lost), "{}", sandbox.read("notes"));
}

#[test]
fn only_a_folder_in_use_is_said_to_be() {
    let sandbox = Sandbox::new();
    let _cluster = Cluster::start(&sandbox, 1, "");
    sandbox.run("graph list --data coordinator").assert_failed(1, &["only one process"]);
    sandbox.write("blocked/journal", "");
    let ran = sandbox.run("graph list --data blocked");
    ran.assert_failed(1, &["blocked", "Not a directory"]);
    assert!(!ran.stderr.contains("only one process"), "{}", ran.stderr);
}

#[test]
fn a_local_run_that_fails_blames_no_worker() {
    let sandbox = Sandbox::new();
    sandbox.write("follows.csv", "follower,followee\n1,2\n");
    sandbox.write("posts.csv", "time,user,hashtags\n1740787200,1,a\nnoon,2,b\n");
    // A worker is blamed only if a call to it is under way as the command ends, so this tries many times.
    for _ in 0..50 {
        let ran = sandbox.run("extract --follows follows.csv --posts posts.csv --workers 64 --out out");
        ran.assert_failed(2, &["noon"]);
        assert!(!ran.stderr.contains("embedded"), "{}", ran.stderr);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watcher_of_health_is_told_of_a_stop_and_does_not_delay_it() {
    let sandbox = Sandbox::new();
    let mut cluster = Cluster::start(&sandbox, 1, "--drain-timeout 1h");
    let mut health = HealthClient::new(cluster.connection());
    let mut changes = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    cluster.coordinator.signal("TERM");
    assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(cluster.coordinator.ended(), Some(0));
}
