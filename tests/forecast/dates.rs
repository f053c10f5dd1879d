//! Posts with wrong dates are left out and counted, by every verb alike.

use super::{MODEL, Posts, time, trained};
use crate::common::{GRAPH, POSTS, Sandbox};

const IN_2099: i64 = 4_070_908_800;

#[test]
fn features_are_the_same_as_without_them() {
    let sandbox = Sandbox::with_world();
    let (posts, clean) = (Posts::of(&sandbox), sandbox.features(&format!("{GRAPH} {POSTS}")));
    for dates in [&[0][..], &[IN_2099], &[0, 1, IN_2099]] {
        let wrong = String::from_iter(dates.iter().map(|date| format!("{date},7,news,,\n")));
        sandbox.write("posts.csv", posts.file(&posts.rows) + &wrong);
        let words = format!("{} left out as dated far", dates.len());
        assert!(sandbox.ok(&format!("extract {GRAPH} {POSTS} --out out")).contains(&words));
        assert!(sandbox.ok("inspect posts.csv").contains(&words));
        assert!(sandbox.read("out/features.csv") == clean);
        assert_eq!(sandbox.json("out/summary.json")["posts"]["wrong_dates"], dates.len());
    }
}

#[test]
fn a_post_just_ahead_of_the_clock_lets_no_wrong_date_in() {
    let sandbox = trained();
    let mut posts = Posts::of(&sandbox);
    let shift = jiff::Timestamp::now().as_second() + 600 - time(posts.rows.last().unwrap());
    posts.change_times(|time| time + shift);
    sandbox.write("clean.csv", posts.file(&posts.rows));
    let hashtag = posts.rows.iter().rev().find_map(|row| row.split(',').nth(2).filter(|it| !it.is_empty()));
    let wrong = |date: i64| format!("{date},7,{},,\n", hashtag.unwrap());
    let (wrong, next_week) =
        ([IN_2099, 0, IN_2099].map(wrong), wrong(time(posts.rows.last().unwrap()) + 7 * 86_400));
    for (place, row) in [0, 9_000, posts.rows.len()].into_iter().zip(wrong) {
        posts.rows.insert(place, row);
    }
    sandbox.write("wrong.csv", posts.file(&posts.rows) + &next_week);

    for model in [format!("{GRAPH} {MODEL}"), "--horizon 1d --predict-at 4 --viral-at 15".into()] {
        let results = |file: &str| {
            sandbox.ok(&format!("predict --posts {file} {model} --out out"));
            let watched = sandbox.run(&format!("watch --posts {file} {model}"));
            assert_eq!(
                watched.stderr.contains("4 left out as dated far"),
                file == "wrong.csv",
                "{}",
                watched.stderr
            );
            (sandbox.read("out/predictions.csv"), watched.stdout)
        };
        let clean = results("clean.csv");
        assert!(clean.0.lines().count() > 2 && clean.1.lines().count() > 2 && results("wrong.csv") == clean);
    }
}
