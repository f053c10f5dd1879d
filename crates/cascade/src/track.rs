//! The first posts of one hashtag, while they gather.

use foldhash::HashMap;
use groundswell_core::{Micros, UserId, prefetch};
use groundswell_features::{Cascade, EarlyPost, Geographies};

use crate::{GeographyResolver, HashtagId};

const USUAL_GEOGRAPHIES: usize = 50;

/// A hashtag whose first posts are all in, ready to be asked of the shards.
#[derive(Debug)]
pub struct CompleteCascade {
    /// Which hashtag.
    pub hashtag: HashtagId,
    /// Its adopters, in order of adoption.
    pub adopters: Vec<UserId>,
    /// Its first posts.
    pub cascade: Cascade,
}

#[derive(Default)]
pub(crate) struct Track {
    /// Until [`Track::mark_threshold`] ranks them, `adopter` holds the author's number.
    posts: Vec<EarlyPost>,
    ranked_posts: usize,
    adopters: Vec<UserId>,
    /// For one post after another, the author whom it reposts and then the users whom it mentions.
    involved: Vec<UserId>,
    thresholds: Vec<Geographies>,
}

impl Track {
    /// Makes room for this many posts, so that they are never moved.
    pub(crate) fn reserve(&mut self, posts: usize) {
        self.posts.reserve_exact(posts);
        self.involved.reserve_exact(posts);
    }

    /// Starts fetching the memory beside which the next post goes.
    #[inline]
    pub(crate) fn warm(&self) {
        self.posts.last().into_iter().for_each(prefetch);
        self.involved.last().into_iter().for_each(prefetch);
    }

    #[inline]
    pub(crate) fn add(
        &mut self,
        time: Micros,
        author: UserId,
        original: Option<UserId>,
        mentions: impl Iterator<Item = UserId>,
        platform_posts: u64,
    ) {
        self.involved.extend(original);
        let before_mentions = self.involved.len();
        self.involved.extend(mentions);
        self.posts.push(EarlyPost {
            time,
            adopter: author,
            is_repost: original.is_some(),
            mentions: (self.involved.len() - before_mentions) as u32,
            platform_posts,
        });
    }

    /// How many thresholds it has reached.
    pub(crate) fn thresholds(&self) -> usize {
        self.thresholds.len()
    }

    /// Notes where its users are now, since later posts may tell more than a forecast could have known.
    pub(crate) fn mark_threshold(&mut self, resolver: &mut GeographyResolver) {
        self.rank_adopters();
        let mut geographies = Geographies { posts: self.posts.len() as u32, ..Geographies::default() };
        let mut appeared = HashMap::with_capacity_and_hasher(USUAL_GEOGRAPHIES, Default::default());
        geographies.of_adopters.reserve_exact(self.adopters.len());
        for &adopter in &self.adopters {
            let next = appeared.len() as u32;
            geographies
                .of_adopters
                .push(resolver.locate(adopter).map(|it| *appeared.entry(it).or_insert(next)));
        }
        let mut involved = self.involved.iter();
        for post in &self.posts {
            let author = resolver.locate(self.adopters[post.adopter as usize]);
            for &original in involved.by_ref().take(post.is_repost.into()) {
                geographies.local_reposts.count(author, resolver.locate(original));
            }
            for &mentioned in involved.by_ref().take(post.mentions as usize) {
                geographies.local_mentions.count(author, resolver.locate(mentioned));
            }
        }
        self.thresholds.push(geographies);
    }

    /// The cascade as far as the last threshold reached.
    pub(crate) fn ripen(mut self, hashtag: HashtagId) -> CompleteCascade {
        self.posts.truncate(self.ranked_posts);
        CompleteCascade {
            hashtag,
            adopters: self.adopters,
            cascade: Cascade { posts: self.posts, thresholds: self.thresholds },
        }
    }

    fn rank_adopters(&mut self) {
        let mut ranks = HashMap::with_capacity_and_hasher(self.posts.len(), Default::default());
        self.adopters.reserve(self.posts.len() - self.ranked_posts);
        ranks.extend(self.adopters.iter().copied().zip(0..));
        for post in &mut self.posts[self.ranked_posts..] {
            post.adopter = *ranks.entry(post.adopter).or_insert_with(|| {
                self.adopters.push(post.adopter);
                self.adopters.len() as u32 - 1
            });
        }
        self.ranked_posts = self.posts.len();
    }
}
