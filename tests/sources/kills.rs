//! A board that follows failing servers and is killed again and again must end as if nothing had happened.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::stand_in::{Fault, Kind, Record, StandIn, TOKEN};
use super::{is_counted, spawn_board, start_board, trends_after};
use crate::common::{Board, Sandbox, alerts, eventually};

const MODEL: &str = "--model trained/model.gsm";
const ALERT_AT: &str = "--alert-at 0.2";

/// The id of each alert, by its number.
fn alert_ids(board: &Board) -> BTreeMap<u64, String> {
    let entry = |it: &Value| (it["number"].as_u64().unwrap(), it["alert"]["id"].as_str().unwrap().to_owned());
    board.alerts().iter().map(entry).collect()
}

/// The made-up world's posts, with some of them turned into reposts, bad records and posts that do not count.
fn records(sandbox: &Sandbox, count: usize, random: &mut StdRng) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    for (number, line) in (1..).zip(sandbox.read("posts.csv").lines().skip(1).take(count)) {
        let cells = Vec::from_iter(line.split(','));
        let hashtags = Vec::from_iter(cells[2].split_whitespace().map(String::from));
        let is_original = |it: &&Record| it.kind == Kind::Post && it.hashtags == hashtags;
        let original = records.iter().rev().take(200).find(is_original).filter(|_| !cells[3].is_empty());
        let kind = match random.random_range(0..100) {
            0 => Kind::Malformed,
            1 => Kind::Uncounted,
            _ => original.map_or(Kind::Post, |it| Kind::Repost(it.author.clone(), it.number)),
        };
        let time = cells[0].parse::<i64>().unwrap() * 1_000_000 + number as i64;
        records.push(Record { number, time, author: cells[1].into(), hashtags, kind });
    }
    records
}

/// Only a model that is kept makes the alerts independent of when a training ends.
fn survives_kills(
    kills: usize,
    keeps_model: bool,
    source_of: fn(&StandIn) -> String,
    as_json: fn(&Record) -> Value,
) {
    let (sandbox, random) = (Sandbox::with_world(), &mut StdRng::seed_from_u64(kills as u64));
    sandbox.ok("train --posts posts.csv --horizon 1d --predict-at 10 --viral-at 40 --out trained");
    let records = records(&sandbox, 12_000, random);
    sandbox.write("all.jsonl", String::from_iter(records.iter().map(|it| format!("{}\n", as_json(it)))));
    let server = StandIn::start(&[]);
    let fault = |_| match (random.random_range(0..4), random.random_range(1..400)) {
        (0, _) => Fault::Refuse,
        (1, count) => Fault::DropAfter(count),
        (2, count) => Fault::StallAfter(count, Duration::from_millis(300)),
        (_, count) => Fault::Resend(count / 2, count),
    };
    server.state().faults = (0..2 * kills).map(fault).collect();

    let keep = if keeps_model { "--keep-model" } else { "" };
    let (flags, mut alerts_seen) = (format!("{MODEL} {ALERT_AT} {keep} --lateness 0s"), Vec::new());
    for (kill, new) in records.chunks(records.len().div_ceil(kills)).enumerate() {
        let process = spawn_board(&sandbox, &source_of(&server), &flags);
        // Every fifth kill may come while the board is still recovering.
        let (board, _recovering) = if kill % 5 == 4 {
            (None, Some(process))
        } else {
            (Some(Board::once_serving(&sandbox, process)), None)
        };
        let (before, during) = new.split_at(new.len() / 4);
        server.state().records.extend_from_slice(before);
        if let Some(board) = &board {
            trends_after(before, board);
        }
        for piece in during.chunks(during.len().div_ceil(8)) {
            server.state().records.extend_from_slice(piece);
            std::thread::sleep(Duration::from_millis(random.random_range(0..80)));
        }
        alerts_seen.extend(board.iter().flat_map(alert_ids));
    }

    server.state().faults.clear();
    let board = start_board(&sandbox, &source_of(&server), &flags);
    let listed = trends_after(&records, &board);
    let shown = board.get("")["board"].take();
    assert_eq!(shown["counts"]["posts"], records.iter().filter(is_counted).count(), "{shown}");
    assert_eq!(shown["counts"]["gaps"], 0, "{shown}");

    sandbox.ok(&format!("predict --posts all.jsonl --skip-bad-rows {MODEL} --out predicted"));
    let predicted = sandbox.rows("predicted/predictions.csv");
    assert!(predicted.len() > 5 && listed.len() == predicted.len(), "{listed:?}\n{predicted:?}");
    let forecast = if keeps_model { &["probability", "expected_posts"][..] } else { &[] };
    for (rank, row) in predicted.iter().enumerate() {
        let place = listed.iter().position(|trend| trend["hashtag"] == row["hashtag"]).unwrap();
        assert!(place == rank || !keeps_model);
        for &column in ["posts", "usual_posts", "target"].iter().chain(forecast) {
            assert_eq!(listed[place][column].as_f64(), row[column].as_f64(), "{column} of {row:?}");
        }
    }

    let logged = alert_ids(&board);
    assert!(HashSet::<&String>::from_iter(logged.values()).len() == logged.len() && logged.len() > 10);
    assert!(!alerts_seen.is_empty() && alerts_seen.iter().all(|(number, id)| logged[number] == *id));
    assert!(!format!("{shown} {}", sandbox.read("board.log")).contains(TOKEN));
    if keeps_model {
        let watched = sandbox.ok(&format!("watch --posts all.jsonl {MODEL} {ALERT_AT}"));
        let id = |alert: &Value| alert["id"].as_str().unwrap().to_owned();
        assert_eq!(Vec::from_iter(logged.into_values()), Vec::from_iter(alerts(&watched).iter().map(id)));
    } else {
        eventually("a retraining", || board.get("/record")["retrainings"].get(0).cloned());
        assert_one_alert_for_each_surge(&board);
    }
}

/// A surge lasts a horizon at least, so two alerts of a hashtag that are closer are the same one under two ids.
fn assert_one_alert_for_each_surge(board: &Board) {
    let mut latest = HashMap::new();
    for logged in board.alerts() {
        let time = logged["alert"]["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
        let previous = latest.insert(logged["alert"]["hashtag"].to_string(), time);
        assert!(previous.is_none_or(|previous| time - previous >= 86_400), "{logged}");
    }
}

fn each_source_survives_kills(kills: usize) {
    std::thread::scope(|scope| {
        scope.spawn(|| survives_kills(kills, true, |it| it.jetstream(1), |it| it.jetstream(false, 0)));
        scope.spawn(|| survives_kills(kills, true, |it| it.jetstream(2), |it| it.jetstream(true, 0)));
        scope.spawn(|| survives_kills(kills, true, StandIn::mastodon, Record::mastodon));
        scope.spawn(|| survives_kills(kills, false, |it| it.jetstream(2), |it| it.jetstream(true, 0)));
    });
}

#[test]
fn counts_and_alerts_survive_five_kills() {
    each_source_survives_kills(5);
}

#[test]
#[ignore = "starts a board 200 times"]
fn counts_and_alerts_survive_fifty_kills() {
    each_source_survives_kills(50);
}
