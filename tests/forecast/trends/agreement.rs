//! A forecast depends on the posts up to its time, and on nothing else.

use serde_json::Value;

use super::world::{SETTINGS, TREND_MODEL, as_prediction, seconds, trained};
use crate::common::{Cluster, GRAPH, Sandbox, alerts};
use crate::forecast::{DAY, Posts, predictions, time};

/// What `predict` lists for the posts up to a time, at which there is a post.
fn cut_at(sandbox: &Sandbox, posts: &Posts, now: i64, arguments: &str) -> Vec<Value> {
    let rows = &posts.rows[..posts.rows.partition_point(|row| time(row) <= now)];
    assert_eq!(time(rows.last().unwrap()), now, "no post is at that time");
    sandbox.write("cut.csv", posts.file(rows));
    sandbox.ok(&format!("predict --posts cut.csv {arguments} --out cut"));
    predictions(sandbox, "cut")
}

#[test]
fn cutting_the_posts_at_a_time_changes_no_forecast_for_that_time() {
    let sandbox = trained();
    let mut posts = Posts::of(&sandbox);
    // With whole hours, there are posts at every step of the history.
    posts.change_times(|time| time / 3600 * 3600);
    sandbox.write("hourly.csv", posts.file(&posts.rows));
    for arguments in [format!("{TREND_MODEL} {GRAPH}"), SETTINGS.into()] {
        sandbox.ok(&format!("predict --posts hourly.csv {arguments} --every 5h --out whole"));
        let history = sandbox.rows("whole/history.csv");
        for row in [100, history.len() / 2, history.len() - 100].map(|index| &history[index]) {
            let then = history.iter().filter(|it| it["time"] == row["time"]).map(as_prediction);
            assert_eq!(cut_at(&sandbox, &posts, seconds(row, "time"), &arguments), Vec::from_iter(then));
        }
        assert!(history[history.len() / 2]["probability"].is_f64());
    }
}

#[test]
fn one_run_daily_runs_and_a_cluster_agree() {
    let sandbox = trained();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 2, ""));
    for (state, arguments) in [("given", format!("{TREND_MODEL} {GRAPH}")), ("learned", SETTINGS.into())] {
        sandbox.ok(&format!("predict --posts posts.csv {arguments} --every 1d --out once"));
        let expected = sandbox.read("once/predictions.csv");
        assert!(predictions(&sandbox, "once").iter().filter(|row| row["probability"].is_f64()).count() > 5);
        cluster.ok(&format!("predict --posts posts.csv {arguments} --out remote"));
        assert_eq!(sandbox.read("remote/predictions.csv"), expected);

        let mut history = Vec::new();
        for day in 0..30 {
            sandbox.write("day.csv", posts.overlapping_day(day));
            let predict =
                format!("predict --posts day.csv {arguments} --state {state} --every 1d --out daily");
            sandbox.ok(&if day % 10 == 5 { cluster.to(&predict) } else { predict });
            history.extend(sandbox.rows("daily/history.csv"));
        }
        assert_eq!(sandbox.read("daily/predictions.csv"), expected);
        assert!(history == sandbox.rows("once/history.csv"));
    }
}

#[test]
fn an_alert_is_the_row_that_predict_would_list_and_a_state_changes_none() {
    let sandbox = trained();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 2, ""));
    for (state, arguments) in [("given", format!("{TREND_MODEL} {GRAPH}")), ("learned", SETTINGS.into())] {
        let all = alerts(&sandbox.ok(&format!("watch --posts posts.csv {arguments}")));
        assert!(all.len() > 20 && all.iter().all(|alert| alert["probability"].as_f64() >= Some(0.5)));
        assert_eq!(alerts(&cluster.ok(&format!("watch --posts posts.csv {arguments}"))), all);
        let at_a_post = all.iter().filter(|alert| seconds(alert, "time") % (DAY / 8) != 0);
        for alert in at_a_post.step_by(all.len() / 3) {
            assert!(
                cut_at(&sandbox, &posts, seconds(alert, "time"), &arguments).contains(&as_prediction(alert)),
                "{alert}"
            );
        }

        let mut in_parts = Vec::new();
        for part in [&posts.rows[..9_000], &posts.rows[8_000..20_000], &posts.rows[19_999..]] {
            sandbox.write("part.csv", posts.file(part));
            in_parts
                .extend(alerts(&sandbox.ok(&format!("watch --posts part.csv {arguments} --state {state}"))));
        }
        assert_eq!(in_parts, all);
        // The two verbs share a state.
        sandbox.ok(&format!("predict --posts part.csv {arguments} --state {state} --out after"));
        sandbox.ok(&format!("predict --posts posts.csv {arguments} --out once"));
        assert_eq!(sandbox.read("after/predictions.csv"), sandbox.read("once/predictions.csv"));
    }
}

#[test]
fn posts_wait_in_the_state_until_settings_can_be_chosen_from_them() {
    let sandbox = Sandbox::with_world();
    let posts = Posts::of(&sandbox);
    for (verb, part) in [("predict --out out", &posts.rows[..300]), ("watch", &posts.rows[200..900])] {
        sandbox.write("part.csv", posts.file(part));
        sandbox.ok(&format!("{verb} --posts part.csv --state state"));
    }
    sandbox.write("part.csv", posts.file(&posts.rows[900..]));
    assert!(sandbox.ok("predict --posts part.csv --state state --out parts").contains("28,000 counted"));
    sandbox.ok("predict --posts posts.csv --out once");
    assert_eq!(sandbox.read("parts/predictions.csv"), sandbox.read("once/predictions.csv"));
}
