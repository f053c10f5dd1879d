//! A board keeps a follower graph from its Jetstream's follow events.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::stand_in::{Fault, Kind, Record, StandIn};
use super::{start_board, trends_after};
use crate::common::{Board, Sandbox, eventually, until};

const SETTINGS: &str = "--horizon 1h --predict-at 3 --viral-at 10";
const HOUR: i64 = 3_600_000_000;
const START: i64 = 486_000 * HOUR;
const IN_AN_HOUR: usize = 300;

/// Some hours of posts, follows, unfollows and deleted accounts among 60 users. Each hour begins with a post.
fn hours(count: usize) -> Vec<Record> {
    let (random, mut records) = (&mut StdRng::seed_from_u64(1), Vec::<Record>::new());
    for index in 0..count * IN_AN_HOUR {
        let [mut author, other] = [(); 2].map(|()| format!("u{}", random.random_range(0..60)));
        let earlier =
            records.get(random.random_range(0..index.max(1))).filter(|it| matches!(it.kind, Kind::Follow(_)));
        let kind = match (random.random_range(0..100), earlier) {
            _ if index % IN_AN_HOUR == 0 => Kind::Post,
            (0, _) => Kind::Deletion,
            (1..20, Some(follow)) => {
                author.clone_from(&follow.author);
                Kind::Unfollow(follow.number)
            }
            (20..60, _) if author != other => Kind::Follow(other),
            _ => Kind::Post,
        };
        let (number, time) = (index as u64 + 1, START + index as i64 * HOUR / IN_AN_HOUR as i64);
        records.push(Record { number, time, author, hashtags: vec![format!("h{}", index % 7)], kind });
    }
    records
}

/// The users and edges that some records leave.
fn size_after(records: &[Record]) -> Value {
    let mut follows = BTreeMap::new();
    for Record { number, author, kind, .. } in records {
        match kind {
            Kind::Follow(followee) => _ = follows.insert(number, [author, followee]),
            Kind::Unfollow(number) => _ = follows.remove(number),
            Kind::Deletion => follows.retain(|_, users| !users.contains(&author)),
            _ => {}
        }
    }
    json!([
        BTreeSet::from_iter(follows.values().flatten()).len(),
        BTreeSet::from_iter(follows.values()).len()
    ])
}

fn graph_size(board: &Board) -> Value {
    let graph = board.get("")["board"]["graph"].take();
    json!([graph["users"], graph["edges"]])
}

#[test]
fn each_hour_of_follows_is_applied_once_it_is_over_whenever_the_board_is_killed() {
    for version in [1, 2] {
        let (sandbox, records, server) = (Sandbox::new(), hours(7), StandIn::start(&[]));
        server.state().faults = [Fault::DropAfter(100), Fault::Resend(50, 200), Fault::Refuse].into();
        for hour in 1..7 {
            let board = start_board(&sandbox, &server.jetstream(version), SETTINGS);
            let sent = &records[..hour * IN_AN_HOUR + 100];
            server.state().records = sent.into();
            trends_after(sent, &board);
            // In the other hours it is killed with the update under way.
            if hour % 2 == 0 {
                let expected = size_after(&records[..hour * IN_AN_HOUR]);
                assert_ne!(expected, size_after(sent));
                until("the graph of the hours that are over", || graph_size(&board) == expected);
                let shown = board.get("")["board"].take();
                assert_eq!((&shown["graph"]["name"], &shown["notices"]), (&json!("board-main"), &json!([])));
                let files =
                    || sandbox.list("board/boards/main").into_iter().filter(|it| it.starts_with("follows-"));
                until("the applied events to go", || files().count() == 1);
            }
        }
    }
}

#[test]
fn a_graph_of_files_is_the_start_and_follows_can_be_ignored() {
    let (sandbox, records) = (Sandbox::new(), hours(2));
    sandbox.write("follows.csv", "follower,followee\nann,bob\n");
    let (server, flags) = (StandIn::start(&records), format!("{SETTINGS} --follows follows.csv"));
    let board = start_board(&sandbox, &server.jetstream(1), &flags);
    let size = size_after(&records[..IN_AN_HOUR]);
    let expected = json!([size[0].as_u64().unwrap() + 2, size[1].as_u64().unwrap() + 1]);
    until("the update", || graph_size(&board) == expected);

    let sandbox = Sandbox::new();
    let board = start_board(&sandbox, &server.jetstream(1), &format!("{SETTINGS} --ignore-follows"));
    trends_after(&records, &board);
    assert!(!sandbox.list("board/boards/main").iter().any(|name| name.starts_with("follows-")));
}

#[test]
fn at_its_memory_limit_the_graph_takes_no_new_user_and_says_so() {
    let (sandbox, server) = (Sandbox::new(), StandIn::start(&[]));
    let crowd = String::from_iter((0..80_000).map(|user| format!("did:plc:u{},fan{user}\n", user % 30)));
    sandbox.write("follows.csv", format!("followee,follower\n{crowd}"));
    let board = start_board(
        &sandbox,
        &server.jetstream(2),
        &format!("{SETTINGS} --follows follows.csv --memory 416MiB"),
    );
    server.state().records = hours(2).into_iter().filter(|it| it.kind != Kind::Deletion).collect();
    let size = eventually("the update", || Some(graph_size(&board)).filter(|size| size[1] != 80_000));
    assert!(size[0] == 80_030 && size[1].as_u64() > Some(80_000), "{size}");
    assert_eq!(board.get("")["board"]["notices"][0]["kind"], "graph");
}

#[test]
fn at_its_limit_of_follows_the_graph_only_shrinks_and_says_so() {
    let (records, fans) = (hours(2), 25_000);
    let follows =
        String::from_iter((0..60 * fans).map(|row| format!("did:plc:u{},{}\n", row % 60, row / 60)));
    let deletions = records[..IN_AN_HOUR].iter().filter(|it| it.kind == Kind::Deletion);
    let remaining = 60 - BTreeSet::from_iter(deletions.map(|it| &it.author)).len();
    for version in [1, 2] {
        let (sandbox, server) = (Sandbox::new(), StandIn::start(&records));
        sandbox.write("follows.csv", format!("followee,follower\n{follows}"));
        let flags = format!("{SETTINGS} --follows follows.csv --memory 416MiB");
        let board = start_board(&sandbox, &server.jetstream(version), &flags);
        let size = eventually("the update", || Some(graph_size(&board)).filter(|size| size[1] != 60 * fans));
        assert_eq!(size, json!([remaining + fans, remaining * fans]));
        let notice = board.get("")["board"]["notices"][0]["text"].take();
        assert!(notice.as_str().unwrap().contains("no new follows while it has 1,491,300"), "{notice}");
    }
}

#[test]
fn follow_events_of_version_1_are_applied() {
    let (sandbox, records) = (Sandbox::new(), hours(2));
    let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/follows-v1/follows-486000");
    sandbox.write("board/boards/main/follows-486000", std::fs::read(golden).unwrap());
    let server = StandIn::start(&records[IN_AN_HOUR..]);
    let board = start_board(&sandbox, &server.jetstream(1), SETTINGS);
    until("the update", || graph_size(&board) == json!([3, 2]));
}
