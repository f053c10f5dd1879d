//! The posts that the tests of boards push, and a model of them.

use crate::common::{Prepared, Sandbox};

pub const SETTINGS: &str = "--horizon 1d --predict-at 5 --viral-at 20";
pub const FIXED_MODEL: &str = "--model model/model.gsm --keep-model";

/// Some days of posts in time order, as a file for each day. Each day two of eight new hashtags take off, and
/// their first hours give them away. The hashtags' names have markup in them.
pub fn days(count: i64) -> Vec<String> {
    days_with_gaps(count, [1800, 4000])
}

/// The same, with the seconds between the first posts of the hashtags that take off, and of the others.
pub fn days_with_gaps(count: i64, gaps: [i64; 2]) -> Vec<String> {
    let day = |day: i64| {
        let mut posts = Vec::new();
        for hashtag in 0..8 {
            let (size, gap) =
                if (day + hashtag) % 4 == 0 { (60, gaps[0]) } else { (6 + (day + hashtag) % 5, gaps[1]) };
            let start = hashtag * 3000 + day * 131 % 900;
            let time = |post: i64| start + post.min(10) * gap + (post - 10).max(0) * 400;
            posts.extend((0..size).map(|post| (time(post), (day * 7 + post * 13) % 997, hashtag)));
        }
        posts.sort_unstable();
        let row = |(time, user, hashtag)| {
            format!("{},u{user},<!d{day}&h{hashtag}>\n", 1_700_006_400 + day * 86_400 + time)
        };
        "time,user,hashtags\n".to_owned() + &String::from_iter(posts.into_iter().map(row))
    };
    (0..count).map(day).collect()
}

/// The same posts as one file.
pub fn joined(days: &[String]) -> String {
    let rows = days.iter().flat_map(|day| day.lines().skip(1)).map(|row| format!("{row}\n"));
    "time,user,hashtags\n".to_owned() + &String::from_iter(rows)
}

/// A sandbox with the posts of `days(40)` as posts.csv, and a model of them as model/model.gsm.
pub fn with_model() -> Sandbox {
    static FILES: Prepared = Prepared::new();
    FILES.copy(|| {
        let sandbox = Sandbox::new();
        sandbox.write("posts.csv", joined(&days(40)));
        sandbox.ok(&format!("train --posts posts.csv {SETTINGS} --out model"));
        sandbox
    })
}
