//! What is peculiar to each platform, beyond what the shared world shows.

use groundswell_core::SECOND;
use groundswell_input::{ClueKind, Format, Options, Repost};

use crate::fixture::{assert_refused, follows, follows_with, key, named, one, pairs, posts, posts_with};

const TWEET: &str = r#"{"created_at":"Thu Jan 01 00:00:05 +0000 1970","id":9e17,"id_str":"900000000000000001",
    "user":{"id":1,"time_zone":"London","location":"Leeds \ud83d"},"coordinates":{"coordinates":[-74.0,40.7]},
    "entities":{"hashtags":[{"text":"Caf\u00e9"}]},"quoted_status":{"entities":{"hashtags":[{"text":"other"}]}}}"#;

#[test]
fn a_tweet_gives_its_place_in_twitters_own_names_and_a_quote_is_no_repost() {
    let post = posts(TWEET).unwrap().remove(0);
    assert_eq!(
        (post.id, post.repost, post.hashtags),
        (Some(key("900000000000000001")), Repost::No, vec!["café".to_owned()])
    );
    assert_eq!(post.clues[0], (ClueKind::ProfileZone, "London".to_owned()));
    assert_eq!(post.clues[1], (ClueKind::CoordinateZone, "Eastern Time (US & Canada)".to_owned()));
    assert!(post.clues[2].1.starts_with("leeds"));
    assert_refused(follows(TWEET), "it holds twitter-v1 posts, not follows");
}

#[test]
fn notices_are_counted_and_other_lines_are_bad_rows() {
    let stream =
        format!("Connected\n{{\"delete\":{{}}}}\r\n\r\n{}\n{{\"id\":5}}\n{{\"id\":", TWEET.replace('\n', ""));
    let options = Options { format: Some(Format::TwitterV1), skip_bad_rows: true, ..Options::default() };
    let (_, tally) = posts_with(one(&*stream), &options).unwrap();
    assert_eq!((tally.rows, tally.notices, tally.bad_rows), (1, 1, 3));
    assert_refused(posts(stream.replace("Connected", "")), "line 5: the time is missing");
}

#[test]
fn a_v2_retweet_without_its_original_keeps_what_it_has() {
    let page = r#"{"data":[{"id":"1","author_id":"5","created_at":"1970-01-01T00:00:01Z","text":"RT @Ann: #a #b…",
        "referenced_tweets":[{"type":"retweeted","id":"9"}],"entities":{"hashtags":[{"tag":"a"}],"mentions":[{"username":"Ann"}]}},
        {"id":"2","author_id":"6","created_at":"1970-01-01T00:00:02Z","text":"No entities, #c"}],
        "includes":{"users":[{"id":"6","username":"ann","location":"Oslo"}]}} {"meta":{"result_count":0}}"#;
    let (posts, tally) = posts_with(one(page), &Options::default()).unwrap();
    assert_eq!((tally.unresolved_reposts, tally.notices), (1, 1));
    assert_eq!(
        (posts[0].repost, posts[0].hashtags.concat(), posts[0].mentions.len()),
        (Repost::Of(key("6")), "a".to_owned(), 0)
    );
    assert_eq!(
        (posts[1].hashtags.concat(), &posts[1].clues[..]),
        ("c".to_owned(), &[(ClueKind::Location, "oslo".to_owned())][..])
    );
}

pub fn bluesky(second: i64, operation: &str, path: &str, record: &str) -> String {
    let (collection, rkey) = path.split_once('/').expect("a collection and a key");
    let commit = format!(
        r#"{{"operation":"{operation}","collection":"app.bsky.{collection}","rkey":"{rkey}","record":{record}}}"#
    );
    format!("{{\"did\":\"did:a\",\"time_us\":{},\"kind\":\"commit\",\"commit\":{commit}}}\n", second * SECOND)
}

#[test]
fn bluesky_follows_stand_as_they_did_at_the_time_given() {
    let events = [
        bluesky(1, "create", "graph.follow/1", r#"{"subject":"did:b"}"#),
        bluesky(2, "create", "graph.block/2", r#"{"subject":"did:x"}"#),
        bluesky(3, "delete", "graph.follow/1", "null"),
        bluesky(4, "create", "graph.follow/3", r#"{"subject":"did:c"}"#),
    ];
    let until = |second| {
        follows_with(
            one(events.concat()),
            &Options { follows_until: Some(second * SECOND), ..Options::default() },
        )
    };
    assert_eq!(until(2), Ok(pairs([("did:a", "did:b")])));
    assert_eq!(until(4), Ok(pairs([("did:a", "did:c")])));
}

#[test]
fn wengs_interactions_are_used_once_and_counted_if_they_match_nothing() {
    let sources = vec![
        named("timeline_tag.anony.dat", "a 5,1 5,1 6,2\nb 5,1\n"),
        named("timeline_tag_rt.anony.dat", "a 5,1,9 7,1,9\n"),
        named("timeline_tag_men.anony.dat", "a 6,2,3 6,2,3 6,2,4\nc 5,1,3\n"),
    ];
    let (read, tally) = posts_with(sources, &Options::default()).unwrap();
    let read: Vec<_> = read.iter().map(|post| (post.repost, post.mentions.len())).collect();
    assert_eq!(read, [(Repost::Of(key("9")), 0), (Repost::No, 0), (Repost::No, 2), (Repost::No, 0)]);
    assert_eq!(tally.unmatched, 2);
    assert_refused(posts("a 5,1,9\n"), "retweets or mentions");
}

#[test]
fn a_key_that_first_appears_far_down_is_read() {
    let file = "{\"time\":1,\"user\":1,\"tags\":[]}\n".repeat(5_000)
        + r#"{"user":2,"time":2,"tags":["\u00c9"],"retweet_of":1}"#;
    let last = posts(file).unwrap().remove(5_000);
    assert_eq!((last.repost, last.hashtags), (Repost::Of(key("1")), vec!["é".to_owned()]));
}

#[test]
fn x_is_read_under_its_newer_names_and_an_edit_keeps_the_first_id() {
    let page = r#"{"data":[{"id":"3","author_id":"5","created_at":"1970-01-01T00:00:01Z","text":"RT @ann: …",
        "edit_history_post_ids":["2","3"],"referenced_posts":[{"type":"quoted","id":"9"},{"id":"1","type":"retweeted"}]}],
        "includes":{"posts":[{"id":"1","author_id":"4","text":"…","note_post":{"entities":{"hashtags":[{"tag":"A"}]}}},
        {"id":"9","author_id":"8","text":"x"}]}}"#;
    let post = posts(page).unwrap().remove(0);
    assert_eq!(
        (post.id, post.repost, post.hashtags.concat()),
        (Some(key("2")), Repost::Of(key("4")), "a".to_owned())
    );
}

#[test]
fn a_mastodon_account_is_one_user_from_every_server_and_an_edit_is_no_post() {
    let status = |acct| {
        format!(
            r#"{{"id":1,"created_at":1,"account":{{"acct":"{acct}","url":"https://social.a.example/@ann"}}}}"#
        )
    };
    let home = format!("event: update\ndata: {0}\n\nevent: status.update\ndata: {0}\n\n", status("ann"));
    let away = format!(
        "{{\"event\":\"update\",\"payload\":{0:?}}}\n{{\"payload\":{0:?},\"event\":\"status.update\"}}",
        status("Ann@a.example")
    );
    let (read, tally) =
        posts_with(vec![named("home", home), named("away", away)], &Options::default()).unwrap();
    assert_eq!(
        (Vec::from_iter(read.iter().map(|post| post.user)), tally.notices),
        (vec![key("ann@a.example"); 2], 2)
    );
}

#[test]
fn a_cashtag_is_no_hashtag() {
    let post =
        bluesky(1, "create", "feed.post/1", r#"{"facets":[{"features":[{"tag":"$AAPL"},{"tag":"a-b"}]}]}"#);
    assert_eq!(posts(post).unwrap()[0].hashtags, ["a-b"]);
}

#[test]
fn a_response_without_posts_has_none() {
    for file in [
        r#"{"meta":{"result_count":0}}"#,
        r#"{"statuses":[],"search_metadata":{}}"#,
        r#"{"limit":{"track":1}}"#,
    ] {
        assert_eq!(posts(file), Ok(Vec::new()), "{file}");
    }
}
