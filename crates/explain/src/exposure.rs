//! Who exposed whom: each adopter is traced to at most one earlier adopter, by the strongest evidence there is.

use groundswell_core::Micros;
use groundswell_features::{EarlyPost, Edge};

use crate::Adopter;

/// What links an adopter to an earlier one, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Their first post reposts the other.
    Repost,
    /// The other mentioned them in a post with the hashtag, or their first post mentions the other.
    Mention,
    /// They follow the other, who of all whom they follow had used the hashtag last.
    Follow,
}

impl Evidence {
    /// Every kind, the strongest first.
    pub const ALL: [Self; 3] = [Self::Repost, Self::Mention, Self::Follow];

    /// Its name in the files.
    pub fn word(self) -> &'static str {
        match self {
            Self::Repost => "repost",
            Self::Mention => "mention",
            Self::Follow => "follow",
        }
    }
}

/// An adopter's link to an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exposure {
    /// The rank of the earlier adopter.
    pub by: u32,
    /// What shows it.
    pub evidence: Evidence,
    /// The time from the earlier adopter's latest post with the hashtag to this one's first.
    pub delay: Micros,
}

/// The adopters whom a post names, by rank. Some may adopt only later.
#[derive(Clone, Debug, Default)]
pub struct References {
    /// The one whom it reposts.
    pub original: Option<u32>,
    /// Those whom it mentions.
    pub mentions: Vec<u32>,
}

impl Adopter {
    /// The adopters of some posts, without their names, geographies and followers. Each post comes with its
    /// references, and `follows` are sorted by [`Edge::later`].
    pub fn trace(
        posts: &[EarlyPost],
        references: impl Iterator<Item = References>,
        follows: &[Edge],
    ) -> Vec<Self> {
        let count = posts.iter().map(|post| post.adopter as usize + 1).max().unwrap_or(0);
        let mut adopters: Vec<Self> = Vec::with_capacity(count);
        let (mut latest_post, mut mentioned_by) = (vec![0; count], vec![None; count]);
        let mut follows = follows;
        for (number, (post, references)) in posts.iter().zip(references).enumerate() {
            let rank = post.adopter as usize;
            if rank == adopters.len() {
                let own;
                (own, follows) = follows.split_at(follows.partition_point(|edge| edge.later() <= rank));
                let is_earlier = |&other: &u32| other < post.adopter;
                let followees = own.iter().map(|edge| edge.followee).filter(is_earlier);
                let sources = [
                    (Evidence::Repost, references.original.filter(is_earlier)),
                    (
                        Evidence::Mention,
                        mentioned_by[rank].or(references.mentions.iter().copied().find(is_earlier)),
                    ),
                    (Evidence::Follow, followees.max_by_key(|&followee| latest_post[followee as usize])),
                ];
                let strongest = sources.into_iter().find_map(|(evidence, source)| Some((evidence, source?)));
                let exposure = strongest.map(|(evidence, by)| Exposure {
                    by,
                    evidence,
                    delay: post.time - posts[latest_post[by as usize]].time,
                });
                adopters.push(Self {
                    adopted_at: post.time,
                    exposure,
                    began_with_repost: post.is_repost,
                    generation: exposure.map_or(0, |it| adopters[it.by as usize].generation + 1),
                    ..Self::default()
                });
            }
            adopters[rank].posts += 1;
            latest_post[rank] = number;
            references.mentions.iter().for_each(|&other| mentioned_by[other as usize] = Some(post.adopter));
        }
        count_downstream(&mut adopters);
        adopters
    }
}

/// Fills in how many adopters each one exposed, directly and through others.
fn count_downstream(adopters: &mut [Adopter]) {
    for rank in (0..adopters.len()).rev() {
        if let Adopter { exposure: Some(Exposure { by, .. }), downstream, .. } = adopters[rank] {
            adopters[by as usize].exposed += 1;
            adopters[by as usize].downstream += downstream + 1;
        }
    }
}
