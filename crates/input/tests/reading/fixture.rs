//! Reads sources into plain values that can be compared.

use std::io::Cursor;
use std::sync::Mutex;

use groundswell_core::{Error, Key, Micros, Progress, Result};
use groundswell_input::{
    ClueKind, FollowAction, Options, PostBatch, Repost, Source, Tally, read_follows, read_posts, read_users,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ReadPost {
    pub time: Micros,
    pub user: Key,
    pub id: Option<Key>,
    pub repost: Repost,
    pub hashtags: Vec<String>,
    pub mentions: Vec<Key>,
    pub clues: Vec<(ClueKind, String)>,
}

pub fn named(name: &str, bytes: impl Into<Vec<u8>>) -> Source {
    Source::stream(name.to_owned(), Box::new(Cursor::new(bytes.into())))
}

/// One of the small files in the shapes that real tools write.
pub fn case_bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).expect("the case is there")
}

pub fn case(name: &str) -> Vec<Source> {
    vec![named(name, case_bytes(name))]
}

pub fn one(bytes: impl Into<Vec<u8>>) -> Vec<Source> {
    vec![named("input", bytes)]
}

/// The key of an id, worked out without the crate.
pub fn key(id: &str) -> Key {
    id.parse()
        .ok()
        .filter(|number: &u64| number.to_string() == id)
        .map_or(Key::text(id.as_bytes()), Key::number)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).expect("texts are UTF-8")
}

pub fn posts_of(batch: &PostBatch) -> Vec<ReadPost> {
    let mut posts: Vec<_> = batch
        .posts
        .iter()
        .map(|post| ReadPost {
            time: post.time,
            user: post.user,
            id: post.id,
            repost: post.repost,
            hashtags: post.hashtags.clone().map(|index| text(batch.hashtags.get(index as usize))).collect(),
            mentions: post.mentions.clone().map(|index| batch.mentions[index as usize]).collect(),
            clues: Vec::new(),
        })
        .collect();
    for clue in &batch.clues {
        posts[clue.post as usize].clues.push((clue.kind, clue.text.clone()));
    }
    posts
}

/// The posts in input order.
pub fn posts_with(sources: Vec<Source>, options: &Options) -> Result<(Vec<ReadPost>, Tally)> {
    let batches = Mutex::new(Vec::new());
    let tally = read_posts(sources, options, &Progress::default(), &|batch| {
        batches.lock().expect("no panic").push((batch.position, posts_of(batch)));
        Ok(())
    })?;
    let mut batches = batches.into_inner().expect("no panic");
    batches.sort_by_key(|(position, _)| *position);
    assert!(batches.windows(2).all(|pair| pair[0].0 != pair[1].0), "two batches share a position");
    let posts: Vec<_> = batches.into_iter().flat_map(|(_, posts)| posts).collect();
    assert_eq!(tally.rows, posts.len() as u64);
    Ok((posts, tally))
}

pub fn posts(bytes: impl Into<Vec<u8>>) -> Result<Vec<ReadPost>> {
    posts_with(one(bytes), &Options::default()).map(|(posts, _)| posts)
}

/// The follows, sorted, without those whose records are deleted.
pub fn follows_with(sources: Vec<Source>, options: &Options) -> Result<Vec<(Key, Key)>> {
    let read = Mutex::new((Vec::new(), Vec::new()));
    let tally = read_follows(sources, options, &Progress::default(), &|batch| {
        assert_eq!(batch.followers.len(), batch.followees.len());
        let (follows, changes) = &mut *read.lock().expect("no panic");
        follows.extend(batch.followers.iter().copied().zip(batch.followees.iter().copied()));
        changes.extend(batch.changes.iter().map(|change| (change.user, change.action)));
        Ok(())
    })?;
    let (mut follows, changes) = read.into_inner().expect("no panic");
    assert_eq!(tally.rows, (follows.len() + changes.len()) as u64);
    let deleted =
        std::collections::HashSet::<_>::from_iter(changes.iter().filter_map(|(user, action)| match action {
            FollowAction::DeleteRecord(record) => Some((user, Some(*record))),
            _ => None,
        }));
    follows.extend(changes.iter().filter_map(|(user, action)| match *action {
        FollowAction::Follow(followee, record) if !deleted.contains(&(user, record)) => {
            Some((*user, followee))
        }
        _ => None,
    }));
    follows.sort();
    Ok(follows)
}

pub fn follows(bytes: impl Into<Vec<u8>>) -> Result<Vec<(Key, Key)>> {
    follows_with(one(bytes), &Options::default())
}

pub fn pairs<'a>(ids: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<(Key, Key)> {
    let mut pairs: Vec<_> =
        ids.into_iter().map(|(follower, followee)| (key(follower), key(followee))).collect();
    pairs.sort();
    pairs
}

/// The users and their geographies, sorted.
pub fn users_with(sources: Vec<Source>, options: &Options) -> Result<Vec<(Key, String)>> {
    let users = Mutex::new(Vec::new());
    read_users(sources, options, &Progress::default(), &|batch| {
        users
            .lock()
            .expect("no panic")
            .extend(batch.users.iter().copied().zip(batch.geographies.iter().map(text)));
        Ok(())
    })?;
    let mut users = users.into_inner().expect("no panic");
    users.sort();
    Ok(users)
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    match result {
        Err(Error::BadInput(message)) => assert!(message.contains(words), "{message:?} lacks {words:?}"),
        Err(other) => panic!("expected bad input with {words:?}, got {other:?}"),
        Ok(_) => panic!("expected bad input with {words:?}, but it was read"),
    }
}
