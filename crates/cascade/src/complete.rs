//! From some posts of a hashtag to a cascade, whose adopters the shards can be asked about.

use foldhash::HashMap;
use groundswell_core::{Micros, UserId};
use groundswell_features::{Cascade, EarlyPost, Geographies};

use crate::geography::GeographyResolver;
use crate::post::PostUsers;

const USUAL_GEOGRAPHIES: usize = 50;

/// A post's time, its users, and the platform's count of posts before it.
pub type CascadePost<User> = (Micros, PostUsers<User>, u64);

/// All of a hashtag's posts that its features see.
#[derive(Debug)]
pub struct CompleteCascade {
    /// Its adopters, in order of adoption.
    pub adopters: Vec<UserId>,
    /// Its posts.
    pub cascade: Cascade,
}

impl CompleteCascade {
    /// Takes posts in time order. It notes where their users are now, since later posts may tell more than a
    /// forecast could have known.
    pub(crate) fn new(posts: &[CascadePost<UserId>], resolver: &mut GeographyResolver) -> Self {
        posts.iter().flat_map(|(_, users, _)| users.iter()).for_each(|user| resolver.prefetch(user));
        let mut ranks = HashMap::with_capacity_and_hasher(posts.len(), Default::default());
        let mut appeared = HashMap::with_capacity_and_hasher(USUAL_GEOGRAPHIES, Default::default());
        let mut geographies = Geographies { posts: posts.len() as u32, ..Geographies::default() };
        let (mut adopters, mut early) = (Vec::with_capacity(posts.len()), Vec::with_capacity(posts.len()));
        for &(time, PostUsers { author, original, ref mentions }, platform_posts) in posts {
            let geography = resolver.locate(author);
            let adopter = *ranks.entry(author).or_insert_with(|| {
                let next = appeared.len() as u32;
                geographies.of_adopters.push(geography.map(|it| *appeared.entry(it).or_insert(next)));
                adopters.push(author);
                adopters.len() as u32 - 1
            });
            let is_repost = original.is_some();
            early.push(EarlyPost {
                time,
                adopter,
                is_repost,
                mentions: mentions.len() as u32,
                platform_posts,
            });
            if let Some(Some(original)) = original {
                geographies.local_reposts.count(geography, resolver.locate(original));
            }
            for &mentioned in mentions {
                geographies.local_mentions.count(geography, resolver.locate(mentioned));
            }
        }
        Self { adopters, cascade: Cascade { posts: early, thresholds: vec![geographies], communities: None } }
    }
}
