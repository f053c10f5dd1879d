//! Follows a source on a thread, and gathers what it gives.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use groundswell_cascade::StreamPost;
use groundswell_core::{Error, Micros, Progress, SECOND};
use groundswell_input::Options;
use groundswell_source::{Event, Source};

use crate::stand_in::{Kind, Record, TOKEN};

/// Posts a second apart, whose hashtag is their number.
pub fn posts(count: u64) -> Vec<Record> {
    let post = |number| Record {
        number,
        time: time_of(number),
        author: format!("user{}", number % 17),
        hashtags: vec![format!("n{number}")],
        kind: Kind::Post,
    };
    (1..=count).map(post).collect()
}

pub fn time_of(number: u64) -> Micros {
    (1_750_000_000 + number as Micros) * SECOND
}

pub fn hashtags(numbers: impl IntoIterator<Item = u64>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("n{number}")).collect()
}

pub struct Follower {
    events: Receiver<Event>,
    progress: Progress,
    pub posts: Vec<StreamPost>,
    pub skipped: u64,
    pub cursor: String,
    pub hosts: Vec<String>,
    pub failures: Vec<String>,
    pub gaps: Vec<(Micros, Micros)>,
}

impl Follower {
    pub fn start(address: &str, cursor: &str) -> Self {
        Self::of(Source::parse(address, Some(TOKEN)).unwrap(), cursor)
    }

    pub fn of(source: Source, cursor: &str) -> Self {
        let ((sender, events), progress) = (sync_channel(0), Progress::default());
        let (from, cancellation) = (cursor.to_owned(), progress.clone());
        std::thread::spawn(move || {
            let sink = &mut |event| sender.send(event).map_err(|_| Error::Cancelled);
            source.with_timeout(Duration::from_secs(3)).follow(
                &from,
                &Options::default(),
                &cancellation,
                sink,
            )
        });
        let (posts, hosts, failures, gaps) = Default::default();
        Self { events, progress, posts, skipped: 0, cursor: cursor.into(), hosts, failures, gaps }
    }

    pub fn until(mut self, is_done: impl Fn(&Self) -> bool) -> Self {
        while !is_done(&self) {
            let event = self.events.recv_timeout(Duration::from_secs(120));
            match event.unwrap_or_else(|_| panic!("nothing more came after {:?}", self.failures)) {
                Event::Follows(_) => panic!("nobody asked for follows"),
                Event::Posts(batch) => {
                    self.posts.extend(batch.posts);
                    self.skipped += batch.tally.bad_rows;
                    self.cursor = batch.cursor;
                }
                Event::Connected { host } => self.hosts.push(host),
                Event::Disconnected { cause } => self.failures.push(cause),
                Event::Gap { from, to } => self.gaps.push((from, to)),
            }
            assert!(self.failures.len() < 10, "{:?}", self.failures);
        }
        self
    }

    pub fn until_post(self, number: u64) -> Self {
        self.until(|it| it.posts.iter().any(|post| post.time >= time_of(number)))
    }

    /// The hashtags of the posts, in order of arrival, with each id taken once.
    pub fn hashtags(&self) -> Vec<String> {
        let mut ids = HashSet::new();
        let distinct = self.posts.iter().filter(|post| ids.insert(post.id.unwrap()));
        distinct
            .flat_map(StreamPost::hashtags)
            .map(|hashtag| String::from_utf8_lossy(hashtag).into())
            .collect()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
