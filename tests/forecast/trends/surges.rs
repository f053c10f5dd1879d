//! What a trends engineer would plant in a network, to see what is listed and alerted.

use super::world::{TREND_MODEL, seconds, trained};
use crate::common::{Sandbox, alerts};
use crate::forecast::{DAY, Posts, predictions, time};

const HOUR: i64 = 3600;

/// Posts of a hashtag, evenly spread over some seconds, by so many accounts in turn.
fn planted(hashtag: &str, from: i64, length: i64, posts: i64, accounts: i64) -> impl Iterator<Item = String> {
    (0..posts).map(move |post| {
        format!("{},u{from}-{},{hashtag},,\n", from + post * length / posts, post % accounts)
    })
}

/// Writes the world's posts and some others to planted.csv, in time order.
fn plant(sandbox: &Sandbox, posts: &Posts, others: impl Iterator<Item = String>) {
    let mut rows = Vec::from_iter(posts.rows.iter().cloned().chain(others));
    rows.sort_by_key(|row| time(row));
    sandbox.write("planted.csv", posts.file(&rows));
}

#[test]
fn a_surge_of_an_old_hashtag_leads_the_list_and_bots_and_a_dead_flash_do_not() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let end = time(posts.rows.last().unwrap());
    let others = planted("old", end - 29 * DAY, 29 * DAY, 290, 290)
        .chain(planted("old", end - HOUR, HOUR, 120, 120))
        .chain(planted("bots", end - HOUR, HOUR, 900, 6))
        .chain(planted("flash", end - 10 * HOUR, HOUR, 150, 150));
    plant(&sandbox, &posts, others);
    for arguments in ["", TREND_MODEL] {
        sandbox.ok(&format!("predict --posts planted.csv {arguments} --out out"));
        let (rows, table) = (predictions(&sandbox, "out"), sandbox.table("out/predictions.csv"));
        assert!(rows[0]["hashtag"] == "#old" && rows[0]["probability"].as_f64() > Some(0.5), "{}", rows[0]);
        assert_eq!(table.cell("#bots", "posts"), 6.0);
        for hashtag in ["#bots", "#flash"] {
            assert!(
                table.cell(hashtag, "probability") < 0.4,
                "{arguments}: {}",
                sandbox.read("out/predictions.csv")
            );
        }
    }
}

#[test]
fn each_surge_raises_one_alert() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let surges = [12, 24].map(|day| time(&posts.rows[0]) + day * DAY);
    let steady = planted("old", time(&posts.rows[0]), 29 * DAY, 145, 145);
    plant(
        &sandbox,
        &posts,
        steady.chain(surges.into_iter().flat_map(|from| planted("old", from, 8 * HOUR, 400, 400))),
    );
    for arguments in [TREND_MODEL, "--horizon 1d", ""] {
        let all = alerts(&sandbox.ok(&format!("watch --posts planted.csv {arguments}")));
        let old = Vec::from_iter(all.iter().filter(|alert| alert["hashtag"] == "#old"));
        assert_eq!(old.len(), 2, "{arguments}: {old:?}");
        assert_ne!(old[0]["id"], old[1]["id"]);
        for (alert, surge) in old.into_iter().zip(surges) {
            assert!((surge..surge + 3 * HOUR).contains(&seconds(alert, "time")), "{arguments}: {alert}");
        }
    }
}

#[test]
fn a_stream_that_has_just_begun_alerts_for_a_new_hashtag_and_not_for_one_that_is_always_large() {
    let sandbox = trained();
    let posts = Posts::of(&sandbox);
    let start = time(&posts.rows[0]);
    let always_large = planted("large", start, 5 * DAY, 2_000, 2_000);
    plant(&sandbox, &posts, always_large.chain(planted("new", start + 9 * HOUR, 8 * HOUR, 400, 400)));
    let all = alerts(&sandbox.ok(&format!("watch --posts planted.csv {TREND_MODEL}")));
    let alerts_of = |hashtag: &str| all.iter().filter(|alert| alert["hashtag"] == hashtag).count();
    assert_eq!([alerts_of("#new"), alerts_of("#large")], [1, 0]);
}
