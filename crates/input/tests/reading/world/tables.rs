//! The world as delimited text, JSON lines and Weng's timelines.

use std::collections::BTreeMap;

use serde_json::json;

use super::{File, Post, World, lines, written};

pub fn posts(world: &World) -> Vec<Vec<File>> {
    let repost_of = |post| world.original_author(post).unwrap_or_default();
    let posts = || world.posts.iter();
    let plain = posts().map(|post| {
        format!(
            "{},{},#{},{},{}",
            post.second,
            post.user,
            post.hashtag,
            repost_of(post),
            post.mentions.join(" ")
        )
    });
    let spreadsheet = posts().map(|post| {
        let time = written(post.second, "%d/11/2023 %T");
        format!(
            "{:?};{};{time};{};['{}']\r",
            post.mentions.join(", "),
            post.user,
            repost_of(post),
            post.hashtag
        )
    });
    let spreadsheet =
        lines("\u{feff}Export\r\n\r\nMentions;Author;Created At;Retweet Of;Tags\r\n", spreadsheet);
    let utf16 = String::from_utf8_lossy(&spreadsheet).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with_text = posts().map(|post| {
        let text = format!("\"A \"\"line\"\",\nthen #{}!\"", post.hashtag);
        format!("{}000\t{}\t{text}\t{}\t{}", post.second, post.user, repost_of(post), post.mentions.join(","))
    });
    let objects = posts().map(|post| {
        let original = world.original_author(post);
        json!({"time": written(post.second, "%FT%TZ"), "user": post.user, "hashtags": [post.hashtag], "repost_of": original, "mentions": post.mentions})
    });
    vec![
        vec![("posts.csv", lines("time,user,hashtags,repost_of,mentions\n", plain))],
        vec![("spreadsheet.csv", utf16)],
        vec![("text.tsv", lines("timestamp\tuser_id\ttext\trepost_of\tmentions\n", with_text))],
        vec![("posts.jsonl", lines("", objects))],
        vec![
            (
                "timeline_tag_rt.anony.dat",
                timelines(world, |post| {
                    world.original_author(post).into_iter().map(|author| format!(",{author}")).collect()
                }),
            ),
            ("timeline_tag.anony.dat", timelines(world, |_| vec![String::new()])),
            (
                "timeline_tag_men.anony.dat",
                timelines(world, |post| post.mentions.iter().map(|user| format!(",{user}")).collect()),
            ),
        ],
    ]
}

/// A line for each hashtag, with an entry for each of the `endings` of each post.
fn timelines(world: &World, endings: impl Fn(&Post) -> Vec<String>) -> Vec<u8> {
    let mut timelines: BTreeMap<&str, String> = BTreeMap::new();
    for post in &world.posts {
        for ending in endings(post) {
            *timelines.entry(&post.hashtag).or_default() +=
                &format!(" {},{}{ending}", post.second, post.user);
        }
    }
    lines("", timelines.iter().map(|(hashtag, entries)| format!("{hashtag}{entries}")))
}

pub fn follows(world: &World) -> Vec<File> {
    let follows = || world.follows.iter();
    vec![
        ("follows.csv", lines("follower,followee\n", follows().map(|(from, to)| format!("{from},{to}")))),
        (
            "edges.txt",
            lines(
                "# Directed graph\n# FromNodeId\tToNodeId\n",
                follows().map(|(from, to)| format!("{to}\t{from}\t1")),
            ),
        ),
        ("edges.csv", lines("weight,target,source\n", follows().map(|(from, to)| format!("1,{from},{to}")))),
        ("follows.jsonl", lines("", follows().map(|(from, to)| json!({"user_id": to, "follower_id": from})))),
    ]
}

pub fn users(world: &World) -> Vec<File> {
    let users = || world.users.iter();
    let objects: Vec<_> = users().map(|(user, place)| json!({"id": user, "country": place})).collect();
    vec![
        ("users.csv", lines("user,geography\n", users().map(|(user, place)| format!("{user},\"{place}\"")))),
        ("users.tsv", lines("Time Zone\tUser ID\n", users().map(|(user, place)| format!("{place}\t{user}")))),
        ("users.json", format!("{:#}", json!(objects)).into_bytes()),
    ]
}
