//! Live streams, folders, progress and cancellation.

use std::fs;
use std::io::{Write, pipe};
use std::sync::mpsc;
use std::time::Duration;

use groundswell_core::{Error, Progress};
use groundswell_input::{Options, Source, files_under, follow_posts, read_follows};

use crate::fixture::{assert_refused, one, posts_of};
use crate::platforms::bluesky;

/// Writes each line only once the post of the line before has come out, and gives the posts' hashtags.
fn hashtags_line_by_line(lines: &[&str]) -> Vec<String> {
    let (reader, mut writer) = pipe().expect("a pipe");
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let source = Source::stream("pipe".to_owned(), Box::new(reader));
        follow_posts(source, &Options::default(), &Progress::default(), &mut |batch, _| {
            posts_of(batch).into_iter().try_for_each(|post| sender.send(post).map_err(|_| Error::Cancelled))
        })
    });
    let next = |line: &&str| {
        writer.write_all(line.as_bytes()).expect("the reader is there");
        receiver.recv_timeout(Duration::from_secs(60)).expect("a post for each line").hashtags.join(" ")
    };
    lines.iter().map(next).collect()
}

#[test]
fn a_live_stream_gives_each_post_as_it_arrives() {
    assert_eq!(hashtags_line_by_line(&["time,user,tags\n1,1,a\n2,1", ",\"b\nc\"\n"]), ["a", "b c"]);
    assert_eq!(hashtags_line_by_line(&["time,user,tags\r1,1,a\r", "2,1,b\r"]), ["a", "b"]);
    assert_eq!(
        hashtags_line_by_line(&[
            "{\"time\":1,\"user\":1}\n",
            "{\"time\":2,\"user\":1,\"hashtags\":[\"a\"]}\n"
        ]),
        ["", "a"]
    );
    let repost = |rkey| {
        bluesky(
            2,
            "create",
            "feed.repost/9",
            &format!(r#"{{"subject":{{"uri":"at://did:a/app.bsky.feed.post/{rkey}"}}}}"#),
        )
    };
    let post = bluesky(1, "create", "feed.post/1", r#"{"tags":["A","b"]}"#);
    assert_eq!(hashtags_line_by_line(&[&post, &repost(1), &repost(2)]), ["a b", "a b", ""]);
}

#[test]
fn a_quote_that_is_never_closed_does_not_stall_a_stream() {
    let (reader, mut writer) = pipe().expect("a pipe");
    write!(writer, "time,user,tags\n1,1,a\n2,1,\"b\n{}", "3,1,c\n".repeat(1_100)).unwrap();
    let source = Source::stream("pipe".to_owned(), Box::new(reader));
    let followed = follow_posts(source, &Options::default(), &Progress::default(), &mut |_, _| Ok(()));
    assert_refused(followed, "line 3: a quote is never closed");
}

#[test]
fn a_folder_gives_its_data_files_in_order() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.csv", "a/z.csv", "a/_SUCCESS", "a/.z.csv.crc", ".git/config"] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    assert_eq!(
        files_under(folder.path()).unwrap(),
        ["a/z.csv", "b.csv"].map(|name| folder.path().join(name))
    );
}

#[test]
fn progress_counts_every_byte_and_cancelling_stops_the_reading() {
    let file = format!("follower,followee\n{}", "1,2\n".repeat(100_000));
    let progress = Progress::default();
    let read = || read_follows(one(&*file), &Options::default(), &progress, &|_| Ok(()));
    assert_eq!((read().unwrap().rows, progress.step().done), (100_000, file.len() as u64));
    progress.cancel();
    assert_eq!(read(), Err(Error::Cancelled));
}
