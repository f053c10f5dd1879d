//! The first posts of one hashtag, while they gather.

use foldhash::HashMap;
use groundswell_core::Micros;
use groundswell_features::{Cascade, EarlyPost, Geographies};
use groundswell_shard::UserId;

use crate::{Atlas, HashtagId};

/// A hashtag whose first posts are all in, ready to be asked of the shards.
#[derive(Debug)]
pub struct Ripe {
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
    /// Each repost's author and original author.
    reposts: Vec<[UserId; 2]>,
    /// Each mention's author and mentioned user.
    mentions: Vec<[UserId; 2]>,
    thresholds: Vec<Geographies>,
}

impl Track {
    pub(crate) fn add(
        &mut self,
        time: Micros,
        author: UserId,
        original: Option<UserId>,
        mentions: impl Iterator<Item = UserId>,
        platform_posts: u64,
    ) {
        let mentions_before = self.mentions.len();
        self.reposts.extend(original.map(|original| [author, original]));
        self.mentions.extend(mentions.map(|mentioned| [author, mentioned]));
        self.posts.push(EarlyPost {
            time,
            adopter: author,
            is_repost: original.is_some(),
            mentions: (self.mentions.len() - mentions_before) as u32,
            platform_posts,
        });
    }

    /// How many thresholds it has reached.
    pub(crate) fn thresholds(&self) -> usize {
        self.thresholds.len()
    }

    /// Notes where its users are now, since later posts may tell more than a forecast could have known.
    pub(crate) fn mark_threshold(&mut self, atlas: &mut Atlas) {
        self.rank_adopters();
        let mut geographies = Geographies { posts: self.posts.len() as u32, ..Geographies::default() };
        let mut appeared = HashMap::default();
        for &adopter in &self.adopters {
            let next = appeared.len() as u32;
            geographies.of_adopters.push(atlas.locate(adopter).map(|it| *appeared.entry(it).or_insert(next)));
        }
        for (pairs, share) in [
            (&self.reposts, &mut geographies.local_reposts),
            (&self.mentions, &mut geographies.local_mentions),
        ] {
            pairs.iter().for_each(|&[one, other]| share.count(atlas.locate(one), atlas.locate(other)));
        }
        self.thresholds.push(geographies);
    }

    /// The cascade as far as the last threshold reached.
    pub(crate) fn ripen(mut self, hashtag: HashtagId) -> Ripe {
        self.posts.truncate(self.ranked_posts);
        Ripe {
            hashtag,
            adopters: self.adopters,
            cascade: Cascade { posts: self.posts, thresholds: self.thresholds },
        }
    }

    fn rank_adopters(&mut self) {
        let mut ranks = HashMap::with_capacity_and_hasher(self.posts.len(), Default::default());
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
