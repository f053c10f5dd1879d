//! Joins Weng et al.'s retweets and mentions to their posts, on hashtag, time and actor.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use groundswell_core::{Key, Micros};
use rayon::prelude::*;

use crate::{PostBatch, Repost};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InteractionKind {
    Retweet,
    Mention,
}

/// An entry of the retweet file or the mention file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Interaction {
    pub post: Key,
    pub kind: InteractionKind,
    pub target: Key,
}

/// Identifies a post, which has no id in these files.
pub(crate) fn post_key(hashtag: Key, time: Micros, actor: Key) -> Key {
    let highs = u64::from(hashtag.high) << 32 | u64::from(actor.high);
    Key::text([hashtag.low, time as u64, actor.low, highs].map(u64::to_le_bytes).as_flattened())
}

pub(crate) struct Interactions {
    sorted: Vec<Interaction>,
    /// Where each post's interactions start.
    starts: HashMap<Key, usize>,
    matched: Vec<AtomicBool>,
}

impl Interactions {
    pub fn new(mut sorted: Vec<Interaction>) -> Self {
        sorted.par_sort_unstable();
        let starts =
            sorted.iter().enumerate().rev().map(|(index, interaction)| (interaction.post, index)).collect();
        Self { starts, matched: sorted.iter().map(|_| AtomicBool::new(false)).collect(), sorted }
    }

    pub fn unmatched(&self) -> u64 {
        self.matched.iter().filter(|matched| !matched.load(Relaxed)).count() as u64
    }

    /// Marks the posts that are retweets, and gives posts their mentions.
    pub fn apply(&self, batch: &mut PostBatch) {
        if self.sorted.is_empty() {
            return;
        }
        let mut times_seen: HashMap<usize, usize> = HashMap::default();
        for post in &mut batch.posts {
            let hashtag = Key::text(batch.hashtags.get(post.hashtags.start as usize));
            let key = post_key(hashtag, post.time, post.user);
            let first_mention = batch.mentions.len();
            if let Some(&start) = self.starts.get(&key) {
                // If a user posts a hashtag twice in a second, each post takes one retweet and the first all mentions.
                let earlier_posts = times_seen.entry(start).or_default();
                let candidates = self.sorted[start..].iter().enumerate().skip(*earlier_posts);
                let own = candidates.take_while(|(_, interaction)| interaction.post == key);
                for (index, interaction) in own.take(if *earlier_posts == 0 { usize::MAX } else { 1 }) {
                    match interaction.kind {
                        InteractionKind::Retweet if index == *earlier_posts => {
                            post.repost = Repost::Of(interaction.target);
                        }
                        InteractionKind::Mention if *earlier_posts == 0 => {
                            if batch.mentions[first_mention..].last() != Some(&interaction.target) {
                                batch.mentions.push(interaction.target);
                            }
                        }
                        _ => continue,
                    }
                    self.matched[start + index].store(true, Relaxed);
                }
                *earlier_posts += 1;
            }
            post.mentions = first_mention as u32..batch.mentions.len() as u32;
        }
    }
}
