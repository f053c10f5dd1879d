//! The world as each platform would tell it, traps included.

use serde_json::{Value, json};

use super::{File, World, lines, written};

pub fn posts(world: &World) -> Vec<Vec<File>> {
    let all = |record: fn(&World, usize) -> Value| {
        (0..world.posts.len()).map(|index| record(world, index)).collect::<Vec<_>>()
    };
    let tweets = all(twitter_v1);
    let searches = tweets.chunks(100).map(|page| format!("{:#}", json!({"statuses": page})));
    let indices: Vec<_> = (0..world.posts.len()).rev().collect();
    let events = all(bluesky);
    let (earlier, later) = events.split_at(events.len() / 2);
    vec![
        vec![("twitter-v1.jsonl", lines("{\"limit\":{\"track\":5}}\n", &tweets))],
        vec![("twitter-v1-search.json", lines("", searches))],
        vec![("twitter-v2.jsonl", lines("", indices.chunks(100).map(|page| twitter_v2_page(world, page))))],
        vec![("twitter-v2-flat.jsonl", lines("", all(twitter_v2_flat)))],
        vec![("mastodon.json", json!(all(mastodon)).to_string().into_bytes())],
        // The reposts come before their originals.
        vec![
            ("bluesky-later.jsonl", lines("", later)),
            ("bluesky-earlier.jsonl", lines("", earlier.iter().map(in_newer_form))),
        ],
    ]
}

fn twitter_v1(world: &World, index: usize) -> Value {
    let post = &world.posts[index];
    let mut tweet = json!({
        "created_at": written(post.second, "%a Nov %d %T +0000 2023"),
        "id": index + 1,
        "user": {"id_str": post.user, "time_zone": null},
        "entities": {"hashtags": [], "user_mentions": [{"id_str": "cut_short"}]},
    });
    let mentions: Vec<_> = post.mentions.iter().map(|user| json!({"id_str": user})).collect();
    match post.original {
        Some(original) => tweet["retweeted_status"] = twitter_v1(world, original),
        None => {
            tweet["extended_tweet"] =
                json!({"entities": {"hashtags": [{"text": post.hashtag}], "user_mentions": mentions}})
        }
    }
    tweet
}

fn twitter_v2(world: &World, index: usize) -> Value {
    let post = &world.posts[index];
    let mentions: Vec<_> = post.mentions.iter().map(|user| json!({"id": user})).collect();
    let mut tweet = json!({"id": (index + 1).to_string(), "created_at": written(post.second, "%FT%T.000Z"), "author_id": post.user, "text": "…"});
    match post.original {
        Some(original) => {
            tweet["referenced_tweets"] = json!([{"type": "retweeted", "id": (original + 1).to_string()}])
        }
        None => tweet["entities"] = json!({"hashtags": [{"tag": post.hashtag}], "mentions": mentions}),
    }
    tweet
}

fn twitter_v2_page(world: &World, page: &[usize]) -> Value {
    let data: Vec<_> = page.iter().map(|&index| twitter_v2(world, index)).collect();
    let originals: Vec<_> =
        page.iter().filter_map(|&index| Some(twitter_v2(world, world.posts[index].original?))).collect();
    json!({"data": data, "includes": {"tweets": originals}, "meta": {"result_count": page.len()}})
}

fn twitter_v2_flat(world: &World, index: usize) -> Value {
    let mut tweet = twitter_v2(world, index);
    if let Some(original) = world.posts[index].original {
        tweet["referenced_tweets"][0] = twitter_v2(world, original);
        tweet["referenced_tweets"][0]["type"] = json!("retweeted");
    }
    tweet
}

fn mastodon(world: &World, index: usize) -> Value {
    let post = &world.posts[index];
    // Half of the statuses come from the users' own server, which leaves its domain out.
    let account = |user: &String| {
        let name = if index.is_multiple_of(2) { user } else { user.trim_end_matches("@home.example") };
        json!({"id": 7, "acct": name, "url": "https://home.example/@someone"})
    };
    json!({
        "id": index + 1,
        "created_at": written(post.second, "%FT%T.000Z"),
        "account": account(&post.user),
        "reblog": post.original.map(|original| mastodon(world, original)),
        "tags": if post.original.is_some() { json!([]) } else { json!([{"name": post.hashtag}]) },
        "mentions": post.mentions.iter().map(account).collect::<Vec<_>>(),
    })
}

fn event(user: &str, second: i64, collection: &str, rkey: usize, record: Option<Value>) -> Value {
    let operation = if record.is_some() { "create" } else { "delete" };
    let commit =
        json!({"operation": operation, "collection": collection, "rkey": rkey.to_string(), "record": record});
    json!({"did": user, "time_us": second * 1_000_000, "kind": "commit", "commit": commit})
}

fn bluesky(world: &World, index: usize) -> Value {
    let post = &world.posts[index];
    if let Some(original) = post.original {
        let uri = format!("at://{}/app.bsky.feed.post/{original}", world.posts[original].user);
        return event(
            &post.user,
            post.second,
            "app.bsky.feed.repost",
            index,
            Some(json!({"subject": {"uri": uri}})),
        );
    }
    let mentions =
        post.mentions.iter().map(|user| json!({"$type": "app.bsky.richtext.facet#mention", "did": user}));
    let features: Vec<_> =
        mentions.chain([json!({"$type": "app.bsky.richtext.facet#tag", "tag": post.hashtag})]).collect();
    let record = json!({"createdAt": "2099-01-01T00:00:00Z", "facets": [{"features": features}], "tags": [post.hashtag]});
    event(&post.user, post.second, "app.bsky.feed.post", index, Some(record))
}

fn in_newer_form(event: &Value) -> Value {
    let mut payload = event["commit"].clone();
    payload["$type"] = json!("network.bsky.jetstream.subscribeEvents#commit");
    payload["did"] = event["did"].clone();
    payload["time"] = json!(event["time_us"].as_i64().map(|time| written(time / 1_000_000, "%FT%T.000000Z")));
    json!({"$type": "message", "payload": payload})
}

/// Each follow is also made the other way round, and taken back.
pub fn bluesky_follows(world: &World) -> File {
    let follow = |user: &str, rkey, subject: Option<&String>| {
        event(
            user,
            1_600_000_000,
            "app.bsky.graph.follow",
            rkey,
            subject.map(|subject| json!({"subject": subject})),
        )
    };
    let events = world.follows.iter().enumerate().flat_map(|(index, (from, to))| {
        [
            follow(from, 2 * index, Some(to)),
            follow(to, 2 * index + 1, Some(from)),
            follow(to, 2 * index + 1, None),
        ]
    });
    ("bluesky-follows.jsonl", lines("", events))
}
