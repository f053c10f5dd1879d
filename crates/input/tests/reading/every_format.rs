//! One world, written in every format, is read the same.

use std::io::Write;

use groundswell_core::{Key, SECOND};
use groundswell_input::{EdgeOrder, Format, Kind, Options, Repost, Source, describe};

use crate::fixture::{
    ReadPost, assert_refused, follows_with, key, named, one, pairs, posts_with, users_with,
};
use crate::parquet_types::{Values, parquet};
use crate::world::{File, World};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory takes any write")
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).expect("memory takes any write")
}

/// The files as they are, and packed in two parts each way.
fn packings(files: &[File]) -> [Vec<Source>; 3] {
    [<[u8]>::to_vec, gzip, zstd].map(|pack: fn(&[u8]) -> Vec<u8>| {
        let in_two = |bytes: &[u8]| bytes.chunks(bytes.len() / 2 + 1).flat_map(pack).collect::<Vec<_>>();
        files.iter().map(|(name, bytes)| named(name, in_two(bytes))).collect()
    })
}

fn posts_as_parquet(world: &World) -> Vec<File> {
    let posts = || world.posts.iter();
    let schema = "required int64 time (TIMESTAMP(MILLIS,true)); required binary user (STRING); optional binary repost_of (STRING);
        repeated binary hashtags (STRING); repeated binary mentions (STRING);";
    let columns = [
        Values::Integers(posts().map(|post| vec![post.second * 1_000]).collect()),
        Values::Texts(posts().map(|post| vec![&*post.user]).collect()),
        Values::Texts(posts().map(|post| world.original_author(post).into_iter().collect()).collect()),
        Values::Texts(posts().map(|post| vec![&*post.hashtag]).collect()),
        Values::Texts(posts().map(|post| post.mentions.iter().map(String::as_str).collect()).collect()),
    ];
    vec![("posts.parquet", parquet(schema, &columns, 4_200))]
}

fn pairs_as_parquet<'a>(names: [&str; 2], rows: impl Iterator<Item = (&'a str, &'a str)>) -> File {
    let schema = names.map(|name| format!("optional binary {name} (STRING);")).concat();
    let (firsts, seconds) = rows.map(|(first, second)| (vec![first], vec![second])).unzip();
    ("pairs.parquet", parquet(&schema, &[Values::Texts(firsts), Values::Texts(seconds)], 1_000))
}

fn sorted(keys: impl IntoIterator<Item = Key>) -> Vec<Key> {
    let mut keys: Vec<_> = keys.into_iter().collect();
    keys.sort();
    keys
}

#[test]
fn posts_are_the_same_in_every_format() {
    let world = World::new();
    let expected = world.posts.iter().map(|post| ReadPost {
        time: post.second * SECOND,
        user: key(&post.user),
        id: None,
        repost: world.original_author(post).map_or(Repost::No, |author| Repost::Of(key(author))),
        hashtags: vec![post.hashtag.to_lowercase()],
        mentions: sorted(post.mentions.iter().map(|user| key(user))),
        clues: Vec::new(),
    });
    let expected: Vec<_> = expected.collect();
    for files in world.post_files().into_iter().chain([posts_as_parquet(&world)]) {
        let name = files[0].0;
        for sources in packings(&files) {
            let (mut posts, tally) = posts_with(sources, &Options::default()).unwrap();
            assert_eq!(
                (posts.len(), tally.unresolved_reposts, tally.unmatched),
                (expected.len(), 0, 0),
                "{name}"
            );
            let mut ids = sorted(posts.iter().filter_map(|post| post.id));
            ids.dedup();
            assert!([0, posts.len()].contains(&ids.len()), "{name} repeats ids");
            posts.sort_by_key(|post| post.time);
            for (post, expected) in posts.into_iter().zip(&expected) {
                assert_eq!(
                    &ReadPost { id: None, mentions: sorted(post.mentions), ..post },
                    expected,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn follows_and_users_are_the_same_in_every_format_whatever_the_posts_need() {
    let world = World::new();
    let options = Options {
        edges: Some(EdgeOrder::FolloweeFirst),
        format: Some(Format::TwitterV2),
        columns: vec![("user".to_owned(), "poster".to_owned()), ("time".to_owned(), "when".to_owned())],
        ..Options::default()
    };
    let follows = || world.follows.iter().map(|(from, to)| (&**from, &**to));
    for file in
        world.follow_files().into_iter().chain([pairs_as_parquet(["follower", "followee"], follows())])
    {
        for sources in packings(std::slice::from_ref(&file)) {
            assert!(follows_with(sources, &options).unwrap() == pairs(follows()), "{}", file.0);
        }
    }
    let users = world.users.iter().map(|(user, place)| (&**user, *place));
    let mut expected: Vec<_> = users.clone().map(|(user, place)| (key(user), place.to_owned())).collect();
    expected.sort();
    for (name, bytes) in world.user_files().into_iter().chain([pairs_as_parquet(["user", "region"], users)]) {
        assert!(users_with(one(bytes), &options).unwrap() == expected, "{name}");
    }
}

#[test]
fn a_truncated_file_is_an_error_even_when_bad_rows_are_skipped() {
    let world = World::new();
    let options = Options { skip_bad_rows: true, ..Options::default() };
    let mut files = world.post_files().concat();
    let array = files.remove(files.iter().position(|(name, _)| *name == "mastodon.json").unwrap()).1;
    for whole in [gzip(&files[0].1), zstd(&files[0].1), posts_as_parquet(&world).remove(0).1, array] {
        for length in [whole.len() / 2, whole.len() - 1] {
            assert_refused(posts_with(one(&whole[..length]), &options), "truncated");
        }
    }
}

#[test]
fn every_file_is_described_as_what_it_is() {
    let world = World::new();
    let options = Options { edges: Some(EdgeOrder::FolloweeFirst), ..Options::default() };
    let described = |(name, bytes): File| describe(named(name, gzip(&bytes)), &options).unwrap();
    let formats: Vec<_> = world
        .post_files()
        .into_iter()
        .map(|mut files| described(files.remove(0)).format.to_string())
        .collect();
    assert_eq!(
        formats.join(" "),
        "csv csv csv json weng twitter-v1 twitter-v1 twitter-v2 twitter-v2 mastodon bluesky"
    );
    for file in world.follow_files() {
        let (name, description) = (file.0, described(file));
        assert_eq!(description.kind, Kind::Follows, "{name}");
        assert_eq!(description.rows[0][..2], [&*world.follows[0].0, &*world.follows[0].1], "{name}");
    }
    assert!(world.user_files().into_iter().all(|file| described(file).kind == Kind::Users));

    let description = described(("posts", b"Author;ts;Tags\n@ann;1700000000;\"#One, #Two\"\n".to_vec()));
    assert_eq!((description.layers, description.separator), (vec!["gzip"], Some(';')));
    assert_eq!(description.columns, ["time", "user", "hashtags"]);
    assert_eq!(description.rows, [["2023-11-14T22:13:20Z", "@ann", "#one #two"]]);
}
