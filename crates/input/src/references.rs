//! Warns if reposts or mentions name none of the authors, as when one column has ids and another has handles.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;
use groundswell_core::Key;

use crate::lock::lock;
use crate::{Notes, PostBatch};

/// How many authors, and how many of the users whom posts refer to, are remembered.
const SAMPLED_USERS: usize = 4_096;
/// If only some authors are remembered, fewer references than this could all miss them by chance.
const MIN_REFERENCES: usize = 100;

#[derive(Default)]
pub(crate) struct ReferenceCheck {
    sample: Mutex<Sample>,
    is_settled: AtomicBool,
}

#[derive(Default)]
struct Sample {
    authors: HashSet<Key>,
    reposted: References,
    mentioned: References,
}

#[derive(Default)]
struct References {
    users: HashSet<Key>,
    names_an_author: bool,
}

impl ReferenceCheck {
    pub fn add(&self, batch: &PostBatch) {
        if self.is_settled.load(Relaxed) {
            return;
        }
        let Sample { authors, reposted, mentioned } = &mut *lock(&self.sample);
        authors.extend(
            batch.posts.iter().map(|post| post.user).take(SAMPLED_USERS.saturating_sub(authors.len())),
        );
        reposted.add(batch.posts.iter().filter_map(|post| post.repost.author()), authors, batch);
        mentioned.add(batch.mentions.iter().copied(), authors, batch);
        self.is_settled.store(reposted.names_an_author && mentioned.names_an_author, Relaxed);
    }

    pub fn report(&self, notes: &Notes) {
        let sample = lock(&self.sample);
        let fewest = if sample.authors.len() < SAMPLED_USERS { 1 } else { MIN_REFERENCES };
        for (references, what) in [(&sample.reposted, "reposts"), (&sample.mentioned, "mentions")] {
            if !references.names_an_author && references.users.len() >= fewest {
                notes.warn(format!(
                    "The {what} name none of the authors, so their geography is unknown. They may go by handle where \
                     the authors go by id, or the other way round; --column chooses other fields."
                ));
            }
        }
    }
}

impl References {
    fn add(&mut self, users: impl Iterator<Item = Key>, authors: &HashSet<Key>, batch: &PostBatch) {
        if self.names_an_author {
            return;
        }
        for user in users {
            self.names_an_author |= authors.contains(&user);
            if self.users.len() < SAMPLED_USERS {
                self.users.insert(user);
            }
        }
        self.names_an_author |=
            !self.users.is_empty() && batch.posts.iter().any(|post| self.users.contains(&post.user));
    }
}
