//! Posts in the shapes that collection tools write, each with its right result.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};

use groundswell_core::Progress;
use groundswell_input::{Kind, Options, Repost, Source, describe, follow_posts};

use crate::fixture::{ReadPost, assert_refused, case, case_bytes, key, posts_of, posts_with};

const PLAIN: &str = "5 posts, 1 reposts; kite 3, moss 1, river 3; 3 mentions";
const FOUR: &str = "4 posts, 0 reposts; kite 2, moss 1, river 2; 3 mentions";

const READ: &[(&str, &str)] = &[
    (
        "plain.csv text-only.csv snscrape.csv twarc-csv-mentions.csv rtweet-cut-retweet.csv troll-tweets.csv",
        PLAIN,
    ),
    ("twint-pandas.csv twint.csv minet.csv minet-bluesky.csv 4cat-x.csv excel-rounded-post-ids.csv", PLAIN),
    ("date-and-time.csv info-ops.csv brightdata.csv inspect-edges-advice.csv nodexl-edges.csv", PLAIN),
    ("v2-no-entities.jsonl academictwitter.json snscrape.jsonl v1-double-encoded.jsonl", PLAIN),
    (
        "bluesky-feed.json bluesky-tap.json mastodon-sse.txt mastodon-websocket.jsonl zeeschuimer-x.ndjson",
        PLAIN,
    ),
    ("posts.zip posts.xlsx posts.csv.bz2 posts.csv.xz posts.tar.gz", PLAIN),
    ("bluesky-search.json zeeschuimer-tiktok.ndjson", FOUR),
    ("twarc-csv-escapes.csv", "5 posts, 0 reposts; café 3, 凧 2; 0 mentions"),
    ("rtweet-u-plus.csv", "5 posts, 1 reposts; kite 3, moss 1, river 3, 凧揚 1; 3 mentions"),
    ("tweepy-bytes.csv", "5 posts, 1 reposts; café 1, kite 3, moss 1, river 3; 3 mentions"),
    ("v1-truncated.jsonl", "5 posts, 1 reposts; kite 3, moss 1, river 2; 3 mentions"),
    ("variation-selector.csv", "3 posts, 0 reposts; kite 3; 0 mentions"),
    ("turkish.csv", "3 posts, 0 reposts; izmir 3; 0 mentions"),
    ("weibo.csv", "3 posts, 0 reposts; 放风筝 3; 0 mentions"),
    ("cut-tag.csv", "2 posts, 2 reposts; kitefest 1; 0 mentions"),
    (
        "kaggle-multiline.csv",
        "5 posts, 1 reposts; a1 1, a2 1, a3 1, a4 1, a5 1, a6 1, kite 3, moss 1, river 3; 3 mentions",
    ),
    ("kaggle-brackets.csv", "5 posts, 1 reposts; kite 3, moss 1, river 3; 0 mentions"),
    ("nested.jsonl handle-case.csv", "5 posts, 0 reposts; kite 3, moss 1, river 3; 0 mentions"),
    ("reddit.jsonl", "3 posts, 1 reposts; kite 3, moss 1, river 2; 3 mentions"),
    ("html.csv", "2 posts, 0 reposts; kite 2; 0 mentions"),
];

fn every_case() -> impl Iterator<Item = (&'static str, &'static str)> {
    READ.iter().flat_map(|&(names, expected)| names.split(' ').map(move |name| (name, expected)))
}

fn summary(posts: &[ReadPost]) -> String {
    let mut hashtags = BTreeMap::<&str, usize>::new();
    posts
        .iter()
        .flat_map(|post| &post.hashtags)
        .for_each(|hashtag| *hashtags.entry(hashtag).or_default() += 1);
    format!(
        "{} posts, {} reposts; {}; {} mentions",
        posts.len(),
        posts.iter().filter(|post| post.repost != Repost::No).count(),
        Vec::from_iter(hashtags.iter().map(|(hashtag, count)| format!("{hashtag} {count}"))).join(", "),
        posts.iter().map(|post| post.mentions.len()).sum::<usize>()
    )
}

fn read(name: &str) -> Vec<ReadPost> {
    posts_with(case(name), &Options::default()).expect(name).0
}

struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(7).read(buffer)
    }
}

#[test]
fn each_gives_its_posts_from_a_file_and_from_a_slow_stream() {
    for (name, expected) in every_case() {
        assert_eq!(summary(&read(name)), expected, "{name}");
        assert_eq!(describe(case(name).remove(0), &Options::default()).unwrap().kind, Kind::Posts, "{name}");
        let (source, mut streamed) =
            (Source::stream(name.into(), Box::new(Trickle(Cursor::new(case_bytes(name))))), Vec::new());
        let followed = follow_posts(source, &Options::default(), &Progress::default(), &mut |batch, _| {
            streamed.extend(posts_of(batch));
            Ok(())
        });
        followed.expect(name);
        assert_eq!(summary(&streamed), expected, "{name}, streamed");
    }
}

#[test]
fn the_plain_posts_have_their_times_and_refer_to_their_authors() {
    for (name, _) in every_case().filter(|(_, expected)| *expected == PLAIN) {
        let posts = read(name);
        let [ann, bo] = [posts[0].user, posts[1].user];
        assert_eq!((posts[0].time, posts[2].time), (1_710_410_400_000_000, 1_710_414_900_000_000), "{name}");
        // Nothing in this file gives the ids of its handles.
        let mentioned =
            if name == "v2-no-entities.jsonl" { ["ann_ash", "bo_birch"].map(key) } else { [ann, bo] };
        assert_eq!(posts[2].mentions, mentioned, "{name}");
        // FiveThirtyEight's retweets do not name the original's author.
        let expected = if name == "troll-tweets.csv" { Repost::OfUnknown } else { Repost::Of(ann) };
        assert!(posts[1].repost == expected && ann != bo, "{name}");
        assert!(posts.iter().all(|post| post.clues.is_empty()), "{name}");
    }
    assert_eq!(read("4cat-x.csv")[0].mentions, [key("9002")]);
    assert_eq!(read("handle-case.csv")[2].user, key("cy_cedar"));
    assert_eq!(BTreeSet::from_iter(read("minet-bluesky.csv").iter().map(|post| post.id)).len(), 5);
}

#[test]
fn what_may_be_wrong_is_said() {
    let warnings = |name| {
        let options = Options::default();
        posts_with(case(name), &options).expect(name);
        options.notes.warnings().concat()
    };
    assert!(warnings("v1-truncated.jsonl").starts_with("1 post is cut short"));
    assert!(warnings("reddit.jsonl").starts_with("2 posts are skipped for lack of an author"));
    let mixed = warnings("tweepy-bytes.csv");
    assert!(mixed.contains("reposts name none of the authors") && mixed.contains("mentions name none"));
    assert_eq!(warnings("plain.csv") + &warnings("4cat-x.csv"), "");
}

#[test]
fn a_refusal_names_the_cause_and_a_way_out() {
    for (name, words) in [
        ("rtweet-windows-1252.csv", "--encoding windows-1252"),
        ("pandas-columns.json", "orient=\"records\""),
        ("tweets.js", "one person's archive"),
        ("mastodon-outbox.json", "one person's archive"),
    ] {
        assert_refused(posts_with(case(name), &Options::default()), words);
    }
    let options = Options { encoding: "windows-1252".parse().ok(), ..Options::default() };
    let (posts, _) = posts_with(case("rtweet-windows-1252.csv"), &options).unwrap();
    assert_eq!(summary(&posts), "5 posts, 1 reposts; café 1, kite 3, moss 1, river 3; 3 mentions");
}
