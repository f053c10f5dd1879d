//! Every post of the hashtags that are being explained.

use foldhash::HashMap;
use groundswell_cascade::{CompleteCascade, Counter, HashtagId, LoggedPost, Post, PostUsers};
use groundswell_core::{Error, Result, UserId};
use groundswell_explain::References;
use groundswell_features::{Cascade, EarlyPost};

use crate::stages::posts::Posts;
use crate::stages::{Context, words};

/// One hashtag's posts.
pub(super) struct History {
    pub(super) hashtag: HashtagId,
    /// All of them, without geographies.
    pub(super) complete: CompleteCascade,
    /// The users in each.
    users: Vec<PostUsers<UserId>>,
    ranks: HashMap<UserId, u32>,
}

impl History {
    /// Plays the posts, and keeps those of some hashtags. Repeats are dropped as in any count.
    pub(super) fn collect(context: &Context, posts: &Posts, hashtags: &[HashtagId]) -> Result<Vec<Self>> {
        let (mut histories, mut counter) =
            (Vec::from_iter(hashtags.iter().map(Self::new)), Counter::default());
        posts.play_records(context, "collecting the hashtags' posts", |records| {
            for post in LoggedPost::all(records) {
                counter.count(post, |hashtag, platform_posts| {
                    if let Some(index) = hashtags.iter().position(|&wanted| wanted == hashtag) {
                        histories[index].push(post, platform_posts);
                    }
                });
            }
            Ok(())
        })?;
        match histories.iter().find(|history| history.users.is_empty()) {
            Some(history) => Err(Error::BadInput(format!(
                "every post with {} is {}",
                posts.written(history.hashtag).escape_debug(),
                words::WRONG_DATES
            ))),
            None => Ok(histories),
        }
    }

    /// The adopters whom each post names.
    pub(super) fn references(&self) -> impl Iterator<Item = References> {
        let rank = |user: &UserId| self.ranks.get(user).copied();
        self.users.iter().map(move |users| References {
            original: users.original.flatten().as_ref().and_then(rank),
            mentions: users.mentions.iter().filter_map(rank).collect(),
        })
    }

    fn new(&hashtag: &HashtagId) -> Self {
        let complete = CompleteCascade { adopters: Vec::new(), cascade: Cascade::default() };
        Self { hashtag, complete, users: Vec::new(), ranks: HashMap::default() }
    }

    fn push(&mut self, post: LoggedPost, platform_posts: u64) {
        let (users, CompleteCascade { adopters, cascade }) = (post.users().into_owned(), &mut self.complete);
        let adopter = *self.ranks.entry(users.author).or_insert_with(|| {
            adopters.push(users.author);
            adopters.len() as u32 - 1
        });
        cascade.posts.push(EarlyPost {
            time: post.time(),
            adopter,
            is_repost: users.original.is_some(),
            mentions: users.mentions.len() as u32,
            platform_posts,
        });
        self.users.push(users);
    }
}
