//! Other projects' public samples, read by us and counted again by jq.

use std::path::{Path, PathBuf};
use std::process::Command;

use groundswell_input::{EdgeOrder, Options, Repost, Source, files_under, normalise_hashtag};

use crate::fixture::{follows_with, key, posts, posts_with};

/// For each folder, a jq program from its records to `{repost, tags, mentions}` for each post.
const COUNTERS: [(&str, &str); 4] = [
    ("twitter-v1", ".[] | (.statuses // [.])[] | select(.user) | (.retweeted_status // . | .extended_tweet.entities // .entities) as $e
        | {repost: has(\"retweeted_status\"), tags: [$e.hashtags[].text], mentions: [$e.user_mentions[].id_str]}"),
    ("twitter-v2", ".[] | (.includes.tweets // []) as $included | [.data // .] | flatten[]
        | [.referenced_tweets[]? | select(.type == \"retweeted\")][0] as $r
        | (if $r then [($included[], $r) | select(.id == $r.id and .text)][0] // . else . end) as $t
        | {repost: ($r != null), tags: [$t.entities.hashtags[]?.tag], mentions: [.entities.mentions[]?.username]}"),
    ("mastodon", "flatten[] | {repost: (.reblog != null), tags: [(.reblog // .).tags[].name], mentions: [.mentions[].acct]}"),
    ("bluesky", "def tags: [.facets[]?.features[].tag // empty] + (.tags // []);
        map(select(.commit.operation == \"create\") | .commit + {uri: \"at://\\(.did)/\\(.commit.collection)/\\(.commit.rkey)\"}) | . as $all | .[]
        | if .collection == \"app.bsky.feed.post\" then {repost: false, tags: (.record | tags), mentions: [.record.facets[]?.features[].did // empty]}
          elif .collection == \"app.bsky.feed.repost\" then .record.subject.uri as $uri | {repost: true, tags: [$all[] | select(.uri == $uri) | .record | tags[]]}
          else empty end"),
];

/// Posts, reposts, hashtags and mentions.
const TOTALS: &str =
    "[length, (map(select(.repost)) | length), (map(.tags | map(ascii_downcase) | unique | length) | add),
    (map(select(.repost | not) | .mentions | unique | length) | add // 0)]";

/// The file as one document, or else those of its lines that are JSON.
const RECORDS: &str = "(try [fromjson] catch null) // [split(\"\\n\")[] | fromjson?]";

fn samples(folder: &str) -> Vec<PathBuf> {
    let shared = std::env::var("GROUNDSWELL_SHARED").expect("GROUNDSWELL_SHARED names the shared folder");
    let files = files_under(&Path::new(&shared).join("formats").join(folder)).expect("the samples are there");
    assert!(!files.is_empty());
    files
}

fn jq(program: &str, path: &Path) -> String {
    let output =
        Command::new("jq").args(["--raw-input", "--slurp", "--compact-output", program]).arg(path).output();
    let output = output.expect("jq is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn source(path: &Path) -> Vec<Source> {
    vec![Source::file(path.display().to_string(), path.to_owned())]
}

#[test]
#[ignore = "needs the shared data"]
fn posts_reposts_hashtags_and_mentions_match_a_count_by_jq() {
    for (folder, counter) in COUNTERS {
        for path in samples(folder) {
            let (posts, tally) =
                posts_with(source(&path), &Options { skip_bad_rows: true, ..Options::default() }).unwrap();
            assert_eq!(
                tally.bad_rows,
                u64::from(path.ends_with("streaming_output_with_error.jsonl")),
                "{path:?}"
            );
            let reposts = posts.iter().filter(|post| post.repost != Repost::No).count();
            let hashtags: usize = posts.iter().map(|post| post.hashtags.len()).sum();
            let mentions: usize = posts.iter().map(|post| post.mentions.len()).sum();
            let ours = format!("[{},{reposts},{hashtags},{mentions}]", posts.len());
            println!("{}: {ours}, {tally:?}", path.display());
            assert_eq!(ours, jq(&format!("{RECORDS} | [{counter}] | {TOTALS}"), &path), "{path:?}");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn follows_match_a_count_by_jq() {
    let events = format!(
        "{RECORDS} | map(select(.commit.collection == \"app.bsky.graph.follow\")) | group_by([.did, .commit.rkey])
        | map(select(all(.commit.operation == \"create\"))) | length"
    );
    let options = Options { edges: Some(EdgeOrder::FollowerFirst), ..Options::default() };
    for (folder, counter) in
        [("bluesky", &*events), ("snap", "split(\"\\n\") | map(select(test(\"^[0-9]\"))) | length")]
    {
        for path in samples(folder) {
            assert_eq!(
                follows_with(source(&path), &options).unwrap().len().to_string(),
                jq(counter, &path),
                "{path:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn hashtags_and_mentions_in_text_are_those_that_twitter_finds() {
    let file = std::fs::read_to_string(&samples("twitter-text")[0]).unwrap();
    // YAML's quoted strings are JSON's, but for their escapes of eight digits.
    let as_json = |yaml: &str| {
        let mut parts = yaml.split("\\U");
        let first = parts.next().unwrap().to_owned();
        let letter = |part: &str| char::from_u32(u32::from_str_radix(&part[..8], 16).unwrap()).unwrap();
        parts.fold(first, |json, part| format!("{json}{}{}", letter(part), &part[8..]))
    };
    let (mut section, mut text, mut checked) = ("", String::new(), 0);
    for line in file.lines() {
        if let Some(name) =
            line.strip_prefix("  ").and_then(|it| it.strip_suffix(':')).filter(|it| !it.starts_with(' '))
        {
            section = name;
        }
        match line
            .trim()
            .split_once(": ")
            .filter(|_| ["mentions", "hashtags", "hashtags_from_astral"].contains(&section))
        {
            Some(("text", yaml)) => text = serde_json::from_str(&as_json(yaml)).unwrap(),
            Some(("expected", yaml)) => {
                let mut expected: Vec<String> = serde_json::from_str(&as_json(yaml)).unwrap();
                expected.dedup();
                let row = serde_json::json!({"time": 1, "user": 1, "text": text, "is_repost": false});
                let post = posts(row.to_string()).unwrap().remove(0);
                if section == "mentions" {
                    assert_eq!(post.mentions, Vec::from_iter(expected.iter().map(|it| key(it))), "{text}");
                } else {
                    assert_eq!(
                        post.hashtags,
                        Vec::from_iter(expected.iter().flat_map(|it| normalise_hashtag(it))),
                        "{text}"
                    );
                }
                checked += 1;
            }
            _ => {}
        }
    }
    println!("{checked} cases");
    assert!(checked > 80);
}
