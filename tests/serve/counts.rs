//! What a board counts, learns, hides and forgets.

use std::io::Write;

use serde_json::{Value, json};

use super::world::{FIXED_MODEL, SETTINGS, days, days_with_gaps, joined, with_model};
use crate::common::{Board, Sandbox, alerts, eventually, until};

#[track_caller]
fn assert_like_predict(sandbox: &Sandbox, trends: &[Value], flags: &str, columns: &[&str]) {
    sandbox.ok(&format!("predict --posts posts.csv {flags} --out predicted"));
    let rows = sandbox.rows("predicted/predictions.csv");
    assert!(rows.len() == trends.len() && rows.len() > 3, "{} and {}", rows.len(), trends.len());
    let as_float = |value: &Value| value.as_f64().map_or(value.clone(), Value::from);
    for row in &rows {
        let trend = trends.iter().find(|trend| trend["hashtag"] == row["hashtag"]).unwrap();
        for &column in columns {
            assert_eq!(as_float(&trend[column]), as_float(&row[column]), "{column}");
        }
    }
}

#[test]
fn kills_and_repeated_pushes_change_no_forecast_and_no_alert() {
    let (sandbox, days) = (with_model(), days(40));
    let mut board = Board::start(&sandbox, FIXED_MODEL);
    for (number, day) in days.iter().enumerate() {
        if number % 5 == 1 {
            let unanswered = board.http.send("POST", "/v1/boards/main/posts", &[], day.as_bytes());
            if number % 10 == 1 {
                board.process.signal("TERM");
                assert_eq!(board.process.ended(), Some(0));
            }
            drop((board, unanswered));
            board = Board::start(&sandbox, FIXED_MODEL);
            assert_eq!(board.post("/posts", &days[number - 1])["repeated"], true);
        }
        board.post("/posts", day);
    }
    let columns = [
        "probability",
        "expected_posts",
        "expected_low",
        "expected_high",
        "posts",
        "drivers",
        "usual_posts",
        "target",
    ];
    assert_like_predict(&sandbox, &board.trends_after(&days[39]), "--model model/model.gsm", &columns);
    assert_eq!(board.count("posts") as usize, joined(&days).lines().count() - 1);

    let watched = sandbox.ok("watch --posts posts.csv --model model/model.gsm");
    let watched = alerts(&watched).into_iter().map(|alert| alert["id"].clone());
    let expected = Vec::from_iter((1..).zip(watched).map(|(number, id)| (json!(number), id)));
    assert!(expected.len() > 20);
    let alerts = board.alerts().into_iter().map(|it| (it["number"].clone(), it["alert"]["id"].clone()));
    assert_eq!(Vec::from_iter(alerts), expected);
}

#[test]
fn it_learns_by_itself_and_scores_its_forecasts() {
    let (sandbox, days) = (Sandbox::new(), days(45));
    let board = Board::start(&sandbox, SETTINGS);
    let retrainings = || board.get("/record")["retrainings"].as_array().unwrap().clone();
    for (number, part) in [&days[..15], &days[15..30], &days[30..]].into_iter().enumerate() {
        board.post("/posts", joined(part));
        until("a retraining", || retrainings().len() > number);
    }
    let record = board.get("/record");
    for retraining in &retrainings()[..2] {
        let [new, old] = ["skill", "previous_skill"].map(|name| retraining[name].as_f64().unwrap());
        assert_eq!(retraining["adopted"], new >= old);
    }
    let number = |name: &str| record[name].as_f64().unwrap();
    assert!(number("forecasts") > 1000.0 && number("error") < number("no_change_error"), "{record}");
    assert!(number("true_alerts") > number("alerts") / 2.0, "{record}");

    let trends = board.trends_after(&days[44]);
    drop(board);
    let board = Board::start(&sandbox, "");
    assert_eq!((board.trends_after(&days[44]), board.get("/record")), (trends, record));
}

#[test]
fn a_model_that_backtests_worse_is_not_adopted() {
    let (sandbox, misleading) = (Sandbox::new(), days_with_gaps(32, [4000, 1800]));
    let posts = joined(&[&misleading, &days(40)[32..]].concat());
    sandbox.write("posts.csv", &posts);
    // This model has seen the last days, and the board's own will have seen only the misleading ones.
    sandbox.ok(&format!("train --posts posts.csv {SETTINGS} --out model"));
    let board = Board::start(&sandbox, "--model model/model.gsm");
    board.post("/posts", &posts);
    let retraining = eventually("a retraining", || board.get("/record")["retrainings"].get(0).cloned());
    assert!(retraining["skill"].as_f64() < retraining["previous_skill"].as_f64(), "{retraining}");
    assert_eq!(retraining["adopted"], false);
    assert_like_predict(&sandbox, &board.trends_after(&posts), "--model model/model.gsm", &["probability"]);
}

#[test]
fn a_replay_under_other_flags_gives_no_earlier_surge_a_second_alert() {
    let sandbox = with_model();
    let board = Board::start(&sandbox, &format!("{FIXED_MODEL} --alert-at 0.9"));
    board.post("/posts", joined(&days(8)));
    let before = board.alerts();
    drop(board);
    let after = Board::start(&sandbox, &format!("{FIXED_MODEL} --alert-at 0.05")).alerts();
    let time = |it: &Value| it["alert"]["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!(before.len() > 2 && after.starts_with(&before) && after.iter().map(time).is_sorted());
}

#[test]
fn posts_that_wait_for_settings_are_ranked_meanwhile() {
    let (sandbox, posts) = (Sandbox::new(), joined(&days(2)));
    sandbox.write("posts.csv", &posts);
    let board = Board::start(&sandbox, "");
    board.post("/posts", &posts);
    assert!(!board.trends_after(&posts).is_empty());
    assert_eq!(board.count("waiting_posts") as usize, posts.lines().count() - 1);
}

#[test]
fn hiding_lasts_across_restarts_and_can_be_undone() {
    let sandbox = Sandbox::new();
    let posts = |start: i64| {
        let row = |user| format!("{},u{user},spam ham\n", 1_700_000_000 + start + user);
        "time,user,hashtags\n".to_owned() + &String::from_iter((start..start + 6).map(row))
    };
    let listed = |board: &Board, csv: &str| {
        Vec::from_iter(board.trends_after(csv).iter().map(|it| format!("{} {}", it["hashtag"], it["posts"])))
            .join(",")
    };
    let board = Board::start(&sandbox, SETTINGS);
    board.post("/hidden", r##"{"hashtag": "#Spam", "hidden": true}"##);
    board.post("/hidden", r#"{"account": "u2", "hidden": true}"#);
    drop(board);
    let board = Board::start(&sandbox, SETTINGS);
    board.post("/posts", posts(0));
    assert_eq!(listed(&board, &posts(0)), r##""#ham" 5"##);
    assert_eq!(board.get("/hidden"), json!({ "hashtags": ["#spam"], "accounts": ["u2"] }));
    assert_eq!(board.get("/hashtags?query=SP")["hashtags"][0]["hidden"], true);

    board.post("/hidden", r#"{"hashtag": "spam", "hidden": false}"#);
    assert_eq!(listed(&board, &posts(0)), r##""#ham" 5,"#spam" 5"##);
    assert_eq!(board.get("/hashtags/%23spam")["curve"].as_array().unwrap().last().unwrap(), 5);
}

#[test]
fn bad_records_are_counted_and_silence_makes_it_stale() {
    let sandbox = Sandbox::new();
    let board = Board::start(&sandbox, &format!("{SETTINGS} --stale-after 1s"));
    let pushed = board.post("/posts", days(1)[0].clone() + "never,u1,a\n");
    assert_eq!((&pushed["skipped_records"], board.count("skipped_records")), (&json!(1), 1));
    until("staleness", || board.get("/trends")["stale"] == true);
    let metrics = board.http.call("GET", "/metrics", &[], "").body;
    assert!(metrics.contains("groundswell_board_stale{board=\"main\"} 1"), "{metrics}");
    assert!(metrics.contains("groundswell_board_skipped_records_total{board=\"main\"} 1"), "{metrics}");
    assert_eq!(board.http.call("POST", "/v1/boards/main/posts", &[], "no,such,columns\n1,2,3\n").status, 400);
    assert_eq!(
        board.http.call("POST", "/v1/boards/main/posts", &["Content-Length: 999999999"], "").status,
        413
    );
}

#[test]
fn a_record_that_a_crash_left_unfinished_is_cut_off() {
    let (sandbox, days) = (Sandbox::new(), days(3));
    sandbox.write("posts.csv", joined(&days));
    for day in &days {
        Board::start(&sandbox, SETTINGS).post("/posts", day);
        let log =
            sandbox.list("board/boards/main").into_iter().find(|name| name.starts_with("log-")).unwrap();
        let mut log =
            std::fs::File::options().append(true).open(sandbox.path(&format!("board/boards/main/{log}")));
        log.as_mut().unwrap().write_all(b"\xff\0\0\0\0\0\0\0GSWBDLOG").unwrap();
    }
    let trends = Board::start(&sandbox, SETTINGS).trends_after(&days[2]);
    assert_like_predict(&sandbox, &trends, SETTINGS, &["posts", "usual_posts", "target"]);
}

#[test]
fn at_its_memory_limit_it_forgets_the_quietest_hashtags_and_says_so() {
    let (sandbox, flags) = (Sandbox::new(), format!("{SETTINGS} --memory 160MiB"));
    let board = Board::start(&sandbox, &flags);
    for part in 0..8 {
        let row = |post: i64| {
            let hashtag = if post % 100 == 0 { "busy".into() } else { format!("once{post}") };
            format!("{},u{post},{hashtag}\n", 1_700_000_000 + post / 10)
        };
        board.post(
            "/posts",
            "time,user,hashtags\n".to_owned() + &String::from_iter((part * 10_000..).take(10_000).map(row)),
        );
    }
    let state = |board: &Board| {
        let posts = eventually("the ranking", || {
            board.get("/trends")["hashtags"][0]["posts"].as_u64().filter(|&it| it >= 800)
        });
        (posts, board.count("hashtags"), board.count("forgotten_hashtags"))
    };
    let (posts, remembered, forgotten) = state(&board);
    assert!(posts == 800 && forgotten > 40_000 && remembered + forgotten == 79_201);
    assert_eq!(board.get("")["board"]["notices"][0]["kind"], "memory");
    drop(board);
    assert_eq!(state(&Board::start(&sandbox, &flags)), (posts, remembered, forgotten));
}

#[test]
fn history_is_counted_once_and_raises_no_alert() {
    let (sandbox, days) = (with_model(), days(40));
    sandbox.write("history.csv", joined(&days[..39]));
    let flags = format!("{FIXED_MODEL} --history history.csv");
    let board = Board::start(&sandbox, &flags);
    assert!(!board.trends_after(&days[38]).is_empty() && board.alerts().is_empty());
    drop(board);
    let board = Board::start(&sandbox, &flags);
    board.post("/posts", &days[39]);
    let columns = ["posts", "usual_posts", "target", "probability"];
    assert_like_predict(&sandbox, &board.trends_after(&days[39]), "--model model/model.gsm", &columns);
    assert_eq!(board.count("posts"), joined(&days).lines().count() as u64 - 1);
    assert!(!board.alerts().is_empty());
}
